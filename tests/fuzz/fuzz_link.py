"""Link mutated classes, run every method in the evaluator, and run every check. From the repository's root:

    python -m tests.fuzz.fuzz_link CPU_SECONDS FIRST_SEED JAR ...

It prints each fault once, with its seed. A scan that needs over 2 GB is a fault; one that hangs ends the run.
"""

import faulthandler
import itertools
import random
import resource
import signal
import sys
import tempfile
import time
import traceback
import zipfile
from pathlib import Path

from cpscan.api.session import Session
from cpscan.checks.registry import run_checks
from cpscan.core.classfile import ClassFile
from cpscan.gate.policy import Policy
from cpscan.model.request import Request
from cpscan.model.verdict import Settings
from tests.formats.specimens import mutated, newest_jdk
from tests.inputs.making import jar

_MOST_CLASSES = 60
_HANG_SECONDS = 20


def with_mutated_code(data, chance):
    """Most bytes of a class are text, so mutations at large seldom meet an instruction or a handler."""
    file = ClassFile(data)
    for method in chance.choices(file.methods, k=3) if file.methods else ():
        if code := file.code(method.number):
            end = code.attributes_offset + chance.choice((0, 0, 0, 40))  # the stack map may follow
            at = chance.randrange(file.data.index(method.attributes["Code"]), min(end, len(data)))
            value = chance.choice((chance.randrange(202), chance.choice(code.bytecode), (data[at] + 1) % 256))
            data = data[:at] + bytes([value]) + data[at + 1 :]
    return data


def link_mutants(members, folder, seed, session):
    """Every class is an entry point, as in a WAR; every other round has the sound classes behind them."""
    chance = random.Random(seed)
    first = chance.randrange(max(1, len(members) - _MOST_CLASSES))
    sound = dict(list(members.items())[first : first + _MOST_CLASSES])
    changes = (mutated, with_mutated_code, with_mutated_code, lambda data, _: data)
    war = {f"WEB-INF/classes/{name}": chance.choice(changes)(data, chance) for name, data in sound.items()}
    if seed % 2:
        war["WEB-INF/lib/sound.jar"] = Path(jar(folder / "sound.jar", sound)).read_bytes()
    path = jar(folder / f"{seed}.war", war)
    session = session.beside(Request(inputs=(str(path),), java_home=str(newest_jdk()), cache=False))
    policy = Policy(Settings(no_config=True))
    analysis = session.analysis(session.engines[0], policy.knowledge)
    findings = run_checks(analysis, policy.rules)
    linking = analysis.linking
    for place in analysis.engine.places:
        for class_ in filter(linking.hierarchy.loads, linking.table.classes_in(place)):
            for method in filter(linking.summary.sites_of, linking.summary.members_of(class_)):
                analysis.prediction.guards.examine(method)
    return findings


def classes_in(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.endswith(".class")}


def main(seconds, first, *paths):
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    faulthandler.enable()
    faulthandler.register(signal.SIGPROF, chain=True)  # a compiled loop would never get to a handler in Python
    corpus, faults = list(map(classes_in, paths)), set()
    for seed in itertools.takewhile(lambda _: time.process_time() < float(seconds), itertools.count(int(first))):
        if seed == int(first) or seed % 20 == 0:
            session = Session(Request(cache=False))
        signal.setitimer(signal.ITIMER_PROF, _HANG_SECONDS)
        print(seed, end="\r", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            try:
                link_mutants(corpus[seed // 2 % len(corpus)], Path(folder), seed, session)
            except Exception as error:
                places = tuple((x.filename, x.lineno) for x in traceback.extract_tb(error.__traceback__)[-4:])
                if places not in faults:
                    faults.add(places)
                    print(f"seed {seed}:", *traceback.format_exception(error, limit=-6), flush=True)
    print(f"{seed + 1 - int(first)} scans, {len(faults)} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
