"""The gate passes only what it has read."""

import io
import tarfile
from pathlib import Path

import pytest
from msgspec import structs

import cpscan
from cpscan.api import session
from cpscan.model.gap import Gap
from tests.formats.specimens import class_file
from tests.inputs.making import jar, write, zipped
from tests.robustness.scanning import assert_refused
from tests.support.tools import JDKS, jdk

pytestmark = pytest.mark.usefixtures("example")

HEALTHY = "lib/report-2.1.jar", "lib/textkit-2.3.jar"
CLASS = {"p/A.class": class_file("p/A")}
WAR = zipped({f"WEB-INF/classes/{name}": data for name, data in CLASS.items()})
BOOT_JAR = zipped(
    {f"BOOT-INF/classes/{name}": data for name, data in CLASS.items()},
    Main_Class="org.springframework.boot.loader.JarLauncher",
    Start_Class="p.A",
)


def gaps(outcome, kind):
    return [gap for classpath in outcome.json()["classpaths"] for gap in classpath["gaps"] if gap["kind"] == kind]


@pytest.fixture
def unbuilt(monkeypatch):
    """Any input comes with the gap that a build's reader raises."""
    describe, gap = session.describe, Gap("not-built", "the project is not built; run `mvn compile`")
    monkeypatch.setattr(session, "describe", lambda *given: [structs.replace(x, gaps=(gap,)) for x in describe(*given)])


@pytest.mark.parametrize("command", ["scan", "scan --fail-on never", "scan --rule banned", "diff app.jar"])
def test_a_blocking_gap_leaves_no_verdict(cli, unbuilt, command):
    assert_refused(cli(*command.split(), "app.jar"), "mvn compile")


def test_many_blocking_gaps_are_cut_short(cli, example, monkeypatch):
    describe, many = session.describe, tuple(Gap("not-built", f"module {n} is not built") for n in range(50))
    monkeypatch.setattr(session, "describe", lambda *given: [structs.replace(x, gaps=many) for x in describe(*given)])
    assert cli("scan", "app.jar").err.splitlines()[2:] == ["  and 48 more; `cpscan tree` lists them all"]
    assert cli("tree", "app.jar").out.count("is not built") == 50


def test_a_blocking_gap_writes_no_file(cli, unbuilt):
    assert_refused(cli("scan", "app.jar", "--baseline", "b.json", "--update-baseline", "-o", "json=out.json"))
    assert not list(Path().glob("*.json"))
    with pytest.raises(cpscan.CpscanError, match="mvn compile"):
        cpscan.scan("app.jar")


def test_other_commands_answer_only_for_what_was_read(cli, unbuilt):
    assert "gap[not-built]: the project is not built" in cli("tree", "app.jar").out
    for question in (["which", "text.Strings"], ["why", "textkit"], ["graph"]):
        outcome = cli(*question, "app.jar")
        assert (outcome.status, "warning: the project is not built" in outcome.err) == (0, True)
    assert_refused(cli("which", "own.Unbuilt", "app.jar"), "mvn compile")
    assert_refused(cli("explain", "java.lang.NoClassDefFoundError: own/Unbuilt", "app.jar"), "mvn compile")


@pytest.mark.parametrize("given", ["app-sources.jar", "-cp empty/*", "-cp empty", "pages.war --provided lib"])
@pytest.mark.parametrize("options", ["", "--rule version-conflict"])
def test_no_class_was_read(cli, given, options):
    jar("app-sources.jar", {"p/A.java": "", "module-info.class": ""})
    jar("pages.war", {"WEB-INF/web.xml": "<web-app/>"})
    Path("empty").mkdir()
    assert_refused(cli("scan", *given.split(), *options.split()), "no class was read")


def test_diff_says_which_side_went_unread(cli):
    jar("empty.jar", {"a.txt": ""})
    assert_refused(cli("diff", "empty.jar", "app.jar"), "on the old side, no class")
    assert_refused(cli("diff", "app.jar", "empty.jar"), "error: no class")


@pytest.mark.parametrize(
    "given", ["-cp lib/*:lbi/*", "lib/*:lbi/*", "lib lbi/*", "lib --provided lbi/*", "lib --loaders loaders.toml"]
)
def test_a_mistyped_wildcard(cli, given):
    write("loaders.toml", '[[loader]]\nname = "plugin"\npath = ["lbi/*"]')
    assert_refused(cli("scan", *given.split()), "lbi/*")


def test_a_launch_with_a_wildcard_of_no_folder_has_a_missing_entry(cli):
    outcome = cli("scan", "--command", f"java -cp '{':'.join(HEALTHY)}:lbi/*'", "--rule", "banned")
    assert (outcome.status, "lbi/*" in outcome.out) == (1, True)
    Path("lbi").mkdir()
    assert cli("scan", "-cp", f"{':'.join(HEALTHY)}:lbi/*").status == 0


@pytest.mark.parametrize("rule", ["missing-class", "shadowed-class", "banned"])
def test_a_mistyped_main(cli, rule):
    assert_refused(cli("scan", "app.jar", "--rule", rule, "--main", "shop.Mian"), "did you mean shop.Main?")
    assert_refused(cli("scan", "app.jar", "--rule", rule, "--main", "x.Y"), "x.Y", "--main shop.Main (app.jar)")
    write("loaders.toml", '[[loader]]\nname = "plugin"\nmain = ["shpo.Main"]')
    assert_refused(cli("scan", "app.jar", "--rule", rule, "--loaders", "loaders.toml"), "did you mean shop.Main?")


