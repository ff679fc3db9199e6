"""The application folder that Jib writes into an image."""

import os
import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from cpscan.formats import files
from cpscan.inputs import paths
from cpscan.inputs.launches import amend, loader_of, run_by
from cpscan.inputs.settings_files import read_settings_text
from cpscan.model.launch import Launch

CLASS_PATH_FILE, _MAIN_CLASS_FILE = "jib-classpath-file", "jib-main-class-file"
_IN_APP_ROOT = re.compile(r"(.*)/(?:resources|classes|(?:classpath|libs)/[^/]+)")
_USUAL_PATH = "/app/resources:/app/classes:/app/libs/*"  # before Jib 3.1, which wrote it to no file
_GRADLE_LANGUAGES = {"java", "kotlin", "groovy", "scala"}


def is_app_root(folder: str) -> bool:
    if files.is_file(os.path.join(folder, CLASS_PATH_FILE)):
        return True
    # Gradle's build folder has `classes` and `libs` too, and in `classes` a folder for each language.
    packages = set(paths.listing(os.path.join(folder, "classes")))
    has_jars = bool(paths.jars_in(os.path.join(folder, "libs")))
    return has_jars and bool(packages) and packages.isdisjoint(_GRADLE_LANGUAGES)


def read_app_root(folder: str) -> Launch:
    named = (_read(folder, CLASS_PATH_FILE) or _USUAL_PATH).split(":")
    path = paths.elements(_from_here(named, folder), folder)
    return with_jib_roles(run_by(_read(folder, _MAIN_CLASS_FILE), path))


def _read(folder: str, name: str) -> str:
    file = paths.real_path(name, folder)
    return read_settings_text(file).strip() if files.exists(file) else ""


def _from_here(named: Sequence[str], folder: str) -> list[str]:
    """The image's paths, relative to the copy of its application folder, wherever that lies and whatever its name."""
    roots = Counter(found[1] for found in map(_IN_APP_ROOT.fullmatch, named) if found)
    app_root = roots.most_common(1)[0][0] if roots else "/app"
    return [os.path.relpath(path, app_root or "/") if path.startswith("/") else path for path in filter(None, named)]


def with_jib_roles(launch: Launch) -> Launch:
    """Jib keeps the project's own jar in `classpath`, and names `resources` even if the project has none."""
    path = []
    for element in loader_of(launch).path:
        folder, name = os.path.split(element.path)
        if os.path.basename(folder) == "classpath" and _has_jib_folders(os.path.dirname(folder)):
            path.append(replace(element, own=True))
        elif name != "resources" or files.exists(element.path) or not _has_jib_folders(folder):
            path.append(element)
    return amend(launch, path=tuple(path))


def _has_jib_folders(folder: str) -> bool:
    return any(files.exists(os.path.join(folder, name)) for name in (CLASS_PATH_FILE, "libs"))
