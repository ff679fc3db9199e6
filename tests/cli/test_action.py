"""action.yml and its script."""

import contextlib
import json
import re
import shutil
import sys
import textwrap
from pathlib import Path

import pytest

from tests.cli.running import ROOT, blocks, process
from tests.inputs.making import write
from tests.support.tools import program

ACTION = (ROOT / "action.yml").read_text()


def step(name, source=ROOT, **inputs):
    """Runs a step as action.yml spells it, and gives its outcome and its outputs."""
    command = re.search(rf"run: '(.* {name})'", ACTION)[1]
    runner = Path("runner").absolute()
    outputs = write(runner / "outputs")
    variables = {
        f"INPUT_{x.upper()}": inputs.get(x, "") for x in re.findall(r"INPUT_\w+: \$\{\{ inputs\.(\w+)", ACTION)
    }
    variables |= {"PYTHON": sys.executable, "GITHUB_ACTION_PATH": str(source), "RUNNER_TEMP": str(runner)}
    variables |= {"GITHUB_OUTPUT": str(outputs), "GITHUB_STEP_SUMMARY": str(write(runner / "summary"))}
    outcome = process("bash", "-ec", command, CPSCAN_COMPILE="0", **variables)
    return outcome, dict(line.split("=", 1) for line in outputs.read_text().splitlines())


@pytest.fixture
def installed():
    Path("runner").mkdir()
    Path("runner/cpscan").symlink_to(sys.prefix)


def actionlint(workflow):
    write(".github/workflows/check.yml", workflow)
    process("git", "init", "-q")
    return process(program("actionlint"))


def test_actionlint_accepts_the_recipe_and_the_metadata():
    write("action.yml", ACTION)
    recipe = blocks("docs/ci.md", "yaml")[0].replace("OWNER/cpscan@main", "./")
    assert actionlint(recipe) == (0, "", "")
    assert 'input "argz" is not defined' in actionlint(recipe + "        with: { argz: x }\n").out


def test_actionlint_accepts_the_steps():
    """It does not look into the steps of an action, so they are put into a workflow."""
    inputs = "".join(
        f"      {name}: {{type: string}}\n" for name in re.findall(r"(?m)^  ([\w-]+):$", ACTION.split("outputs:")[0])
    )
    steps = textwrap.indent(ACTION.partition("  steps:\n")[2], "  ")
    workflow = (
        f"on:\n  workflow_call:\n    inputs:\n{inputs}jobs:\n  all:\n    runs-on: ubuntu-latest\n    steps:\n{steps}"
    )
    assert actionlint(workflow) == (0, "", "")
    assert "not defined" in actionlint(workflow.replace("steps.locate.", "steps.lost.")).out


def test_it_installs_into_the_cached_folder_under_a_key_that_follows_the_source():
    source = Path("source").absolute()
    for folder in ("cpscan", "rules", ".github"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("*.so", "__pycache__"))
    for file in ("pyproject.toml", "hatch_build.py", "README.md"):
        shutil.copy(ROOT / file, source)
    _, cache = step("locate", source)
    assert step("locate", source)[1] == cache
    assert step("install", source)[0].status == 0
    assert "shadowed-class" in process(f"{cache['folder']}/bin/cpscan", "rules").out
    write(source / "rules/strict.toml", "version = 1")
    assert step("locate", source)[1]["key"] != cache["key"]


def test_a_failed_scan_gives_annotations_sarif_and_a_summary(example, installed):
    Path("app.jar").rename("my app.jar")
    outcome, outputs = step("scan", args="'my app.jar' -- -Pprod")
    assert (outcome.status, outcome.out.startswith("::error file=lib/")) == (1, True), outcome
    assert json.loads(Path(outputs["sarif"]).read_text())["runs"][0]["results"]
    assert Path("runner/summary").read_text().startswith("### cpscan: failed")


def test_a_baseline_lets_it_pass(cli, example, installed):
    cli("scan", "app.jar", "--baseline", "known.json", "--update-baseline")
    assert step("scan", args="app.jar", baseline="known.json")[0].status == 0


def test_no_verdict_fails_and_uploads_nothing(installed):
    outcome, outputs = step("scan", args="absent.jar", base="HEAD")
    assert (outcome.status, outputs) == (2, {})


def test_a_base_that_cannot_be_compared_excuses_nothing(example, installed):
    process("git", "init", "-q")
    outcome, _ = step("scan", args="app.jar", base="absent")
    assert (outcome.status, "::warning title=cpscan::the base revision" in outcome.out) == (1, True)


def test_a_pull_request_fails_only_for_what_it_adds(example, installed):
    """The checkout is shallow, as actions/checkout leaves it."""

    def git(*arguments):
        outcome = process("git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments)
        assert outcome.status == 0, outcome
        return outcome.out.strip()

    def commit(*paths):
        git("add", *paths)
        git("commit", "--allow-empty", "-m", "work")
        return git("rev-parse", "HEAD")

    git("init")
    healthy = commit("app.jar", "lib", ":!lib/text-utils-1.0.jar")
    broken = commit("lib")
    commit("lib")
    git("clone", "--depth=1", Path.cwd().as_uri(), "checkout")
    Path("checkout/runner").symlink_to(Path("runner").absolute())
    with contextlib.chdir("checkout"):
        assert step("scan", args="lib/* --main=report.Export", base=broken)[0].status == 0
        assert step("scan", args="lib/* --main=report.Export", base=healthy)[0].status == 1
    assert "text-utils-1.0.jar" in Path("runner/summary").read_text().partition("### cpscan: failed")[2]
