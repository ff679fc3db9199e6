"""What the benchmark knows of an application, untouched and with one library swapped."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.fetch import artifact, classpath, digest, once, runtime_jars


@dataclass(frozen=True)
class Swap:
    """Another published release in place of one library, and the crash that follows on a JVM."""

    replaces: str  # a file name
    coordinate: str
    throws: str
    culprit: str

    @property
    def jar(self) -> Path:
        return artifact(self.coordinate)


@dataclass(frozen=True)
class Installation:
    launch: Sequence[str]  # what follows `java`; it runs in a copy of sources/work
    entry_points: Sequence[str]
    jars: Sequence[Path]  # one flat classpath, for tools that know no other input
    scan_input: Sequence[str]


@dataclass(frozen=True)
class Application:
    name: str
    install: Callable[[Swap | None], Installation]
    success: str  # a pattern in the output of a run that did its work
    swap: Swap
    client: Callable[[Path], None] | None = None  # what a server is asked, given the file of its output


def flat(jars: Sequence[Path], swap: Swap | None, main: str, arguments: str, options: str = "") -> Installation:
    """A main class on a plain classpath. The swapped jar takes the place of the old one."""
    if swap:
        place = [jar.name for jar in jars].index(swap.replaces)
        swapped = [*jars[:place], swap.jar, *jars[place + 1 :]]
        # In a folder of their own, or a manifest's Class-Path would still find the old jar.
        name = f"installed/{swap.jar.stem}-{digest(swapped)}"
        folder = once(name, lambda new: [shutil.copy(jar, new) for jar in swapped])
        jars = [folder / jar.name for jar in swapped]
    launch = [*options.split(), "-cp", classpath(jars), main, *arguments.split()]
    return Installation(launch, [main], jars, ["-cp", classpath(jars), "--main", main])


def from_maven(coordinates: str, main: str, arguments: str, options: str = "") -> Callable[[Swap | None], Installation]:
    return lambda swap: flat(runtime_jars(*coordinates.split()), swap, main, arguments, options)


def distribution(home: Path, swap: Swap | None, configure: Callable[[Path], None]) -> Path:
    """A configured copy of an unpacked distribution."""

    def fill(folder: Path) -> None:
        shutil.copytree(home, folder, dirs_exist_ok=True)
        configure(folder)
        if swap:
            [old] = folder.rglob(swap.replaces)
            old.unlink()
            shutil.copy(swap.jar, old.parent)

    return once(f"installed/{home.name}+{swap.jar.stem}" if swap else f"installed/{home.name}", fill)
