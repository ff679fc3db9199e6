"""The manual's examples, the generated files and the bundled example."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import jsonschema
import pytest

import cpscan
from tests.cli.running import CPSCAN, ROOT, blocks, process
from tests.gate.models import policy
from tests.support.tools import JDKS, absent, jdk

APP = ROOT / "docs/example/app.jar"


@pytest.fixture
def checkout():
    shutil.copytree(ROOT / "docs/example", "docs/example")


@pytest.mark.parametrize("page", ["docs/configuration.md", "docs/ci.md", "docs/reports.md", "docs/example/README.md"])
def test_shell_examples(cli, checkout, page):
    lines = "".join(blocks(page, "sh")).splitlines()
    statuses = [cli(*shlex.split(line, comments=True)[1:]).status for line in lines]
    assert lines
    assert statuses == [int(line.endswith("# exits 1")) for line in lines]


@pytest.mark.parametrize("config", blocks("docs/configuration.md", "toml"), ids=lambda text: text.split()[0])
def test_config_examples_load_and_take_effect(config):
    assert vars(policy(config)) | {"config": None} != vars(policy(no_config=True))


def test_links_lead_to_a_page_and_a_heading():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("reports/R*.md")]:
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_shows_a_real_finding(cli):
    (shown,) = blocks("README.md", "text")
    assert cli("scan", APP, "--release", "25").out.startswith(shown)


def test_ci_calls_the_readmes_test_command():
    assert blocks("README.md", "sh")[1] in (ROOT / ".ci/run").read_text()


def test_python_examples(checkout):
    examples = blocks("docs/api.md", "python")
    assert examples
    for example in examples:
        exec(example, {})


def test_the_manual_lists_every_function():
    functions = {name for name in cpscan.__all__ if not isinstance(getattr(cpscan, name), type)}
    assert functions == set(re.findall(r"(?m)^\| `(\w+)\(", (ROOT / "docs/api.md").read_text()))


def test_generated_files_are_current(tmp_path):
    assert process(sys.executable, ROOT / "reports/generate.py", "fresh") == (0, "", "")
    fresh = [path.relative_to("fresh") for path in Path("fresh").glob("*/*")]
    stale = [str(path) for path in fresh if Path("fresh", path).read_bytes() != (ROOT / path).read_bytes()]
    assert len(fresh) == 10
    assert not stale, "run: python reports/generate.py"


def test_the_schema_describes_real_output(cli):
    schema = json.loads((ROOT / "reports/schema.json").read_text())
    cli("scan", APP, "--baseline", "known.json", "--update-baseline")
    Path("cpscan.toml").write_text('[[ignore]]\nrule = "banned"\nartifact = "a"\nreason = "r"')
    jsonschema.validate(cli("scan", APP, "--format", "json").json(), schema)
    jsonschema.validate(
        cli("scan", APP.with_name("lib"), "--baseline", "known.json", "--format", "json").json(), schema
    )
    jsonschema.validate(
        cli("which", "text.Strings", APP, "--format", "json").json()[0], schema | {"$ref": "#/$defs/Answer"}
    )
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"schema": 1}, schema)


def test_the_example_scans_with_no_jdk():
    outcome = process(*CPSCAN, "scan", APP, PATH="", JAVA_HOME="")
    assert outcome.status == 1
    assert "\nerror[missing-member]: NoSuchMethodError" in outcome.out
    assert outcome.out.endswith("(no JDK read). Not checked: the target JDK's own classes\n")


@pytest.mark.parametrize("release", sorted({8, *JDKS}))
def test_the_example_crashes_as_predicted_and_its_fix_works(cli, example, release):
    java = jdk(release) / "bin/java", "-XX:TieredStopAtLevel=1", "-jar", "app.jar"
    crash = process(*java)
    assert re.search(r"java.lang.NoSuchMethodError: .*text.Strings.pad", crash.err)
    assert "text-utils-1.0.jar" in cli("explain", crash.err, "app.jar", "--java-home", jdk(release)).out
    Path("lib/text-utils-1.0.jar").unlink()
    assert process(*java).out == "item        PRICE\n"
    assert cli("scan", "app.jar", "--java-home", jdk(release)).status == 0


def test_the_example_is_what_its_sources_build():
    compilers = [
        home / "bin/javac" for release, home in JDKS.items() if release >= 17 and (home / "bin/javac").exists()
    ]
    built = process(
        sys.executable, APP.with_name("build.py"), "built", compilers[0] if compilers else absent("javac 17")
    )
    assert built.status == 0, built.err
    jars = [
        {jar.relative_to(top): jar.read_bytes() for jar in top.rglob("*.jar")} for top in (Path("built"), APP.parent)
    ]
    assert jars[0] == jars[1]
