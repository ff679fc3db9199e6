"""What `java` refuses to start is a finding, and nothing else is. The real launcher is the judge."""

import shlex
import subprocess
import zipfile

import pytest

import cpscan
from tests.inputs.making import zipped
from tests.jvm.compiler import QUICK
from tests.jvm.kit import RELEASES, Jdk, Workspace, main
from tests.support.published import artifact

each_release = pytest.mark.parametrize("release", RELEASES)

MAIN = "public static void main(String[] args) { }"
MAIN_CLASSES = {
    "classic": f"public class Main {{ {MAIN} }}",
    "none": "public class Main { }",
    "class that is not public": f"class Main {{ {MAIN} }}",
    "interface": f"public interface Main {{ {MAIN} }}",
    "inherited": f"public class Main extends Base {{ }} class Base {{ {MAIN} }}",
    "static in an interface above": f"public class Main implements Base {{ }} interface Base {{ {MAIN} }}",
    "default in an interface above": "class Main implements Base { } interface Base { default void main() { } }",
    "returns a value": "public class Main { public static int main(String[] args) { return 0; } }",
    "other parameters": "public class Main { public static void main(String one) { } }",
    "not public": "public class Main { static void main(String[] args) { } }",
    "private": "public class Main { private static void main(String[] args) { } }",
    "private beside another": "public class Main { private static void main(String[] args) { } void main() { } }",
    "no parameters": "public class Main { public static void main() { } }",
    "instance": "public class Main { public void main(String[] args) { } }",
    "instance, abstract": "public abstract class Main { void main() { } }",
    "instance, private constructor": "public class Main { private Main() { } void main() { } }",
    "instance, constructor with parameters": "public class Main { Main(int size) { } void main() { } }",
}
PREMAIN = "public static void premain(String options) { }"
AGENTS = {
    "one parameter": f"public class Agent {{ {PREMAIN} }}",
    "two": "class Agent { public static void premain(String options, java.lang.instrument.Instrumentation it) { } }",
    "only agentmain": "public class Agent { public static void agentmain(String options) { } }",
    "not static": "public class Agent { public void premain(String options) { } }",
    "not public": "public class Agent { static void premain(String options) { } }",
    "inherited": f"public class Agent extends Base {{ }} class Base {{ {PREMAIN} }}",
}


@pytest.fixture
def work(release, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Workspace(tmp_path, Jdk.of(release))


def refusals(**request):
    report = cpscan.scan(cpscan.Request(cache=False, **request), cpscan.Settings(no_config=True))
    found = [finding for finding in report.findings if finding.rule == "launch-refused"]
    assert not (found and report.passed)
    return [finding.message for finding in found]


def judged(work, arguments):
    """The messages of the findings, of which there are some just if the JVM does not run the program."""
    java, words = str(work.jdk.home / "bin/java"), arguments.split()
    ran = subprocess.run([java, *QUICK, *words], capture_output=True, timeout=120)
    messages = refusals(command=shlex.join([java, *words]))
    assert bool(messages) == bool(ran.returncode), messages
    return " ".join(messages)


@each_release
@pytest.mark.parametrize("source", MAIN_CLASSES.values(), ids=MAIN_CLASSES)
def test_main_method(work, source):
    work.jar("app.jar", work.compile(f"package app; {source}"), manifest={"Main-Class": "app.Main"})
    said = judged(work, "-cp app.jar app.Main")
    assert " ".join(refusals(inputs=("app.jar",), java_home=str(work.jdk.home))) == said


@each_release
@pytest.mark.parametrize("source", AGENTS.values(), ids=AGENTS)
def test_premain_method(work, source):
    work.jar("app.jar", work.compile(main("")))
    work.jar("agent.jar", work.compile(f"package spy; {source}"), manifest={"Premain-Class": "spy.Agent"})
    judged(work, "-javaagent:agent.jar -cp app.jar app.Main")


@each_release
@pytest.mark.parametrize("agent", ["one parameter", "only agentmain"])
def test_agent_that_the_jar_itself_names(work, agent):
    classes = work.compile(main(""), f"package spy; {AGENTS[agent]}")
    work.jar("app.jar", classes, manifest={"Main-Class": "app.Main", "Launcher-Agent-Class": "spy.Agent"})
    judged(work, "-jar app.jar")


@each_release
@pytest.mark.parametrize("manifest", [None, {}])
def test_manifest_names_no_class(work, manifest):
    work.jar("app.jar", work.compile(main("")), manifest=manifest)
    assert "app.jar has no Main-Class" in judged(work, "-jar app.jar")
    assert "app.jar has no Premain-Class" in judged(work, "-javaagent:app.jar -cp app.jar app.Main")
    assert not refusals(inputs=("app.jar",))  # a library


@pytest.mark.parametrize("release", [release for release in RELEASES if release > 8])
def test_main_module(work):
    work.jar("app.jar", work.compile(main("")))
    work.jar("idle.jar", "idle.Main", manifest={"Main-Class": "idle.Main"})
    assert not judged(work, "-p app.jar -m app/app.Main")
    assert "names no main class" in judged(work, "-p app.jar -m app")
    assert "idle.Main" in judged(work, "-p idle.jar -m idle")


@pytest.mark.parametrize("release", RELEASES[-1:])
@pytest.mark.parametrize("start", [None, "none", "classic", "not public", "inherited", "instance"])
def test_spring_boot_start_class(work, start):
    with zipfile.ZipFile(artifact("org.springframework.boot:spring-boot-loader:2.7.18")) as loader:
        members = {name: loader.read(name) for name in loader.namelist() if name.endswith(".class")}
    classes = work.compile(f"package app; {MAIN_CLASSES[start or 'classic']}")
    members |= {"BOOT-INF/classes/": b""} | {f"BOOT-INF/classes/{name}": data for name, data in classes.items()}
    headers = {"Start_Class": "app.Main"} if start else {}
    work.write("app.jar", zipped(members, Main_Class="org.springframework.boot.loader.JarLauncher", **headers))
    judged(work, "-jar app.jar")


@pytest.mark.parametrize("release", RELEASES[-1:])
def test_a_class_named_with_main_may_be_a_job_that_a_platform_calls(work):
    work.jar("job.jar", "app.Job")
    assert not refusals(inputs=("job.jar",), main=("app.Job",))
