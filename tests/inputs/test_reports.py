import json
import os
import re
import shutil

import pytest

from cpscan.model.errors import InputError
from tests.inputs.making import (
    app_entries,
    cpscan,
    cpscan_json,
    install,
    jar,
    launch,
    launches,
    loader,
    pom,
    shown,
    write,
)
from tests.inputs.samples import REPORTS, SAMPLES, cached, lay_out, write_bank_poms

READABLE = [name for name, sample in SAMPLES.items() if sample["outcome"] == "ok"]
REFUSALS = {
    "maven-tree-failure.txt": r"build failed.*No versions available for com\.example\.time:clock",
    "maven-tree-missing-pom.txt": r"POM of com\.example\.private:billing-client:3\.0 is missing.*mvn -U",
    "gradle-failed.txt": r"billing-client:3\.0, com\.example\.time:clock.*FAILED.*dependencyInsight",
    "gradle-insight.txt": "not a classpath; use `gradle dependencies`",
}


def libraries(launch):
    """The path without the module's own classes."""
    return [
        x.path for x in loader(launch).path if not x.path.endswith(f"{launch.name.rpartition('-')[2]}/target/classes")
    ]


def text_of(name):
    return (REPORTS / name).read_bytes().decode()


@pytest.mark.parametrize("name", READABLE)
def test_sample_gives_the_tools_own_classpath(name, home, work):
    expected = lay_out(name, home, work)
    found = {x.name: x for x in launches(REPORTS / name)}
    if name == "maven-classpath-file.txt":
        found = {"com.example.app:kitchen": found["classpath"]}
    assert found.keys() == expected.keys()
    for module in SAMPLES[name]["modules"]:
        result, truth = found[module["name"]], expected[module["name"]]
        if module["order_recoverable"]:
            assert libraries(result) == truth
        elif module["contents_recoverable"]:
            assert sorted(libraries(result)) == sorted(truth)
            assert all(x.unordered for x in loader(result).path)
        else:
            assert len(set(libraries(result)) & set(truth)) >= len(truth) - 1
            assert result.gaps


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - READABLE))
def test_sample_is_refused_with_its_cause(name, home):
    with pytest.raises(InputError, match=REFUSALS[name]):
        launches(REPORTS / name)


@pytest.mark.parametrize("name", [x for x in READABLE if x != "maven-classpath-file.txt"])
def test_report_with_a_jar_not_downloaded_is_refused(name, home, work):
    expected = lay_out(name, home, work)
    victim = next(x for files in expected.values() for x in files if x.startswith(str(home)))
    shutil.move(victim, work.parent / "elsewhere")
    with pytest.raises(InputError, match=r"is not in .*run `"):
        launches(REPORTS / name)


@pytest.mark.parametrize("name", [x for x in READABLE if x != "maven-classpath-file.txt"])
def test_report_cut_at_any_line_is_refused_or_whole(name, home, work):
    lay_out(name, home, work)
    whole = {x.name: libraries(x) for x in launches(REPORTS / name)}
    lines = text_of(name).split("\n")
    for count in range(len(lines)):
        try:
            found = {x.name: libraries(x) for x in launches(write("cut.txt", "\n".join(lines[:count])))}
        except InputError:
            continue
        # A bare tree that ends in a leaf of its last branch cannot be told from a whole one.
        undetectable = name == "maven-tree-extended-file.txt" and count == 1
        assert found == whole or undetectable, f"cut after line {count}"


def test_report_that_lost_its_beginning_is_refused(home, work):
    lay_out("maven-tree-reactor.txt", home, work)
    text = text_of("maven-tree-reactor.txt")
    with pytest.raises(InputError, match="3 of the build's 5 modules"):
        launches(write("tail.txt", text[text.index("[INFO] ---------------------< com.example.bank:bank-app") :]))
    with pytest.raises(InputError, match="has no root above it"):
        launches(write("tail.txt", text[text.index("[INFO] +- com.example.rpc") :]))


def each_line(prefix):
    return lambda text: "".join(f"{prefix}{line}\n" for line in text.split("\n")).encode()


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "stray bytes": lambda text: b"\x81\0 from a native library\n" + text.encode() if text.isascii() else text.encode(),
    "github": each_line("2025-03-01T10:00:00.1234567Z "),
    "gh run view": each_line("build\tRun the report\t2025-03-01T10:00:00.1234567Z "),
    "gitlab": each_line("2025-03-01T10:00:00.123456Z 01O "),
    "jenkins": each_line("[2025-03-01T10:00:00.123Z] "),
    "jenkins console": each_line("10:00:00  "),
    "docker": each_line("#12 3.456 "),
    "indented": each_line("    "),
    "web page": lambda text: text.replace("  ", "\xa0\xa0").encode(),
    "trailing blanks": lambda text: text.replace("\n", "  \n").encode(),
    "text around": lambda text: f"Here is the report, Zoë:\n\n```\n{text}\n```\n\nThanks for looking!\n".encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_report_as_people_save_it_gives_the_same_result(form, home, work):
    for name in READABLE:
        lay_out(name, home, work)
        saved = write("saved.txt", SAVED_AS[form](text_of(name)))
        assert [x.loaders for x in launches(saved)] == [x.loaders for x in launches(REPORTS / name)], name


