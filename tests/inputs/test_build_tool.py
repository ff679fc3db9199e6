"""Running a build tool: no secret is repeated, and no process outlives a stopped scan."""

import os
import signal
import socket
import subprocess
import sys

import pytest

from tests.inputs.making import cpscan, dependencies, pom, write
from tests.inputs.real_builds import QUICK_JVM
from tests.support.tools import program

WRAPPERS = [("pom.xml", "mvnw"), ("build.gradle", "gradlew")]
PATIENCE = 120  # seconds; only a test that fails waits for so long
# It leaves the build's process group as a daemon does, ignores polite signals, and lives while its connection does.
STUBBORN_CHILD = """import os, signal, socket, sys
os.setsid()
signal.signal(signal.SIGTERM, signal.SIG_IGN)
socket.create_connection(("127.0.0.1", int(sys.argv[1]))).recv(1)
"""


@pytest.fixture
def server():
    """A server that never answers. A connection to it ends when the process that made it does."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.settimeout(PATIENCE)
        yield listening


def stop_scan_once_connected(server, number, *arguments):
    """Returns what the scan wrote to standard error, after the process that connected has ended."""
    command = [sys.executable, "-m", "cpscan", "scan", *arguments]
    # A shell's background job inherits an ignored SIGINT.
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as scan:
        connection, _ = server.accept()
        with connection:
            scan.send_signal(number)
            assert scan.wait(PATIENCE) == 128 + number
            connection.settimeout(10)
            while connection.recv(4096):
                pass
        return scan.stderr.read()


@pytest.mark.skipif(sys.platform != "linux", reason="a daemon is found through /proc")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(("build_file", "wrapper"), WRAPPERS)
def test_stopped_scan_ends_the_children_of_the_build(build_file, wrapper, number, server):
    write(build_file, pom("demo:shop"))
    write("child.py", STUBBORN_CHILD)
    write(wrapper, f"'{sys.executable}' child.py {server.getsockname()[1]} &\nwait\n")
    assert "Traceback" not in stop_scan_once_connected(server, number)


def test_stopped_scan_ends_real_maven_in_a_download(server, work):
    program("mvn")
    url = f"http://127.0.0.1:{server.getsockname()[1]}"
    mirror = f"<mirror><id>slow</id><mirrorOf>*</mirrorOf><url>{url}</url></mirror>"
    write("settings.xml", f"<settings><mirrors>{mirror}</mirrors></settings>")
    write("pom.xml", pom("demo:shop", dependencies("g:a:1")))
    os.mkdir("repository")
    options = ["--maven-repo", "repository", "--", "-s", "settings.xml", "-gs", "settings.xml"]
    assert "Traceback" not in stop_scan_once_connected(server, signal.SIGTERM, *options)


@pytest.mark.skipif(sys.platform != "linux", reason="a daemon is found through /proc")
def test_stopped_scan_ends_the_real_gradle_daemon_that_it_started(server, work, monkeypatch):
    program("gradle")
    monkeypatch.setenv("GRADLE_USER_HOME", str(work.parent / "gradle"))
    write("gradle.properties", f"org.gradle.jvmargs={QUICK_JVM}")
    write("settings.gradle", f"new Socket('127.0.0.1', {server.getsockname()[1]}).inputStream.read()")
    assert "Traceback" not in stop_scan_once_connected(server, signal.SIGINT)


@pytest.mark.parametrize(("build_file", "wrapper"), WRAPPERS)
def test_failed_build_repeats_no_secret(build_file, wrapper):
    write(build_file, pom("demo:shop"))
    write(wrapper, 'echo "cannot log in with made-up-one at https://me:made-up-two@repo.example/a"; exit 1')
    result = cpscan("scan", "--", "-Drepo.password=made-up-one", "-Pinnocent=made-up-three", "--offline")
    assert result.returncode == 2
    assert "cannot log in with *** at https://***@repo.example/a" in result.stderr
    assert "-Pinnocent=*** --offline" in result.stderr
    assert "made-up" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("Could not transfer g:a:pom:1 from/to x (https://me:made-up@repo.example/m2): 401", "repo.example/m2"),
        (
            "Non-parseable settings /s.xml: bad (position: TEXT seen ...made-up&... @2:9)  @ /s.xml, line 2, column 9",
            "/s.xml, line 2, column 9",
        ),
    ],
)
def test_failed_log_of_maven_repeats_no_secret(line, shown):
    result = cpscan("scan", "-", stdin=f"[INFO] Scanning for projects...\n[ERROR] {line}\n")
    assert result.returncode == 2
    assert shown in result.stderr and "made-up" not in result.stderr


def test_maven_starts_without_the_optimising_compiler_unless_the_user_says_otherwise(monkeypatch, work):
    monkeypatch.setenv("MAVEN_OPTS", "-XX:TieredStopAtLevel=4")
    write("pom.xml", pom("demo:shop"))
    write("mvnw", 'echo "$MAVEN_OPTS" > options')
    cpscan("scan")
    assert (work / "options").read_text().split() == ["-XX:TieredStopAtLevel=1", "-XX:TieredStopAtLevel=4"]
