"""What sbt prints for `export`, `show` or `print` of a classpath."""

import os
import re
from collections.abc import Iterable

from msgspec.structs import replace

from cpscan.inputs import paths
from cpscan.inputs.launches import UNNAMED, choose, flat
from cpscan.model.errors import InputError
from cpscan.model.launch import Launch, PathElement
from cpscan.model.request import Request
from cpscan.model.secrets import redact

_LEVEL = re.compile(r"\[(?:info|warn|success|debug)\]")
# With several projects, each value has its key above it. The root project's key has no project in it.
_KEY = re.compile(r"(?:([\w.-]+) / )?\w+ / \w*Classpath\w*")
_ATTRIBUTED = re.compile(r"Attributed\((.+?)\)(?=, Attributed\(|\)?$)")
_EXPORTED = re.compile(r"/|[A-Za-z]:[\\/]|\$\{")
_SIGNS = re.compile(rf"(?m)^\[info\] welcome to sbt|^(?:\[info\])?[ \t]*(?:\* |\w+\()Attributed\(|^{_KEY.pattern}$")
_ROOT = "root"


def is_sbt(text: str) -> bool:
    return bool(_SIGNS.search(text))


def read_sbt(text: str, request: Request) -> list[Launch]:
    """One launch for each project."""
    if errors := re.findall(r"(?m)^\[error\] +(\S.*)", text):
        raise InputError(f"the sbt build failed, so it gives no classpath. Mend this first: {redact(errors[0])[:600]}")
    classpaths = _classpaths(text)
    if not classpaths:
        raise InputError("this output of sbt holds no classpath; pipe in `sbt 'export Runtime/fullClasspath'`")
    chosen = choose(dict.fromkeys(classpaths, ()), request.project) if len(classpaths) > 1 else classpaths
    return [flat(_elements(classpaths[name]), name=name) for name in chosen]


def _classpaths(text: str) -> dict[str, list[str]]:
    classpaths: dict[str, list[str]] = {}
    project = UNNAMED
    for line in text.split("\n"):
        logged = _LEVEL.match(line)
        value = line[logged.end() if logged else 0 :].strip()
        if key := _KEY.fullmatch(value):
            project = key[1] or _ROOT
        elif listed := _ATTRIBUTED.findall(value):
            classpaths.setdefault(project, []).extend(listed)
        elif not logged and _EXPORTED.match(value):
            classpaths.setdefault(project, []).extend(paths.split_path(value))
    return classpaths


def _elements(parts: Iterable[str]) -> list[PathElement]:
    elements = []
    for part in parts:
        if part.startswith("${"):
            raise InputError(
                f"sbt wrote {part.partition('>')[0]} with a placeholder for its folder, which only sbt knows; "
                "scan the application's packaged jars instead"
            )
        (element,) = paths.elements([part])
        # sbt lists the class folder of a project that has no sources, and does not make it.
        is_empty_output = os.path.basename(part) == "classes" and os.path.isdir(os.path.dirname(element.path))
        elements.append(replace(element, build_output=is_empty_output))
    return elements
