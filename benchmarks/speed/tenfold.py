"""Ten times the classes: nine copies of a folder of jars, each with its packages renamed, to go beside it.

A copy changes the first letter of each package's name wherever that name occurs. Every length stays the same, so the
class files stay valid, and each copy links as the original does. The few packages whose names also occur inside the
JDK's are not copied.
"""

import contextlib
import functools
import re
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.fetch import call, jars_in, once
from benchmarks.jdks import java_home

LETTERS = "ABCDEFGHI"
SERVICES = "META-INF/services/"


def _roots(jars: list[Path]) -> re.Pattern[bytes]:
    """Each package's shortest prefix that no name in the JDK contains, and that bytecode is unlikely to."""
    listing = call([java_home() / "bin/jimage", "list", java_home() / "lib/modules"], java_home())
    jdk = " ".join({name.rpartition("/")[0] + "/" for name in listing.split()})
    packages: set[str] = set()
    for jar in jars:
        with zipfile.ZipFile(jar) as archive:
            packages |= {name.rpartition("/")[0] + "/" for name in archive.namelist() if name.endswith(".class")}
    roots = set()
    for package in packages:
        prefixes = (package[: slash.end()] for slash in re.finditer("/", package))
        if not package.startswith("META-INF/"):
            roots.add(next((prefix for prefix in prefixes if len(prefix) > 5 and prefix not in jdk), ""))
    return re.compile("|".join(re.escape(root).replace("/", "[./]") for root in sorted(roots) if root).encode())


def _renamed(data: bytes, roots: re.Pattern[bytes]) -> list[bytes]:
    places = [match.start() for match in roots.finditer(data)]
    pieces = [data[before + 1 : place] for before, place in zip([-1, *places], [*places, len(data)])]
    return [letter.encode().join(pieces) for letter in LETTERS]


def _copy(folder: Path, roots: re.Pattern[bytes], jar: Path) -> None:
    with contextlib.ExitStack() as stack:
        source = stack.enter_context(zipfile.ZipFile(jar))
        targets = [
            stack.enter_context(zipfile.ZipFile(folder / f"{letter}-{jar.name}", "w", zipfile.ZIP_DEFLATED, True, 1))
            for letter in LETTERS
        ]
        for name in dict.fromkeys(source.namelist()):
            stem = name.removesuffix(".class")
            has_names = name != stem or name.startswith(SERVICES)
            # Whatever else keeps its name would be a duplicate, and native libraries are only bulk.
            if (has_names and roots.search(stem.encode())) or name == "META-INF/MANIFEST.MF":
                for target, new, data in zip(
                    targets, _renamed(stem.encode(), roots), _renamed(source.read(name), roots)
                ):
                    target.writestr(new.decode() + name[len(stem) :], data)


def nine_copies(original: Path) -> Path:
    def fill(folder: Path) -> None:
        jars = jars_in(original)
        with ProcessPoolExecutor() as pool:
            list(pool.map(functools.partial(_copy, folder, _roots(jars)), jars))

    return once(f"generated/nine-copies-of-{original.name}", fill)


def names_in_copies(name: str) -> list[str]:
    return [letter + name[1:] for letter in LETTERS]
