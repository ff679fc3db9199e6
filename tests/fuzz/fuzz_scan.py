"""Scan copies of a jar in which some classes are mutated, and keep one jar for each fault. From the repository's root:

python -m tests.fuzz.fuzz_scan JAR FOLDER SECONDS [FIRST_SEED]
"""

import itertools
import random
import sys
import time
import traceback
import zipfile
from pathlib import Path

import cpscan
from tests.formats.specimens import mutated
from tests.inputs.making import jar, write


def scan_mutants(members, original, folder, seed):
    """Every class is an entry point, as in a WAR; every other round has the sound jar behind it."""
    chance = random.Random(seed)
    changed = {name: mutated(data, chance) if chance.random() < 0.3 else data for name, data in members.items()}
    war = {f"WEB-INF/classes/{name}": data for name, data in changed.items()}
    war |= {"WEB-INF/lib/sound.jar": original} if seed % 2 else {}
    request = cpscan.Request(inputs=(str(jar(folder / "app.war", war)),), cache=False)
    report = cpscan.scan(request, cpscan.Settings(no_config=True))
    cpscan.render(report, "html")


def main(source, folder, seconds, first="0"):
    with zipfile.ZipFile(source) as archive:
        members = {name: archive.read(name) for name in archive.namelist() if name.endswith(".class")}
    folder, end, faults = Path(folder), time.monotonic() + float(seconds), set()
    for seed in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(int(first))):
        try:
            scan_mutants(members, Path(source).read_bytes(), folder, seed)
        except Exception as error:
            last = [frame for frame in traceback.extract_tb(error.__traceback__) if "binary" not in frame.filename][-1]
            if (last.filename, last.lineno) not in faults:
                faults.add((last.filename, last.lineno))
                print(write(folder / f"fault-{seed}.war", (folder / "app.war").read_bytes()))
                traceback.print_exception(error, limit=-6)
    print(f"{seed + 1 - int(first)} scans of {len(members)} classes, {len(faults)} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
