"""A classpath in a file: on one line, or one entry a line."""

import os
import re

from cpscan.inputs import paths
from cpscan.inputs.builds.maven_repository import local_repository, relocate
from cpscan.inputs.launches import flat
from cpscan.model.errors import InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import Launch, PathElement
from cpscan.model.request import Request
from cpscan.model.secrets import redact

_LABEL = re.compile(r"(?i)^(?:export |set |\$env:)?(?:java\.)?class[ .]?path ?[=:] *")
_PATH_LIKE = re.compile(r"(?i)^(?:\.{0,2}/|[a-z]:[\\/])|^[\w*.][^\s]*$|\.(?:jar|zip)(?:[:;]|$)")
# What coursier, Leiningen and Clojure's tools say as they download.
_PROGRESS = re.compile(r"https?://|Download(?:ing|ed):? |Retrieving .* from |Cloning: |Checking out: |[\d.]+% \[")
_CLOJURE = re.compile(r"/clojure-\d[^/]*\.jar$")
_BINARY = re.compile(r"[\x01-\x06]")
_REPOSITORY = re.compile(r".*[\\/]\.m2[\\/]repository[\\/]")
_NO_ENTRY = re.compile(r"(?i).*\.pom|.*[\\/]([^\\/]+)[\\/]([^\\/]+)[\\/]\1-\2[^\\/]*\.war")


def is_library(path: str) -> bool:
    """Maven's build-classpath also lists the POMs and WARs that a project depends on."""
    return not _NO_ENTRY.fullmatch(path)


def is_binary(text: str) -> bool:
    return bool(_BINARY.search(text))


def _on_this_machine(path: str, request: Request) -> str:
    """A list that Maven wrote on another machine names that machine's repository."""
    theirs = _REPOSITORY.match(path)
    if not theirs or os.path.isdir(theirs[0]):
        return path
    return relocate(path, local_repository(request, os.getcwd())) or path


def _without_unused_folders(path: list[PathElement]) -> list[PathElement]:
    """Clojure's tools list `resources`, `test` and their like whether or not the project has them."""
    is_clojure = any(_CLOJURE.search(element.path) for element in path)
    if not is_clojure or not any(element.own for element in path):
        return path
    return [x for x in path if os.path.exists(x.path) or x.path.lower().endswith((".jar", ".zip", "*"))]


def read_classpath(text: str, name: str, folder: str, request: Request) -> Launch:
    """Relative paths count from the working directory or, if none is there, from `folder`."""
    parts, passed_over = [], []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        line = _LABEL.sub("", line)
        if not line or line.startswith(("#", "//")) or _PROGRESS.match(line):
            continue
        line = line[1:-1] if re.fullmatch(r"""(["'])[^"']*\1""", line) else line
        if os.path.lexists(line):
            parts.append(line)
        elif _PATH_LIKE.search(line) and not re.fullmatch(r"[\w ]+:", line) and redact(line) == line:
            parts += filter(None, (part.strip() for part in paths.split_path(line)))
        else:
            passed_over.append(number)

    def exist_in(place: str) -> bool:
        relative = (part.removesuffix("*") or "." for part in parts if not os.path.isabs(part))
        return any(os.path.lexists(os.path.join(place, part)) for part in relative)

    parts = [_on_this_machine(part, request) for part in parts if is_library(part)]
    path = paths.elements(parts, folder if exist_in(folder) and not exist_in(".") else ".")
    if is_binary(text) or not any(os.path.exists(x.path) or x.path.lower().endswith(".jar") for x in path):
        raise InputError(f"{name} is not an archive, a classpath, a launch line or a Maven or Gradle dependency report")
    path = _without_unused_folders(path)
    shown = ", ".join(map(str, passed_over[:5])) + (" and more" if passed_over[5:] else "")
    return flat(
        path, gaps=(Gap("incomplete-report", f"{name}: no path was found on line {shown}"),) if passed_over else ()
    )
