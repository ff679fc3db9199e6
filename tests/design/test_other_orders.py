"""Where nothing guarantees the order of two jars, a crash is predicted just if some order has it."""

import subprocess

import pytest

import cpscan
from tests.inputs.making import jar
from tests.jvm.compiler import compile_java, newest_jdk
from tests.jvm.kit import main
from tests.jvm.programs import only

FULL = """package lib; public class Log {
    public static void trim() { }
    public static Runnable task() { return new Task(); } }"""
TASK = "package lib; public class Task implements Runnable { public void run() { Log.trim(); } }"
LEAN = "package lib; public class Log { public static Runnable task() { return Thread::yield; } }"


def crashes(*jars):
    command = [newest_jdk() / "bin/java", "-cp", ":".join(["app.jar", *jars]), "app.Main"]
    return "NoSuchMethodError" in subprocess.run(command, capture_output=True, text=True).stderr


@pytest.mark.parametrize(
    ("task", "fails"),
    [("new lib.Task()", True), ("lib.Log.task()", False)],
    ids=["the application makes the object", "only the copy that would be gone makes it"],
)
def test_a_call_from_a_class_that_only_the_winner_has(task, fails):
    files = compile_java((main(f"Runnable task = {task}; task.run();"), FULL, TASK))
    jar("app.jar", only(files, "app/"))
    jar("lib/full.jar", only(files, "lib/"))
    jar("lib/lean.jar", compile_java((LEAN,)))
    assert not crashes("lib/full.jar", "lib/lean.jar")
    assert crashes("lib/lean.jar", "lib/full.jar") == fails

    request = cpscan.Request(class_path="app.jar:lib/*", main=("app.Main",), java_home=str(newest_jdk()))
    assert any(x.throws and x.severity == "error" for x in cpscan.scan(request).findings) == fails
