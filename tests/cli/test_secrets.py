"""No output repeats a password that an input holds."""

import subprocess

import pytest

import cpscan
from tests.inputs.making import jar, write
from tests.jvm.compiler import QUICK, compile_java, newest_jdk
from tests.jvm.kit import main

pytestmark = pytest.mark.usefixtures("example")

SECRET = "hunter2"


@pytest.mark.parametrize(
    "line",
    [
        f"DB_PASSWORD={SECRET} ./run.sh",
        f"mysql -p{SECRET}",
        f"run.sh {'x' * 45} https://me:{SECRET}{'x' * 40}@example.org",
        f"java -cp app.jar --password {SECRET}:x shop.Main",
        f"java -cp app.jar -Ddb.password=two {SECRET};x shop.Main",
        f"java -cp app.jar jdbc:h2://me:{SECRET}@example.org",
        f"java -Durl=h2://me:{SECRET}@example.org -cp app.jar:lib/textkit-2.3.jar -jar",
    ],
)
def test_a_refused_launch_line(cli, line):
    write("launch.txt", f"{line}\n")
    write("listing.txt", f"app.jar\nDB_PASSWORD={SECRET}\n")
    for given in (["--command", line], ["launch.txt"], ["listing.txt"]):
        outcome = cli("scan", *given, "--format", "json")
        assert outcome.status
        assert SECRET not in outcome.out + outcome.err
    with pytest.raises(cpscan.CpscanError) as refusal:
        cpscan.scan(cpscan.Request(command=line))
    assert SECRET not in str(refusal.value)


def test_a_launch_line_given_as_an_input(cli):
    outcome = cli("scan", f"java -Durl=h2://me:{SECRET}@example.org -cp x.jar:app.jar")
    assert (outcome.status, "--command" in outcome.err) == (2, True)
    assert SECRET not in outcome.err


def test_a_running_jvm(cli):
    jar("wait.jar", compile_java((main("System.out.println(); System.in.read();"),)))
    command = [newest_jdk() / "bin/java", *QUICK, f"-Dtoken={SECRET}", "-cp", "wait.jar", "app.Main", SECRET]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as jvm:
        jvm.stdout.readline()
        outcome = cli("scan", "--pid", jvm.pid, "--format", "json")
    assert (outcome.status, "wait.jar" in outcome.out) == (0, True)
    assert SECRET not in outcome.out + outcome.err


@pytest.mark.parametrize("format", ["text", "json"])
@pytest.mark.parametrize(
    "error",
    [
        f"java.lang.NoClassDefFoundError: a/B (https://me:{SECRET}@example.org/b.jar)",
        f"java.lang.ClassNotFoundException: a.B password={SECRET}",
        "java.util.ServiceConfigurationError: a.Service: Provider a.B could not be instantiated\n"
        f"Caused by: java.lang.IllegalStateException: cannot reach jdbc:h2://db?password={SECRET}",
    ],
)
def test_an_error_that_explain_repeats(cli, error, format):
    outcome = cli("explain", error, "app.jar", "--format", format)
    assert outcome.status in (0, 1)
    assert SECRET not in outcome.out + outcome.err
