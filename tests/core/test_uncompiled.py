"""Compiled numbers wrap around and Python's do not. Both must give the same summary, since they share one cache."""

import pickle
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cpscan
from cpscan.core import hashing
from tests.core.summaries import summarised
from tests.formats.specimens import jdk_classes, mutated

SCRIPT = """
import pickle, sys
from cpscan.core import hashing, summariser
assert hashing.__file__.endswith(".py")
texts, classes = pickle.load(sys.stdin.buffer)
made = summariser.Summariser(True)
for name, data in classes.items():
    made.add(name, data)
pickle.dump(([hashing.signature_of(x, x[::-1]) for x in texts], made.summary.pack()), sys.stdout.buffer)
"""


@pytest.mark.skipif(hashing.__file__.endswith(".py"), reason="there is no compiled form to compare with")
def test_the_source_gives_what_the_compiled_modules_give(tmp_path):
    chance = random.Random(0)
    texts = [chance.randbytes(length).decode("latin-1") for length in range(100)]
    small = {name: data for name, data in jdk_classes(150).items() if len(data) < 8000}
    classes = {name: mutated(data, chance) if chance.random() < 0.5 else data for name, data in small.items()}
    shutil.copytree(Path(cpscan.__file__).parent, tmp_path / "cpscan", ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    asked = pickle.dumps((texts, classes))
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, input=asked, stdout=subprocess.PIPE, check=True)
    assert pickle.loads(done.stdout) == ([hashing.signature_of(x, x[::-1]) for x in texts], summarised(classes).pack())
