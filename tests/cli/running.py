"""Running cpscan as a user does, and the examples of the manual."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
CPSCAN = [sys.executable, "-m", "cpscan"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)

    def findings(self):
        return [finding for classpath in self.json()["classpaths"] for finding in classpath["findings"]]


def process(*command, stdout=subprocess.PIPE, stdin=b"", **environment):
    """With this environment's `cpscan` first on the path."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path} | environment
    done = subprocess.run(command, input=stdin, stdout=stdout, stderr=subprocess.PIPE, env=env, timeout=600)
    return Outcome(done.returncode, *((text or b"").decode(errors="replace") for text in (done.stdout, done.stderr)))


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"))