def test_main_is_an_entry_point_of_the_application_that_has_it(cli):
    write("one.war", WAR)
    jar("two.war", {"WEB-INF/classes/q/B.class": class_file("q/B")})
    assert cli("scan", "one.war", "two.war", "--main", "p.A").status == 0


def test_the_crashes_pack_needs_an_entry_point(cli):
    assert_refused(cli("scan", "app.jar", "lib", "--pack", "crashes"), "--main shop.Main (app.jar)")
    assert cli("scan", "app.jar", "lib", "--pack", "crashes", "--main", "shop.Main").status == 1
    write("cpscan.toml", 'extends = "crashes"')
    assert_refused(cli("scan", *HEALTHY), "no entry point")


def test_a_lesser_gap_is_on_the_verdict_line(cli):
    outcome = cli("scan", *HEALTHY)
    verdict = outcome.out.splitlines()[-1]
    assert (outcome.status, verdict[:6]) == (0, "PASSED")
    assert "what runs (no entry point)" in verdict.partition("Not checked: ")[2]


def test_a_release_that_a_later_jdk_describes_is_a_lesser_gap(cli, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(jdk(17)))
    absent = next(release for release in range(9, 17) if release not in JDKS)
    assert gaps(cli("scan", "app.jar", "--release", absent, "--format", "json"), "jdk-internals")
    assert not gaps(cli("scan", "app.jar", "--format", "json"), "jdk-internals")


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("shop.war", WAR, "shop.war"),
        ("apps/shop.ear", zipped({"shop.war": WAR}), "apps/shop.ear"),
        ("shop.jar", BOOT_JAR, "shop.jar"),
        ("shop/WEB-INF/classes/p/A.class", CLASS["p/A.class"], "lib/shop"),
    ],
    ids=["war", "ear", "boot", "exploded"],
)
def test_an_application_in_a_folder_of_jars(cli, name, content, named):
    write(f"lib/{name}", content)
    assert_refused(cli("scan", "lib"), named)
    assert cli("scan", "lib/*").status == 1
    assert cli("scan", "app.jar", "--provided", "lib").status == 1


def test_an_archive_among_the_resources_of_a_class_folder_is_no_application(cli):
    write("classes/p/A.class", CLASS["p/A.class"])
    write("classes/samples/shop.war", WAR)
    assert cli("scan", "classes").status == 0


def test_code_that_is_on_no_path_is_a_lesser_gap(cli, tmp_path):
    jar("out/app.jar", CLASS, Class_Path="deps/named.jar")
    for name in ("deps/named.jar", "deps/stray.jar", "deps/app-sources.jar"):
        jar(f"out/{name}", {"a.txt": ""})
    write("out/classes/p/A.class", CLASS["p/A.class"])
    (gap,) = gaps(cli("scan", "out", "--format", "json"), "unread-files")
    assert gap["entries"] == [f"{tmp_path}/out/deps/stray.jar", f"{tmp_path}/out/classes"]
    assert not gaps(cli("scan", "out", "out/deps", "out/classes", "--format", "json"), "unread-files")
    jar("one.jar", CLASS | {"lib/inner.jar": zipped(CLASS)})
    (gap,) = gaps(cli("scan", "one.jar", "--format", "json"), "unread-files")
    assert gap["message"].startswith("inner.jar: inside one.jar")


@pytest.mark.parametrize(("mark", "tool"), [("quarkus-run.jar", "Quarkus"), ("jib-classpath-file", "Jib")])
def test_an_application_deep_in_a_folder(cli, mark, tool):
    jar("all/tool.jar", CLASS)
    write(f"all/services/shop/{mark}")
    assert_refused(cli("scan", "all"), tool, "all/services/shop")


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_a_tar_file_is_not_taken_for_the_last_jar_in_it(cli, mode):
    with tarfile.open("image.tar", mode) as image:
        member = tarfile.TarInfo("app/libs/lib.jar")
        member.size = len(zipped(CLASS))
        image.addfile(member, io.BytesIO(zipped(CLASS)))
    assert_refused(cli("scan", "image.tar"), "no container image")


def test_an_image_in_skopeos_format(cli):
    write("image/version", "Directory Transport Version: 1.1\n")
    assert_refused(cli("scan", "image", "lib"), "container image")


def test_a_zipped_distribution_beside_other_inputs(cli):
    jar("shop.zip", {"lib/a.jar": zipped(CLASS)})
    assert_refused(cli("scan", "shop.zip", *HEALTHY), "unpack it")


@pytest.mark.parametrize(
    "before", ["java --version", "java -Xmx1g -version 2>&1", "Set up java - done", "$ java -jar app.jar"]
)
def test_a_log_is_read_at_the_line_that_starts_a_program(cli, before):
    write("ci.log", f"{before}\n+ java -jar app.jar\n")
    outcome = cli("scan", "ci.log")
    assert (outcome.status, "NoSuchMethodError" in outcome.out) == (1, True)


def test_a_log_that_starts_several_programs(cli):
    write("ci.log", f"+ java -cp {':'.join(HEALTHY)} report.Export\nok\n+ java -jar app.jar --version\n")
    assert_refused(cli("scan", "ci.log"), "lines 1 and 3", "--command")


def test_a_result_is_true_only_if_it_passed():
    assert cpscan.scan(HEALTHY)
    assert not cpscan.scan("app.jar")
    assert cpscan.diff("app.jar", "app.jar")
    assert not cpscan.diff(HEALTHY, "app.jar")
