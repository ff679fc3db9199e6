"""The file and line that a CI service shows a finding at."""

import os
from pathlib import Path

from cpscan.model.launch import NESTED, Location
from cpscan.output.overview import Item, Overview

NO_FILE = "cpscan.toml"  # CI services need a path even for what concerns no file


def repository_path(path: str) -> str:
    """Relative to the repository's root. A file outside it keeps only its name, which is the same on every machine."""
    file = Path(path)
    here = Path.cwd()
    named = (Path(folder).resolve() for name in ("GITHUB_WORKSPACE", "CI_PROJECT_DIR") if (folder := os.getenv(name)))
    checkouts = (folder for folder in (here, *here.parents) if os.path.exists(folder / ".git"))
    root = next((root for root in (*named, *checkouts, here) if root in file.parents), None)
    return file.relative_to(root).as_posix() if root else file.name


def place(item: Item, overview: Overview) -> Location:
    """The build file's line that brought a jar in; failing that, the jar itself."""
    if location := item.finding.location:
        return Location(repository_path(location.path), max(1, location.line))
    # The first by name, not the winner: the place must not move with the order of a listing.
    jars = sorted(repository_path(path.partition(NESTED)[0]) for path in overview.jars(item.finding))
    return Location(next(filter(None, jars), NO_FILE), 1)