def test_piped_report_through_the_command_line(home, work):
    expected = lay_out("maven-tree-color.txt", home, work)
    (classpath,) = cpscan_json("tree", "-", stdin=text_of("maven-tree-color.txt"))["classpaths"]
    entries = app_entries(classpath)
    assert [x["path"] for x in entries] == expected["com.example.app:kitchen"]
    assert [x["coordinate"] for x in entries] == [
        x["coordinate"] for x in SAMPLES["maven-tree-color.txt"]["modules"][0]["runtime"]
    ]
    refused = cpscan("scan", "-", stdin=text_of("gradle-failed.txt"))
    assert (refused.returncode, refused.stdout) == (2, "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty.*-q"),
        ("\x1b[0m\x1b[0m", "is empty.*-q"),
        ("[INFO] Scanning for projects...\n[ERROR] Non-parseable POM /a/pom.xml\n", "Non-parseable POM"),
        ("[INFO] Scanning for projects...\n[INFO] BUILD SUCCESS\n", "holds no dependency report"),
        ("FAILURE: Build failed.\n\n* What went wrong:\nNo such task\n\n* Try:\n", "failed.*No such task"),
        ("\x7fELF\x02\x01\n/\n", "not an archive, a classpath"),
        ("Dear diary, nothing happened.", "not an archive, a classpath"),
    ],
)
def test_text_without_a_classpath_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        launches(write("log.txt", text))


def test_maven_scopes(home, work):
    lay_out("maven-tree-dot.txt", home, work)

    def artifacts(scope):
        return {x.coordinate.artifact for x in loader(launch(REPORTS / "maven-tree-dot.txt", scope=scope)).path}

    assert artifacts("compile") ^ artifacts("runtime") == {"servlet-api", "log-simple"}
    assert artifacts("test") - artifacts("runtime") == {"servlet-api", "unit", "matchers"}
    assert [x.coordinate.artifact for x in launch(REPORTS / "maven-tree-dot.txt").compile_only] == ["servlet-api"]
    with pytest.raises(InputError, match="Maven has no scope 'runtimeClasspath'"):
        artifacts("runtimeClasspath")


def test_gradle_configurations(home, work):
    report = REPORTS / "gradle-multi-project.txt"
    lay_out(report.name, home, work)
    assert launch(report, project="core").container_unknown
    api = jar(cached(home, "com.example.web:servlet-api:4.0.1", "servlet-api-4.0.1.jar"))
    assert [x.path for x in launch(report, project=":core").compile_only] == [str(api)]
    assert [x.path for x in launch(report, project=":app").compile_only] == [str(api)]
    assert launch(report, scope="testRuntimeClasspath").name == ":core"
    with pytest.raises(InputError, match="implementation is not resolved"):
        launch(report, scope="implementation")
    with pytest.raises(InputError, match=r"has no absent; --scope can choose from: .*compileClasspath"):
        launch(report, scope="absent")


def test_one_module_needs_only_its_own_jars(home, work):
    lay_out("maven-tree-reactor.txt", home, work)
    shutil.rmtree(home / ".m2/repository/com/example/rpc")
    for name in ("bank-core", ":bank-core", "com.example.bank:bank-core", "core"):
        assert launch(REPORTS / "maven-tree-reactor.txt", project=name).name == "com.example.bank:bank-core"
    with pytest.raises(InputError, match=r"names nothing here; choose from: com\.example\.bank:bank-api"):
        launch(REPORTS / "maven-tree-reactor.txt", project="bank")


def test_siblings_and_own_classes_come_from_the_builds_output(home, work):
    lay_out("maven-tree-reactor.txt", home, work)
    write_bank_poms(work)
    install(home / ".m2/repository", "com.example.bank:bank-api:1.0-SNAPSHOT")
    write("api/target/classes/a.txt")
    write("core/target/classes/b.txt")
    without_folders = re.sub(r".*  from .*\n", "", text_of("maven-tree-reactor.txt"))  # as before Maven 3.9
    core = launch(write("tree.txt", without_folders), project="bank-core")
    assert shown(core)[:2] == ["core/target/classes", "api/target/classes"]
    assert [x.own for x in loader(core).path[:3]] == [True, True, False]
    assert core.build.file == str(work / "core/pom.xml")


