"""From an image's configuration to its launch."""

import subprocess

import pytest

from cpscan.model.errors import InputError
from tests.formats.specimens import class_file
from tests.inputs.imaging import Symlink, image, inside
from tests.inputs.making import cpscan, cpscan_json, launch, launches, loader, zipped
from tests.support.tools import jdk, program

JARS = {f"app/{name}.jar": zipped(Main_Class="p.Main") for name in ("a", "b")} | {"app/path": "b.jar:a.jar\n"}
WAR = zipped({"WEB-INF/classes/p/A.class": class_file("p/A"), "WEB-INF/lib/a.jar": zipped()})


def gap_kinds(found):
    return [gap.kind for gap in found.gaps]


@pytest.mark.parametrize(
    "run",
    [
        {"Entrypoint": ["java", "-cp", "/app/b.jar:/app/a.jar"], "Cmd": ["p.Main"]},
        {"Cmd": ["/jdk/bin/java", "p.Main"], "Env": ["CLASSPATH=b.jar:a.jar"], "WorkingDir": "/app"},
        {"Cmd": ["java", "-cp", "@/app/path", "p.Main"], "WorkingDir": "/app"},
        {"Cmd": ["/bin/sh", "-c", "cd /app && exec java $JAVA_OPTS -cp $(cat path) p.Main"]},
        {"Entrypoint": ["/__cacert_entrypoint.sh"], "Cmd": ["java", "-cp", "app/b.jar:app/a.jar", "p.Main"]},
        {"Cmd": ["tini", "-g", "--", "gosu", "app", "env", "CLASSPATH=app/b.jar:app/a.jar", "java", "p.Main"]},
        {"Entrypoint": ["start.sh"], "Cmd": ["p.Main"], "Env": ["PATH=/opt/bin"]},
        {"Entrypoint": ["bash", "opt/bin/start.sh", "p.Main"]},
        {"Cmd": ["bash", "-euo", "pipefail", "-c", "java -cp app/b.jar:app/a.jar p.Main"]},
    ],
)
def test_ways_to_start_java(run, monkeypatch):
    monkeypatch.setenv("_JAVA_OPTIONS", "-Djava.class.path=of-the-host.jar")
    script = (
        '#!/usr/bin/env bash\nset -eu\necho "up"\nHOME=/app\nexport CLASSPATH=$HOME/b.jar:$HOME/a.jar\nexec java "$@"\n'
    )
    found = launch(image(JARS, {"opt/bin/start.sh": script}, **run))
    assert (inside(found), loader(found).main) == (["/app/b.jar", "/app/a.jar"], ("p.Main",))


@pytest.mark.parametrize(
    "words",
    [
        '-Da=$TWO_WORDS "-Db=$TWO_WORDS" \'-Dc=$TWO_WORDS\' -Dd=\\$x -De="\\"q\\"" \\\n -Df=a\\ b',
        '-Da=${UNSET:-x} -Db=${EMPTY:-y} -Dc=${EMPTY-z} -Dd="${UNSET:-$EMPTY}w" $UNSET -De=$1 -Df=a#b -Dg=$',
        "-Da=$LOCAL -Db=*.none 2>&1",
    ],
)
def test_words_are_expanded_as_a_real_shell_does(words):
    variables = {"TWO_WORDS": "one -Dtwo=2", "EMPTY": ""}
    printed = subprocess.run(
        [program("sh"), "-c", f"LOCAL='x'; printf '%s\\n' {words}", "sh", "first"],
        env=variables,
        capture_output=True,
        text=True,
    )
    command = ["sh", "-c", f"LOCAL='x'; java {words} -jar app/b*.jar # start", "sh", "first"]
    found = launch(image(JARS, Cmd=command, Env=[f"{name}={value}" for name, value in variables.items()]))
    assert [f"-D{name}={value}" for name, value in found.vm.properties] == printed.stdout.splitlines()
    assert inside(found) == ["/app/b.jar"]


