import os

import pytest

from cpscan.model.errors import InputError
from tests.inputs.making import jar, launch, loader, shown, write


@pytest.fixture(autouse=True)
def jdks(work, monkeypatch):
    for release in (8, 17):
        write(f"jdk{release}/bin/java")
    monkeypatch.setenv("JAVA_HOME", str(work / "jdk17"))
    monkeypatch.setenv("PATH", "")


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ("java Main", [None]),
        ("java -cp a.jar -Xmx1g -classpath b.jar Main -cp c.jar", ["b.jar"]),
        ("java --class-path=a.jar:b.jar Main", ["a.jar", "b.jar"]),
        ("java -cp b.jar -jar -Xmx1g a.jar -cp c.jar", ["a.jar"]),
        ("java -cp a.jar -Djava.class.path=lib/* Main", ["lib/*"]),
        ("java -cp 'lib/*':a.jar: Main", ["lib/c.jar", "a.jar", None]),
        ("java -javaagent:b.jar=x=1 -cp a.jar Main", ["a.jar", "b.jar"]),
        ("CLASSPATH=b.jar nohup java Main > log &", ["b.jar"]),
        ("JAVA_TOOL_OPTIONS=-Djava.class.path=b.jar java -cp a.jar Main", ["a.jar"]),
        ("_JAVA_OPTIONS=-Djava.class.path=b.jar java -cp a.jar Main", ["b.jar"]),
        ("JDK_JAVA_OPTIONS='-cp b.jar' CLASSPATH=a.jar java Main", ["b.jar"]),
        ("JDK_JAVA_OPTIONS='-cp b.jar' CLASSPATH=a.jar jdk8/bin/java Main", ["a.jar"]),
        ("$ cd lib && exec java \\\n  -cp c.jar \\\n  Main", ["lib/c.jar"]),
        ("java  4242  1  0 10:00 ?  00:00:09 /usr/bin/java -cp a.jar Main", ["a.jar"]),
        ("java -cp $JAVA_HOME/../a.jar:'$X.jar' Main", ["a.jar", "$X.jar"]),
        ("java -cp a.jar:./my own lib/d.jar:./my own lib/* Main", ["a.jar", "my own lib/d.jar", "my own lib/d.jar"]),
        ("java @args", ["my own lib/d.jar", "b.jar", "lib/c.jar"]),
        ("java -p lib -m app/Main", []),
        (
            r'"C:\Program Files\Java\bin\java.exe" -cp "a.jar;my own lib\d.jar;lib\*" Main',
            ["a.jar", "my own lib/d.jar", "lib/c.jar"],
        ),
        (r'java -classpath Q:\x\a.jar;"Q:\my lib\b.jar" Main', [r"Q:\x\a.jar", r"Q:\my lib\b.jar"]),
        ("java -cp a.jar;b.jar Main", ["a.jar", "b.jar"]),
        ("java ^\n -cp lib\\c.jar ^\n Main", ["lib/c.jar"]),
    ],
)
def test_class_path(line, path, work):
    for name in ("a.jar", "b.jar", "lib/c.jar", "my own lib/d.jar"):
        jar(name)
    write("args", "# -cp old.jar\n-Dx='a b' # why\n-cp \"my own lib/d.jar:\\\n   b.jar\":lib/*\nMain\n")
    found = launch(command=line)
    assert shown(found) == [name or str(work) for name in path]
    assert loader(found).main == (() if "-jar" in line else ("Main",))


def test_a_file_with_a_semicolon_in_its_name_is_not_split():
    jar("a;b.jar")
    assert shown(launch(class_path="a;b.jar:c.jar")) == ["a;b.jar", "c.jar"]


def test_wildcard_keeps_the_listings_order_and_promises_none():
    for name in ["m.jar", "a.JAR", "z.jar", ".b.jar", "c.Jar", "d.zip"]:
        jar(f"lib/{name}")
    found = launch(class_path="lib/*:last.jar")
    assert shown(found) == [*(f"lib/{x}" for x in os.listdir("lib") if x not in ("c.Jar", "d.zip")), "last.jar"]
    assert [x.unordered for x in loader(found).path] == ["lib/*"] * 4 + [None]


