"""A jar's summary depends on that jar's bytes alone."""

import pytest

from cpscan.api.session import Session
from cpscan.model.request import Request
from cpscan.store import summaries
from tests.core.summaries import described
from tests.formats.specimens import jdk_classes
from tests.inputs.making import jar


@pytest.fixture
def jars():
    classes = [(f"{name}.class", data) for name, data in jdk_classes(150).items()]
    return [str(jar(f"{n}.jar", dict(classes[n::3]))) for n in range(3)]


def summary_of(name, class_path, *, cache=False):
    """Each class of the jar, and the size of each of its shards."""
    session = Session(Request(class_path=":".join(class_path), release=17, cache=cache))
    session.entry_cache.read_classes(session.engines)
    store = session.entry_cache.store
    (entry,) = (place.entry for place in session.engines[0].places if place.path.endswith(name))
    shards = store.shards_of(entry)
    classes = [described(store.summary, row) for x in shards for row in range(x.first_class, x.end_class)]
    assert len(classes) == 50
    return classes, [(x.end_type - x.first_type, x.end_reference - x.first_reference) for x in shards]


@pytest.mark.parametrize("workers", ["1", "3"])
@pytest.mark.parametrize("job_bytes", [1, 100_000, 1 << 30])
def test_whatever_the_neighbours_the_workers_and_the_jobs(jars, monkeypatch, workers, job_bytes):
    monkeypatch.setattr(summaries, "_SHARD_BYTES", 40_000)
    alone = summary_of("1.jar", [jars[1]])
    assert len(alone[1]) > 1
    monkeypatch.setenv("CPSCAN_JOBS", workers)
    monkeypatch.setattr(summaries, "_JOB_BYTES", job_bytes)
    assert summary_of("1.jar", jars) == alone
    assert summary_of("1.jar", [jars[2], jars[1]]) == alone


def test_wherever_it_is_cut_into_shards(jars, monkeypatch):
    whole, _ = summary_of("1.jar", jars)
    monkeypatch.setattr(summaries, "_SHARD_BYTES", 1)
    assert summary_of("1.jar", jars)[0] == whole


def test_whichever_launch_filled_the_cache(jars, monkeypatch, tmp_path):
    monkeypatch.setenv("CPSCAN_CACHE_DIR", str(tmp_path / "cache"))
    alone = summary_of("1.jar", [jars[1]])
    summary_of("1.jar", jars, cache=True)
    monkeypatch.delattr(summaries, "Summariser")  # so the next summary can only come from the cache
    assert summary_of("1.jar", [jars[1]], cache=True) == alone
