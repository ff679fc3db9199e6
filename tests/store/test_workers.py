"""Any number of workers gives one report, and none outlives the scan."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from cpscan.model.errors import CpscanError, InputError
from cpscan.store import workers
from tests.formats.specimens import class_file
from tests.inputs.making import write, zipped
from tests.robustness.scanning import SCAN, command, conflict
from tests.support.published import artifact
from tests.support.tools import program

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs forked workers")
GUAVAS = [f"com.google.guava:guava:{version}" for version in ("19.0", "33.0.0-jre")]


@pytest.fixture(autouse=True)
def two_workers(monkeypatch):
    monkeypatch.setenv("CPSCAN_JOBS", "2")


@pytest.mark.parametrize("nested", [False, True], ids=["jars", "a WAR"])
def test_cold_warm_serial_forked_and_spawned_runs_agree(cli, capfd, monkeypatch, nested):
    program("mvn")
    inputs = [artifact(coordinate) for coordinate in GUAVAS]
    if nested:
        inputs, jars = [write("app.war")], inputs
        with zipfile.ZipFile("app.war", "w") as war:
            war.writestr("WEB-INF/classes/app/A.class", class_file("app/A", "com/google/common/collect/ForwardingList"))
            for path, method in zip(jars, (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)):
                war.write(path, f"WEB-INF/lib/{path.name}", method)
    capfd.readouterr()  # what Maven said
    pools, context = [], multiprocessing.get_context

    def scan(jobs, method, *options):
        monkeypatch.setenv("CPSCAN_JOBS", str(jobs))
        monkeypatch.setattr(multiprocessing, "get_context", lambda _: pools.append(method) or context(method))
        return cli("scan", *inputs, "--main", "com.google.common.cache.CacheBuilder", "--format", "json", *options)

    expected = scan(1, "none", "--no-cache")
    assert (expected.status, expected.err, pools) == (1, "", [])
    assert scan(3, workers.start_method()) == expected
    assert pools
    pools.clear()
    assert scan(2, "warm") == expected
    assert pools == []
    shutil.rmtree(".cache")
    assert scan(2, "spawn") == expected
    assert "spawn" in pools
    assert multiprocessing.active_children() == []


def test_many_applications_give_one_report_on_any_number_of_cores(cli, monkeypatch):
    members = {f"WEB-INF/lib/{path.name}": path.read_bytes() for path in conflict()}
    own = [{"WEB-INF/classes/A.class": class_file("A", f"gone/Top{n}")} for n in range(8)]
    wars = [write(f"app{n}.war", zipped(members | classes)) for n, classes in enumerate(own)]
    shared_out = cli(*SCAN, *wars)
    monkeypatch.setenv("CPSCAN_JOBS", "1")
    assert cli(*SCAN, *wars, "--no-cache") == shared_out
    assert all(f"gone/Top{n}" in shared_out.out for n in range(8))


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu.max": "5000 100000"}, 1),
        ({"ci.slice/cpu.max": "200000 100000", "ci.slice/job/cpu.max": "400000 100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "200000", "cpu/cpu.cfs_period_us": "100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
    ],
)
def test_the_count_respects_a_cgroup(monkeypatch, files, cores):
    monkeypatch.setenv("CPSCAN_JOBS", "")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    for name, text in files.items():
        write(f"cgroup/{name}", text + "\n")
    assert workers.usable_cores(Path("cgroup"), write("membership", "0::/ci.slice/job\n")) == cores


@on_linux
def test_an_error_in_a_worker_keeps_its_type_and_words():
    def refuse(_, job):
        raise InputError(f"{job} changed")

    with pytest.raises(InputError, match=r"^a\.jar changed"):
        list(workers.run_jobs(refuse, None, ["a.jar", "b.jar"]))


@on_linux
def test_a_worker_that_dies_halfway_through_an_answer_is_noticed():
    def work(*_):
        from multiprocessing.connection import Connection

        Connection._send = lambda pipe, data: (os.write(pipe.fileno(), data[:10]), os._exit(1))

    with pytest.raises(CpscanError, match="worker process died"):
        list(workers.run_jobs(work, None, range(5)))


@on_linux
def test_where_no_process_may_start_the_work_is_still_done(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert list(workers.run_jobs(pow, 2, range(4))) == [1, 2, 4, 8]


BUSY_WORKERS = """import os, signal, time
from cpscan.store import summaries
signal.signal(signal.SIGINT, signal.default_int_handler)
summaries._JOB_BYTES = 1
summaries._summarise_job = lambda *_: (os.write(1, b"%d\\n" % os.getpid()), time.sleep(600))"""


@on_linux
@pytest.mark.parametrize(
    ("victim", "number", "status"),
    [
        ("group", signal.SIGINT, 130),
        ("parent", signal.SIGINT, 130),
        ("parent", signal.SIGTERM, 143),
        ("parent", signal.SIGKILL, -9),
        ("first worker", signal.SIGKILL, 2),
        ("last worker", signal.SIGKILL, 2),
    ],
)
def test_no_worker_is_left(victim, number, status):
    line = command(BUSY_WORKERS, *SCAN, *conflict(), write("3.jar", zipped({"A.class": class_file("A")})))
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as child:
        first, last = sorted(int(child.stdout.readline()) for _ in range(2))
        os.kill({"group": -child.pid, "parent": child.pid, "first worker": first, "last worker": last}[victim], number)
        try:
            out, err = child.communicate(timeout=20)  # it returns once every worker has let go of the pipes
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            raise
    assert (child.returncode, out) == (status, b"")
    assert b"a worker process died" in err if status == 2 else not err.strip()