@pytest.mark.parametrize(
    ("script", "obstacle"),
    [
        ('#!/bin/sh\nif [ -n "$X" ]; then\nexec java -jar /app/a.jar\nfi\n', "has `if` before"),
        ("#!/bin/sh\ncp /x.jar /app/a.jar\njava -jar /app/a.jar", "has `cp` before"),
        ("#!/bin/sh\n. /env.sh\njava -jar /app/a.jar", "has `.` before"),
        ("#!/bin/sh\njava -jar /app/a.jar\njava -jar /app/b.jar", "has `java` before"),
        ("#!/bin/sh\njava -cp `find /app` p.Main", "output of another command"),
        ('#!/bin/sh\njava -cp "$(find /app)" p.Main', "output of another command"),
        ("#!/bin/sh\njava -jar ${JAR%.txt}", "edits the value"),
        ("#!/bin/sh\njava -jar /app/a.jar || java -jar /app/b.jar", "uses `|`"),
        ("#!/bin/sh\nexec /run.sh", "script after script"),
        ("#!/bin/sh\necho java", "starts no program"),
        (b"\x7fELF", "neither `java` nor a shell script"),
    ],
)
def test_a_script_that_cannot_be_followed_needs_command(script, obstacle):
    saved = image(JARS, {"run.sh": script}, Entrypoint=["/run.sh"], WorkingDir="/app", Env=["FIRST=b.jar"])
    with pytest.raises(InputError) as refusal:
        launch(saved)
    assert all(words in str(refusal.value) for words in ("/run.sh", obstacle, "--command"))
    assert inside(launch(saved, command="java $OPTS -cp $FIRST:/app/a.jar p.Main")) == ["/app/b.jar", "/app/a.jar"]


def test_command_may_be_pasted_from_ps():
    found = launch(image(JARS, WorkingDir="/app"), command="root  1  0  3 10:15 ?  00:00:09 java -jar b.jar")
    assert (inside(found), loader(found).main) == (["/app/b.jar"], ("p.Main",))


def test_red_hats_start_script():
    variables = ["JAVA_APP_JAR=/app/b.jar", "JAVA_OPTS_APPEND=-Da=b"]
    found = launch(image(JARS, Entrypoint=["/opt/jboss/container/java/run/run-java.sh"], Env=variables))
    assert (inside(found), found.vm.properties) == (["/app/b.jar"], (("a", "b"),))


def test_a_distributions_start_script():
    script = '#!/bin/sh\ncase $0 in *) ;; esac\nCLASSPATH=$APP/lib/z.jar:$APP/lib/a.jar\njava -cp "$CLASSPATH" p.Main'
    layer = {"shop/bin/shop": script, "shop/lib/a.jar": zipped(), "shop/lib/z.jar": zipped()}
    found = launch(image(layer, Cmd=["/shop/bin/shop"]))
    assert (inside(found), loader(found).main) == (["/shop/lib/z.jar", "/shop/lib/a.jar"], ("p.Main",))


def test_tomcat(monkeypatch):
    monkeypatch.setenv("CATALINA_HOME", "/of/the/host")
    layer = {
        "tomcat/bin/catalina.sh": "#!/bin/sh\ncase $1 in run) ;; esac",
        "tomcat/bin/setenv.sh": "CLASSPATH=$CATALINA_HOME/extra.jar",
        "tomcat/conf/catalina.properties": 'common.loader="${catalina.home}/lib/*.jar",/shared/*.jar',
        "tomcat/webapps/shop.war": WAR,
    }
    layer |= dict.fromkeys(
        ["tomcat/bin/bootstrap.jar", "tomcat/extra.jar", "tomcat/lib/l.jar", "shared/s.jar"], zipped()
    )
    found = launch(image(layer, Cmd=["catalina.sh", "run"], Env=["PATH=/tomcat/bin"]))
    assert [inside(found, x.name) for x in found.loaders] == [
        ["/tomcat/extra.jar", "/tomcat/bin/bootstrap.jar"],
        ["/tomcat/lib/l.jar", "/shared/s.jar"],
        ["/tomcat/webapps/shop.war!/WEB-INF/classes", "/tomcat/webapps/shop.war!/WEB-INF/lib/a.jar"],
    ]


