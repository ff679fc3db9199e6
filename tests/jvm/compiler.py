"""Java sources into class files, by one long-lived compiler. Results are cached by content."""

import atexit
import contextlib
import functools
import hashlib
import os
import re
import subprocess
import tempfile
from pathlib import Path

from tests.support.published import CACHE
from tests.support.tools import JDKS, absent

QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]


def newest_jdk():
    return JDKS[max(JDKS)] if max(JDKS, default=0) >= 17 else absent("Java 17 or later")


@functools.cache
def _compiler():
    command = [newest_jdk() / "bin/java", *QUICK, Path(__file__).with_name("Compiler.java")]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(process.communicate)
    return process


def _javac(*arguments):
    process, messages = _compiler(), []
    print(*arguments, sep="\t", file=process.stdin, flush=True)
    while (line := process.stdout.readline()) and not line.startswith("status "):
        messages.append(line)
    assert line == "status 0\n", "".join(messages)


def _write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def _file_name(source):
    found = re.search(r"\b(?:class|interface|enum|record)\s+(\w+)", source)
    return f"{found[1] if found else 'module-info'}.java"


def compile_java(sources, against=(), release=8):
    """`against` holds jars and compiled classes; for a module, its jars are the module path."""
    jars = [x for x in against if isinstance(x, Path)]
    classes = {member: data for x in against if not isinstance(x, Path) for member, data in x.items()}
    key = (sources, sorted(classes.items()), [jar.name for jar in jars], release, newest_jdk())
    done = CACHE / "classes" / hashlib.sha256(repr(key).encode()).hexdigest()
    if not done.exists():
        done.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=done.parent) as scratch:
            files = [_write(Path(scratch, str(n), _file_name(x)), x.encode()) for n, x in enumerate(sources)]
            for member, data in classes.items():
                _write(Path(scratch, "lib", member), data)
            option = "-p" if jars and any(file.stem == "module-info" for file in files) else "-cp"
            path = os.pathsep.join([f"{scratch}/lib", *map(str, jars)])
            _javac("-nowarn", "-proc:none", "--release", release, option, path, "-d", f"{scratch}/out", *files)
            with contextlib.suppress(OSError):  # another worker was quicker
                Path(scratch, "out").rename(done)
    return {str(file.relative_to(done)): file.read_bytes() for file in sorted(done.rglob("*.class"))}