def test_a_named_folder_is_own_code_and_the_implicit_one_is_not():
    write("classes/a.txt")
    assert [x.own for x in loader(launch(command="java -cp classes::. Main")).path] == [True, False, True]


def test_agents_and_boot_path(work):
    jar("agent/a.jar", Premain_Class="x.Agent", Boot_Class_Path="my%20boot.jar absent.jar")
    jar("agent/my boot.jar")
    jar("app.jar", Main_Class="x/Main")
    options = "-Xbootclasspath/p:p1 -Xbootclasspath/p:p2 -javaagent:agent/a.jar -Xbootclasspath/a:a1 -noverify"
    found = launch(command=f"jdk8/bin/java {options} -Djava.ext.dirs=e1:e2 -jar app.jar")
    assert (loader(found).main, loader(found).components) == (("x.Main",), ("x.Agent",))
    assert found.vm.boot_prepend == (f"{work}/p2", f"{work}/p1")
    assert found.vm.boot_append == (f"{work}/a1", f"{work}/agent/my boot.jar")
    assert (found.vm.ext_dirs, found.vm.endorsed_dirs, found.vm.verify) == ((f"{work}/e1", f"{work}/e2"), None, False)


def test_module_options(work):
    options = "-p old -p mods --add-modules a,b --add-modules=c --add-opens java.base/java.lang=a,b --patch-module a=x"
    found = launch(command=f"java {options} -m a -cp ignored")
    assert (found.vm.module_path, found.vm.main_module, loader(found).main) == ((f"{work}/mods",), "a", ())
    assert found.vm.add_modules == ("a", "b", "c")
    assert found.vm.add_exports == ("java.base/java.lang=a", "java.base/java.lang=b")
    assert found.vm.patch_modules == (("a", (f"{work}/x",)),)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("python app.py", "does not run java"),
        ("java -cp", "needs a value"),
        ("java -cp 'a.jar Main", "no closing quotation"),
        ("java -cp $(cat cp.txt) Main", "runs another command"),
        ("java -cp no such/a.jar Main", "put paths with blanks in quotes"),
        ("java @absent", "cannot read .*absent"),
        ("java -Djava.ext.dirs=x Main", "Java 17 refuses to start with -Djava.ext.dirs"),
        ("jdk8/bin/java --add-modules x Main", "Java 8 refuses to start with --add-modules"),
    ],
)
def test_line_that_starts_no_jvm_is_refused(line, cause):
    with pytest.raises(InputError, match=cause):
        launch(command=line)


@pytest.mark.parametrize(
    ("java", "options", "home", "release"),
    [
        ("java", {}, "jdk17", 17),
        ("jdk8/bin/java", {}, "jdk8", 8),
        ("jdk8/bin/java", {"java_home": "jdk17"}, "jdk17", 17),
        ("jdk8/bin/java", {"release": 17}, "jdk17", 17),
        ("java", {"release": 21}, None, 21),
    ],
)
def test_choice_of_jdk(java, options, home, release, work):
    found = launch(command=f"{java} Main", **options)
    assert (found.java_home, found.release) == (home and str(work / home), release)


def test_jdk_that_is_not_here(work, monkeypatch):
    assert "/opt/absent" in launch(command="/opt/absent/bin/java Main").gaps[0].message
    with pytest.raises(InputError, match="not a JDK"):
        launch(class_path="a.jar", java_home=".")
    monkeypatch.delenv("JAVA_HOME")
    assert launch(class_path="a.jar").java_home is None


def test_system_properties_come_from_variables_files_and_the_line(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Dtool=1 -Dmode=tool -Dlast=tool")
    monkeypatch.setenv("_JAVA_OPTIONS", "-Dlast=variable")
    write("options", '-Dfile="a b=c"')
    found = launch(command="java -Dmode=line -Dlast=line -Dflag @options Main -Dargument=1")
    assert dict(found.vm.properties) == {"tool": "1", "mode": "line", "last": "variable", "flag": "", "file": "a b=c"}


def test_an_opened_package_is_exported_too_but_not_the_reverse():
    vm = launch(command="java --add-exports java.base/sun.a=ALL-UNNAMED --add-opens java.base/sun.b=m Main").vm
    assert vm.add_exports == ("java.base/sun.a=ALL-UNNAMED", "java.base/sun.b=m")
    assert vm.add_opens == ("java.base/sun.b=m",)