def test_an_application_of_an_unknown_server_must_be_named():
    saved = image(JARS, {"jetty/webapps/ROOT.war": WAR}, Cmd=["java", "-jar", "/app/a.jar"])
    (gap,) = (gap for gap in launch(saved).gaps if gap.is_blocking)
    assert f"'{saved}!/jetty/webapps/ROOT.war'" in gap.message
    (found,) = launches(f"{saved}!/jetty/webapps/ROOT.war")
    assert inside(found)[0] == "/jetty/webapps/ROOT.war!/WEB-INF/classes"
    assert sorted(inside(launch(f"{saved}!/app"))) == ["/app/a.jar", "/app/b.jar"]


def test_what_is_on_no_path_and_what_a_volume_supplies():
    saved = image(JARS, Cmd=["java", "-cp", "/config:/app/a.jar:/absent", "p.Main"], Volumes={"/config": {}})
    found = launch(saved, release=17)
    assert inside(found) == ["/app/a.jar", "/absent"]
    assert {gap.kind: gap.entries for gap in found.gaps} == {
        "unknown-loader": (f"{saved}!/config",),
        "unread-files": (f"{saved}!/app/b.jar",),
    }


def test_a_folder_of_modules():
    found = launch(image(JARS, Cmd=["java", "-p", "/app", "-m", "a/p.Main"]))
    assert [path.partition("!")[2] for path in found.vm.module_path] == ["/app/a.jar", "/app/b.jar"]


def test_an_image_without_a_jdk_says_so_and_keeps_its_release():
    found = launch(image(JARS, Cmd=["java", "-jar", "/app/a.jar"], Env=["JAVA_VERSION=jdk-21.0.4+7"]))
    assert (found.release, "no-jdk" in gap_kinds(found)) == (21, True)


@pytest.fixture
def uses_sql(work):
    source = work / "Main.java"
    source.write_text("public class Main { public static void main(String[] x) { new java.sql.Date(0); } }")
    subprocess.run([jdk(17) / "bin/javac", "--release", "8", source], check=True, capture_output=True)
    return {"app/Main.class": (work / "Main.class").read_bytes()}


def test_the_jdk_is_the_images_own(uses_sql, work):
    subprocess.run([jdk(17) / "bin/jlink", "--add-modules", "java.base", "--output", "jre"], check=True)
    thrown = subprocess.run(["jre/bin/java", "Main"], capture_output=True, text=True).stderr
    assert "NoClassDefFoundError: java/sql/Date" in thrown
    runtime = {f"opt/jre/{name}": (work / "jre" / name).read_bytes() for name in ("bin/java", "lib/modules")}
    runtime["usr/bin/java"] = Symlink("/opt/jre/bin/java")
    saved = image(runtime, uses_sql, compression="zstd", Cmd=["java", "-cp", "/app", "Main"])
    result = cpscan("scan", saved)
    unwrapped = "".join(result.stdout.split())
    assert (result.returncode, "java/sql/Date" in unwrapped, f"{saved}!/opt/jre" in unwrapped) == (1, True, True)
    assert cpscan("scan", saved, "--java-home", jdk(17)).returncode == 0


def test_java_8_in_an_image(uses_sql):
    home = jdk(8)
    names = ("jre/bin/java", "jre/lib/rt.jar", "jre/lib/ext/meta-index", "jre/lib/ext/dnsns.jar")
    runtime = {f"jdk/{name}": (home / name).read_bytes() for name in names}
    saved = image(runtime, uses_sql, Cmd=["java", "-cp", "/app", "Main"], Env=["JAVA_HOME=/jdk"])
    answers = cpscan_json("which", "java.sql.Date,sun.net.spi.nameservice.dns.DNSNameService", saved)
    assert [(x["loader"], x["entry"]) for x in answers] == [
        ("boot", f"{saved}!/jdk/jre/lib/rt.jar"),
        ("ext", f"{saved}!/jdk/jre/lib/ext/dnsns.jar"),
    ]
