import os

import pytest

from cpscan.formats import limits
from cpscan.formats.archive import Archives
from cpscan.inputs.coordinates import identify
from cpscan.inputs.text import clean_log, read_text
from cpscan.model.errors import InputError, LimitError
from tests.formats.specimens import class_file
from tests.inputs.making import cpscan, install, jar, launch, launches, loader, shown, write


def test_inputs_form_one_path_in_order():
    jar("a.jar", Main_Class="x.Main")
    jar("lib/b.jar")
    write("classes/x/A.class")
    write("conf/app.properties")
    found = launch("classes", "a.jar", "lib", "conf", "c.jar:a.jar", main=("y/Extra",))
    assert shown(found) == ["classes", "a.jar", "lib/b.jar", "conf", "c.jar", "a.jar"]
    assert loader(found).main == ("y.Extra",)
    assert loader(launch("a.jar")).main == ("x.Main",)


def test_a_path_that_exists_is_never_split():
    assert shown(launch(jar("a:b.jar"))) == ["a:b.jar"]


def test_text_named_like_a_jar_is_an_entry():
    assert shown(launch(write("a.jar", "<html>Not found</html>"))) == ["a.jar"]


def test_classes_beside_jars_count_only_where_their_names_say():
    jar("target/a.jar")
    write("target/classes/x/A.class", b"\1\0\3x/A")
    assert shown(launch("target")) == ["target/a.jar"]
    write("target/x/A.class", b"\1\0\3x/A")
    assert shown(launch("target")) == ["target", "target/a.jar"]


def test_without_input_the_variable_is_read(monkeypatch):
    with pytest.raises(InputError, match="nothing to scan"):
        launch()
    monkeypatch.setenv("CLASSPATH", "a.jar:b.jar")
    assert shown(launch()) == ["a.jar", "b.jar"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("absent.jar", "absent.jar does not exist"),
        ("empty", "holds no classes"),
        ("empty/*", "stands for no jar"),
        ("deep", r"such as .*deep/er/a\.jar"),
        ("dist.zip", "unpack it first"),
        ("pipe", "not a regular file"),
        ("broken.war", "cannot open .*broken.war: not a zip"),
    ],
)
def test_input_with_nothing_to_scan_is_refused(given, cause):
    os.mkdir("empty")
    os.mkfifo("pipe")
    jar("dist.zip", {"lib/a.jar": ""})
    jar("deep/er/a.jar")
    write("broken.war", "oops")
    with pytest.raises(InputError, match=cause):
        launch(given)


def test_text_past_the_limit_is_refused_unread():
    os.truncate(write("log.txt"), limits.REPORT_SIZE + 1)
    with pytest.raises(LimitError, match=r"log\.txt holds more than"):
        launch("log.txt")


@pytest.mark.parametrize(
    "content",
    [
        "a.jar:my lib/bibliothèque 库.jar:absent.jar",
        "a.jar\nmy lib/bibliothèque 库.jar\nabsent.jar\n",
        "# the path\r\n  a.jar \r\n\r\n'my lib/bibliothèque 库.jar'\r\nabsent.jar\r\n".encode("utf-16"),
        "a.jar;my lib\\bibliothèque 库.jar;absent.jar;\n".encode("utf-8-sig"),
        'export CLASSPATH="a.jar:my lib/bibliothèque 库.jar:absent.jar"\n',
        "Our path is:\n\na.jar:my lib/bibliothèque 库.jar:absent.jar\n\nSaved on 1/2/2025\n",
        "Starting\n+ /opt/x/java -Xmx1g \\\n -cp 'a.jar:my lib/bibliothèque 库.jar:absent.jar' Main\nStarted\n",
    ],
)
def test_classpath_in_a_file(content):
    jar("a.jar")
    jar("my lib/bibliothèque 库.jar")
    assert shown(launch(write("cp.txt", content))) == ["a.jar", "my lib/bibliothèque 库.jar", "absent.jar"]


