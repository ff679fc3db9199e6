"""The edits to a build's files, as users really write and save those files."""

import os
from pathlib import Path

import pytest

from cpscan.inputs.builds.build_text import BuildText
from cpscan.inputs.builds.declarations import BuildFiles
from cpscan.inputs.builds.editing import Draft, Wanted, write_all
from cpscan.inputs.builds.gradle_editor import GradleEditor
from cpscan.inputs.builds.pom_editor import PomEditor
from cpscan.inputs.builds.published import Published
from cpscan.model.coordinate import Coordinate
from cpscan.model.errors import CpscanError
from cpscan.model.launch import Build, Dependency
from tests.inputs.making import dependencies, pom, write
from tests.inputs.real_builds import files_under

TEXT = Coordinate("org.text", "text", "1.0")
NAMES = "<groupId>org.text</groupId><artifactId>text</artifactId>"
DIRECT = (Dependency("app", str(TEXT)),)


def editor_for(name, content, edges=DIRECT):
    file, draft = str(write(name, content)), Draft()
    language = {".xml": "maven", ".kts": "kotlin", ".gradle": "groovy"}[Path(name).suffix]
    files = BuildFiles(Build(language, "app", edges, file), ())
    editor = PomEditor(files, Published("no repository"), draft) if language == "maven" else GradleEditor(files, draft)
    return editor, draft


def upgraded(name, content, edges=DIRECT):
    editor, draft = editor_for(name, content, edges)
    editor.set_versions([Wanted(TEXT, "2.0", "2.0")])
    write_all(draft.changed())
    return Path(name).read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_pom_keeps_its_bytes_but_for_the_version(encoding, line_end):
    def saved(version):
        lines = [
            "<project a='>'><name>Søren &oslash;</name>",
            f"<!-- <dependencies><dependency>{NAMES}<version>1.0</version></dependency></dependencies> -->",
            f"<properties><v> <!-- née 0.9 -->\t{version} </v></properties>",
            f"<dependencies><dependency>{NAMES}<version>${{v}}</version></dependency></dependencies></project>",
        ]
        return line_end.join(lines).encode(encoding)

    assert upgraded("pom.xml", saved("1.0")) == saved("2.0")


def test_a_property_that_another_publishers_jar_shares_is_left_alone():
    other = "<dependency><groupId>x.y</groupId><artifactId>z</artifactId><version>${v}</version></dependency>"
    listed = f"<dependencies>{other}<dependency>{NAMES}%s</dependencies>"
    text = f"<project><properties><v>1.0</v></properties>{listed}</project>"
    before, after = (text % f"<version>{version}</version></dependency>" for version in ("${v}", "2.0"))
    assert upgraded("pom.xml", before) == after.encode()


def test_a_new_pin_is_laid_out_as_the_pom_is():
    head, tail = "<project>\r\n\t<version>1</version>", "\r\n\t<!-- ours -->\r\n\t<dependencies/>\r\n</project>\r\n"
    pin = """
\t<dependencyManagement>
\t\t<dependencies>
\t\t\t<dependency>
\t\t\t\t<groupId>org.text</groupId>
\t\t\t\t<artifactId>text</artifactId>
\t\t\t\t<version>2.0</version>
\t\t\t</dependency>
\t\t</dependencies>
\t</dependencyManagement>"""
    assert upgraded("pom.xml", head + tail, ()).decode() == head + pin.replace("\n", "\r\n") + tail


def test_an_exclusion_joins_the_dependency_that_brings_the_jar():
    head = "<project>\n  <dependencies>\n    <dependency>\n      <groupId>a</groupId>\n      <artifactId>b</artifactId>"
    editor, draft = editor_for("pom.xml", f"{head}\n    </dependency>\n  </dependencies>\n</project>")
    assert editor.remove(TEXT, [Dependency("app", "a:b:1")])
    assert draft.changed()[0].edited().decode().startswith(f"{head}\n      <exclusions>\n        <exclusion>\n")


@pytest.mark.parametrize(
    "script",
    [
        "// implementation 'org.text:text:1.0'\r\nimplementation 'org.text:text:@'\r\n",
        'implementation("org.text:text:@:linux") // "org.text:text:1.0"',
        "implementation group: 'org.text', name: 'text', version: '@'",
        'val textVersion = "@"\nimplementation("org.text:text:$textVersion")',
        "ext { textVersion = '@' }\nimplementation \"org.text:text:${rootProject.textVersion}\"",
        "ext.versions = [other: '1.0', text: '@']\nimplementation \"org.text:text:${versions.text}\"",
        'extra["text.version"] = "@"\nimplementation("org.text:text:${property("text.version")}")',
        'implementation("org.text:text") {\n  version { strictly("@") }\n}',
        "implementation 'org.text:text:@!!'",
    ],
)
def test_a_gradle_script_changes_only_in_its_version(script):
    assert upgraded("build.gradle", script.replace("@", "1.0")).decode() == script.replace("@", "2.0")


