"""The verdict is a fixed point: the order of work, the workers, the cache and unrelated code cannot change it."""

import gc
import random
import weakref
from pathlib import Path

import pytest

import cpscan
from cpscan.analysis import prediction
from cpscan.checks.linkage import RULES
from cpscan.checks.registry import run_checks
from cpscan.model.edit import Add, MoveBefore, Remove, Replace
from cpscan.store import summaries
from tests.design.mazes import analysis_of, maze, request_for, verdict
from tests.formats.specimens import class_file
from tests.inputs.making import jar

pytestmark = pytest.mark.parametrize("seed", range(3))


def report(jars, **how):
    return cpscan.render(cpscan.scan(request_for(jars, **how), cpscan.Settings(no_config=True)), "json")


def methods_of(analysis):
    table, summary = analysis.linking.table, analysis.linking.summary
    classes = [class_ for place in analysis.engine.places for class_ in table.classes_in(place)]
    return [member for class_ in classes for member in summary.members_of(class_) if summary.sites_of(member)]


def test_the_maze_has_calls_that_crash_and_calls_that_are_excused(seed):
    analysis = analysis_of(maze(seed))
    assert {"reached", "optional"} <= {status for _, _, status, *_ in verdict(analysis)}
    assert analysis.prediction.search_count > 1


def test_the_workers_and_the_sizes_of_jobs_change_nothing(seed, monkeypatch):
    jars = maze(seed)
    monkeypatch.setenv("CPSCAN_JOBS", "1")
    alone = report(jars)
    monkeypatch.setenv("CPSCAN_JOBS", "3")
    monkeypatch.setattr(summaries, "_JOB_BYTES", 1)
    monkeypatch.setattr(summaries, "_SHARD_BYTES", 2000)
    assert report(jars) == alone


def test_the_cache_changes_nothing(seed, monkeypatch, tmp_path):
    monkeypatch.setenv("CPSCAN_CACHE_DIR", str(tmp_path / "cache"))
    jars = maze(seed)
    uncached = report(jars)
    report([*jars[:2], "whole.jar"], cache=True)  # what another launch left must not be taken for this one's
    assert any((tmp_path / "cache").rglob("*"))
    assert [report(jars, cache=True), report(jars, cache=True)] == [uncached, uncached]


def test_an_unrelated_jar_changes_nothing(seed):
    jars = maze(seed)
    other = str(jar("other.jar", {f"a/C{n}.class": class_file(f"a/C{n}", code=b"\xb1") for n in range(50)}))
    expected = verdict(analysis_of(jars))
    for position in (0, 2, 3):
        assert verdict(analysis_of([*jars[:position], other, *jars[position:]])) == expected


def test_the_size_of_a_class_changes_nothing(seed):
    assert verdict(analysis_of(maze(seed, "large", padding=15))) == verdict(analysis_of(maze(seed)))


def test_the_order_of_statements_changes_nothing(seed):
    assert verdict(analysis_of(maze(seed, "backwards", backwards=True))) == verdict(analysis_of(maze(seed)))


@pytest.mark.parametrize("share", [0.2, 0.6, 1])
def test_examining_some_or_all_methods_first_changes_nothing(seed, share):
    jars = maze(seed)
    hinted = analysis_of(jars)
    methods = methods_of(hinted)
    hinted.prediction.decisive += random.Random(seed).sample(methods, int(share * len(methods)))
    assert verdict(hinted) == verdict(analysis_of(jars))


def test_the_hints_of_an_earlier_analysis_save_searches(seed):
    first = analysis_of(maze(seed))
    expected = verdict(first)
    again = first.with_edits([])
    assert verdict(again) == expected
    assert again.prediction.search_count < first.prediction.search_count


def test_a_what_if_is_a_fresh_scan_with_less_work(seed):
    app, mid, lib = maze(seed)
    whole = str(Path("whole.jar").resolve())
    probed = str(Path(jar("probed.jar", {"opt/Zip0.class": class_file("opt/Zip0")})).resolve())
    before = analysis_of([app, mid, lib])
    original = run_checks(before, RULES)
    for edits, jars in [
        ([Replace(lib, whole)], [app, mid, whole]),
        ([Remove(lib)], [app, mid]),
        ([Add(lib, whole), MoveBefore(whole, lib)], [app, mid, whole, lib]),
        ([Add(lib, probed)], [app, mid, lib, probed]),  # which turns a probe, and so opens dead branches
    ]:
        edited, fresh = before.with_edits(edits), analysis_of(jars)
        assert verdict(edited) == verdict(fresh) != verdict(before)
        assert run_checks(edited, RULES) == run_checks(fresh, RULES)
        assert edited.linking.links.resolved_count < fresh.linking.links.resolved_count
    undone = before.with_edits([Replace(lib, whole)])
    run_checks(undone, RULES)
    assert run_checks(undone.with_edits([Replace(whole, lib)]), RULES) == original


def test_a_launch_spares_the_next_the_searches_that_it_needed(seed):
    first = analysis_of(maze(seed))
    one, other = first.with_edits([]), first.with_edits([])
    assert verdict(one) == verdict(other)
    assert other.prediction.search_count < one.prediction.search_count


def test_a_what_if_that_was_dropped_is_freed_though_the_collector_is_off(seed):
    first = analysis_of(maze(seed))
    gc.disable()
    try:
        dropped = weakref.ref(first.with_edits([]).linking)
        first.with_edits([])
        assert dropped() is None
    finally:
        gc.enable()


def test_examining_every_general_handler_at_once_changes_nothing(seed, monkeypatch):
    expected = verdict(analysis_of(maze(seed)))
    monkeypatch.setattr(prediction, "_STEPS_AN_EXAMINATION", 0)
    assert verdict(analysis_of(maze(seed))) == expected