def test_another_projects_output_is_left_alone(home, work):
    expected = lay_out("maven-tree-downloads.txt", home, work)
    write("pom.xml", pom("org.other:thing"))
    write("target/classes/a.txt")
    assert shown(launch(REPORTS / "maven-tree-downloads.txt")) == expected["com.example.app:shop"]


@pytest.mark.parametrize("named_by", ["option", "settings", "MAVEN_OPTS", "maven.config", "jvm.config"])
def test_local_repository_is_where_maven_has_it(named_by, home, work, monkeypatch):
    wanted = install(work / "my repo/cached", "g:a:1.0")
    install(home / ".m2/repository", "g:a:1.0")
    monkeypatch.setenv("BASE", str(work))
    if named_by == "settings":
        write(home / ".m2/settings.xml", "<settings><localRepository>${env.BASE}/my repo</localRepository></settings>")
    elif named_by == "MAVEN_OPTS":
        monkeypatch.setenv("MAVEN_OPTS", f'-Xmx1g -Dmaven.repo.local="{work}/my repo"')
    elif named_by != "option":
        write(f".mvn/{named_by}", '"-Dmaven.repo.local=my repo"\n')
    report = write("tree.txt", "g:app:jar:1\n\\- g:a:jar:1.0:compile\n")
    found = launch(report, maven_repo="my repo" if named_by == "option" else None)
    assert [x.path for x in loader(found).path] == [str(wanted)]


def test_windows_log_finds_the_same_jars_here(home):
    here = [str(install(home / ".m2/repository", name)) for name in ("org.x:a:1", "org.x:b:2")]
    there = ";".join(x.replace(str(home), "C:/Users/Zoë B").replace("/", "\\") for x in here)
    assert shown(launch(write("log.txt", f"[INFO] Dependencies classpath:\r\n{there}\r\n"))) == here


def test_classpath_of_four_names_is_not_taken_for_a_root():
    names = ["a.jar", "b.jar", "c.jar", "d.jar"]
    assert shown(launch(write("cp.txt", ":".join(names)))) == names


def test_debug_lines_add_no_module(home, work):
    expected = lay_out("maven-tree-dot.txt", home, work)
    debug = "[DEBUG] org.x:some-plugin:jar:3.8.1\n[DEBUG] \\- org.x:y:jar:1:compile\n"
    assert shown(launch(write("log.txt", debug + text_of("maven-tree-dot.txt")))) == expected["com.example.app:shop"]


def test_only_what_a_sibling_never_ships_satisfies_its_references(home, work):
    """What the module excludes, or has in another version, is really absent at run time."""
    for name in ("excluded:1", "optional:1", "api:1", "lib:1", "lib:2"):
        install(home / ".m2/repository", f"g:{name}")
    write("core/target/classes/a.txt")
    core = "g:core:jar:1\n+- g:excluded:jar:1:compile\n+- g:optional:jar:1:compile (optional)\n"
    core += "+- g:lib:jar:2:provided\n\\- g:api:jar:1:provided\n"
    app = "g:app:jar:1\n+- g:core:jar:1:compile\n\\- g:lib:jar:1:compile\n"
    found = launch(write("tree.txt", core + app), project="app")
    assert [x.coordinate.artifact for x in found.compile_only] == ["optional", "api"]


def test_gradle_sibling_is_its_jar_until_its_classes_differ(home, work):
    report = REPORTS / "gradle-multi-project.txt"
    lay_out(report.name, home, work)
    os.utime(jar("api/build/libs/api-1.0.0.jar", {"A.class": "one"}), (0, 0))
    write("api/build/classes/java/main/A.class", "one")
    assert shown(launch(report, project="core"))[0] == "api/build/libs/api-1.0.0.jar"
    write("api/build/classes/java/main/A.class", "two")
    assert shown(launch(report, project="core"))[0] == "api/build/classes/java/main"


def test_json_tree_with_sorted_keys(home, work):
    expected = lay_out("maven-tree.json", home, work)
    resaved = write("tree.json", json.dumps(json.loads(text_of("maven-tree.json")), sort_keys=True))
    assert shown(launch(resaved)) == expected["com.example.app:kitchen"]


def test_a_sorted_list_says_that_its_order_is_unknown(home, work):
    lay_out("maven-list.txt", home, work)
    text = text_of("maven-list.txt")
    lines = re.findall(r"(?m)^\[INFO\]    \S+:jar:.*\n", text)
    resorted = write("list.txt", text.replace("".join(lines), "".join(sorted(lines, key=lambda x: x.split(":")))))
    assert "estimated-order" in [gap.kind for gap in launch(resorted).gaps]
    assert "estimated-order" not in [gap.kind for gap in launch(REPORTS / "maven-list.txt").gaps]