def test_provided_is_a_parent_and_not_own_code():
    write("platform/x/A.class")
    found = launch(jar("a.jar"), provided=("platform",))
    assert [(x.name, x.parent) for x in found.loaders] == [("provided", "platform"), ("app", "provided")]
    assert [x.own for x in loader(found, "provided").path] == [False]


def test_loaders_file_is_sorted_parents_first():
    jar("conf/lib/a.jar")
    tables = '[[loader]]\nname="b"\nparent="a"\ndelegation="child-first"\npath=["lib/*"]\nmain=["x.B"]\n'
    write("conf/l.toml", (tables + '[[loader]]\nname="a"\nparent="ext"\n').encode("utf-16"))
    found = launch(loaders="conf/l.toml")
    assert [(x.name, x.parent) for x in found.loaders] == [("app", "platform"), ("a", "platform"), ("b", "a")]
    assert (shown(found, "b"), loader(found, "b").delegation) == (["conf/lib/a.jar"], "child-first")


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ('name="a"\nparent="b"\n[[loader]]\nname="b"\nparent="a"', "a, b form a cycle"),
        ('name="a"\nparent="ap"', "'ap', is none of boot, ext, platform, app, a"),
        ('name="app"', "already a loader named 'app'"),
        ('name="a"\npaths=[]', "unknown field `paths`"),
        ('name="a"\ndelegation="child"', "Invalid enum value 'child'"),
        ("name=a", "line 2"),
    ],
)
def test_bad_loaders_file_is_refused(tables, cause):
    with pytest.raises(InputError, match=f"l.toml: .*{cause}"):
        launches(class_path="a.jar", loaders=str(write("l.toml", f"[[loader]]\n{tables}")))


def properties(coordinate):
    group, artifact, version = coordinate.split(":")
    return {f"META-INF/maven/{group}/{artifact}/pom.properties": f"#Built\r\nversion={version}\r\n"}


@pytest.mark.parametrize(
    ("path", "members", "coordinate"),
    [
        (".m2/repository/org/x/a/1.0/a-1.0-linux.jar", {}, "org.x:a:1.0:linux"),
        (".m2/repository/org/x/a/1-SNAPSHOT/a-1-20250101.101010-3.jar", {}, "org.x:a:1-SNAPSHOT"),
        ("files-2.1/org.x/a/1.0/9f3/a-jvm-1.0.jar", {}, "org.x:a:1.0"),
        ("a-1.0.jar", properties("org.y:b:2.0") | properties("org.x:a:1.0"), "org.x:a:1.0"),
        ("org.x.a-1.0.jar", properties("org.x:a:1.0"), "org.x:a:1.0"),
        ("a.jar", properties("org.x:a:1.0"), "org.x:a:1.0"),
        ("a-bundle-3.0.jar", properties("org.x:a:1.0"), ":a-bundle:3.0"),
        ("a_2.12-4.1.Final-osx-x86_64.jar", {}, ":a_2.12:4.1.Final:osx-x86_64"),
        ("guava-33.0-jre.jar", {}, ":guava:33.0-jre"),
        ("a-1.2-api-2.20.jar", {"META-INF/MANIFEST.MF": "Implementation-Version: 2.20\n"}, ":a-1.2-api:2.20"),
        ("app.jar", properties("org.x:a:1.0"), "None"),
    ],
)
def test_coordinate(path, members, coordinate):
    path = str(jar(path, members))
    assert str(identify(path, Archives().open(path))) == coordinate


def test_coordinate_in_a_repository_of_any_name():
    assert str(identify(str(install("my/cache", "org.x:a:1.0", "")), None)) == "org.x:a:1.0"


@pytest.mark.parametrize("name", ["👩‍🎨 ✅", "Ünï cödé", "библиотеки", "é"])
def test_short_text_in_utf_8_is_read_as_that(name):
    assert clean_log(read_text(str(write("a.txt", f'\x1b[1mname = "{name}"\x1b[m\r\n')))) == f'name = "{name}"\n'


def test_names_outside_an_ascii_locale(monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    write("cp.txt", str(jar("é.jar", {"p/A.class": class_file("p/A")})))
    assert cpscan("scan", "cp.txt").returncode == 0