@pytest.mark.parametrize(
    "catalog",
    [
        '[libraries]\ntext = "org.text:text:@"',
        '[libraries]\ntext = { group = "org.text", name = "text", version = "@" }',
        '[libraries]\ntext = { module = "org.text:text", version = { strictly = "@" } }',
        '\ufeff[versions]\nsub-text = "1.0"\ntext = "@"\n[libraries]\nt = {module="org.text:text", version.ref="text"}',
    ],
)
def test_a_catalog_changes_only_in_its_version(catalog):
    file = write("gradle/libs.versions.toml", catalog.replace("@", "1.0"))
    assert upgraded("build.gradle.kts", "implementation(libs.text)") == b"implementation(libs.text)"
    assert file.read_text("utf-8") == catalog.replace("@", "2.0")


def test_a_transitive_gradle_dependency_gets_a_constraint():
    added = 'dependencies {\n    constraints {\n        implementation("org.text:text:2.0")\n    }\n}\n'
    assert upgraded("build.gradle.kts", "plugins { java }", ()).decode() == f"plugins {{ java }}\n\n{added}"


@pytest.fixture
def two_edits():
    files = [BuildText(str(write(name, "1.0"))) for name in ("a.gradle", "b.gradle")]
    for file in files:
        file.replace(0, 3, "2.0")
    return files


@pytest.mark.parametrize(("fault", "seen"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, CpscanError)])
def test_a_fault_between_two_files_leaves_both_as_they_were(two_edits, work, monkeypatch, fault, seen):
    untouched, replace = files_under(work), os.replace

    def fail_on_the_second(source, target):
        if target.endswith("b.gradle"):
            raise fault
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail_on_the_second)
    with pytest.raises(seen):
        write_all(two_edits)
    assert files_under(work) == untouched


def test_an_edit_made_meanwhile_is_not_overwritten(two_edits):
    write("b.gradle", "mine")
    with pytest.raises(CpscanError, match=r"b\.gradle changed"):
        write_all(two_edits)
    assert [Path(name).read_text() for name in ("a.gradle", "b.gradle")] == ["1.0", "mine"]


def test_a_file_keeps_its_mode(two_edits):
    os.chmod("a.gradle", 0o664)
    write_all(two_edits)
    assert (Path("a.gradle").read_text(), os.stat("a.gradle").st_mode & 0o777) == ("2.0", 0o664)


def test_a_diff_shows_no_credentials():
    script = BuildText(str(write("build.gradle", "version = '1.0'\npassword = 'hunter22'\n")))
    properties = BuildText(str(write("gradle.properties", "version=1.0\nnexus=hunter22\n")))
    for file in (script, properties):
        file.replace(file.text.index("1.0"), file.text.index("1.0") + 3, "2.0")
        assert "2.0" in file.diff() and "hunter22" not in file.diff()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_gradle_properties_may_have_any_line_end(line_end):
    file = write("gradle.properties", line_end.join(["# versions", "text=1.0", "context=1.0"]).encode())
    upgraded("build.gradle", 'dependencies { api "org.text:text:$text" }')
    assert file.read_bytes() == line_end.join(["# versions", "text=2.0", "context=1.0"]).encode()


def test_a_version_that_a_sibling_asks_for_in_vain_is_pinned():
    modules = "<modules><module>api</module><module>app</module></modules>"
    parent = "<parent><groupId>g</groupId><artifactId>top</artifactId><version>1</version></parent>"
    write("pom.xml", pom("g:top", modules, "1"))
    write("api/pom.xml", pom("g:api", parent + dependencies("org.text:text:2.0"), "1"))
    edges = (Dependency("app", "g:api:1"), Dependency("g:api:1", str(TEXT), "2.0"))
    editor, _ = editor_for("app/pom.xml", pom("g:app", parent + dependencies("g:api:1"), "1"), edges)
    assert [step.text for step in editor.set_versions([Wanted(TEXT, "2.0", "2.0")])] == ["pin org.text:text to 2.0"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{| a|| X|| b|}|", "{| a|| b|}|"),
        ("{| X|| b|}|", "{| b|}|"),
        ("{| a|| X|}|", "{| a|}|"),
        ("{| a|| X|| X|| b|}|", "{| a|| b|}|"),
        ("{| X|| X|}|", "{|}|"),
        ("{| a| X|| b|}|", "{| a|| b|}|"),
        ("{| a|| X| b|}|", "{| a|| b|}|"),
    ],
)
def test_a_deletion_leaves_no_spare_blank_line(before, after, line_end):
    file = BuildText(str(write("build.gradle", before.replace("|", line_end).encode())))
    for at, sign in enumerate(file.text):
        if sign == "X":
            file.delete(at, at + 1)
    assert file.edited().decode() == after.replace("|", line_end)
