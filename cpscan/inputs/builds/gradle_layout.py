"""Where a Gradle build keeps its projects and their output, by convention."""

import os
import re
from collections.abc import Sequence
from typing import Literal

from cpscan.inputs import paths
from cpscan.inputs.text import read_text

_SETTINGS = ("settings.gradle.kts", "settings.gradle")
_LANGUAGES = ("java", "kotlin", "groovy", "scala")
_OTHER_JARS = re.compile(r"-(?:sources|javadoc|tests?|test-fixtures|all)\.jar$")


class Layout:
    def __init__(self, folders: Sequence[str], title: str) -> None:
        """The build is in or above one of `folders`, unless the one there has another name than `title`."""
        self._roots: dict[str, str] = {}
        for folder in folders:
            file = paths.upwards(folder, *_SETTINGS)
            root, settings = root_of(folder), read_text(file) if file else ""
            named = re.search(r"""rootProject\.name\s*=\s*["']([^"'$]+)["']""", settings)
            if not (title and named and named[1] != title):
                self._roots[root] = settings

    def folder(self, project: str) -> str | None:
        for root, settings in self._roots.items():
            moved = rf"""project\(\s*["']{re.escape(project)}["']\s*\)\.projectDir\s*=.*?["'](?:\$\w+/)?([^"']+)["']"""
            relative = found[1] if (found := re.search(moved, settings)) else project.strip(":").replace(":", "/")
            folder = os.path.normpath(os.path.join(root, relative))
            if build_file(folder) or any(os.path.isdir(os.path.join(folder, name)) for name in ("build", "src")):
                return folder
        return None


def root_of(folder: str) -> str:
    settings = paths.upwards(folder, *_SETTINGS)
    return os.path.dirname(settings) if settings else folder


def build_file(folder: str | None) -> str | None:
    names = ("build.gradle.kts", "build.gradle", f"{os.path.basename(folder or '')}.gradle") if folder else ()
    return next((file for name in names if os.path.isfile(file := f"{folder}/{name}")), None)


def language_of(file: str | None) -> Literal["groovy", "kotlin"]:
    return "kotlin" if file and file.endswith(".kts") else "groovy"


def output_folders(build: str, source_set: str = "main") -> list[str]:
    """`build` is a project's build folder."""
    return [*(f"{build}/classes/{language}/{source_set}" for language in _LANGUAGES), f"{build}/resources/{source_set}"]


def jar_of(build: str) -> str | None:
    """The newest library jar; beside a Spring Boot jar, that is the plain one."""
    jars = [x.path for x in paths.jars_in(f"{build}/libs") if os.path.isfile(x.path) and not _OTHER_JARS.search(x.path)]
    return max(jars, key=lambda jar: (jar.endswith("-plain.jar"), os.path.getmtime(jar)), default=None)
