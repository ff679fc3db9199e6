"""Where a Gradle build keeps its projects and their output, by convention."""

import glob
import os
import re
from collections.abc import Sequence
from typing import Literal

from cpscan.inputs import paths
from cpscan.inputs.builds import generators
from cpscan.inputs.text import read_text

_SETTINGS = ("settings.gradle.kts", "settings.gradle")
_ROOT_NAME = re.compile(r"""(?m)^(?:[^/\n]*[\s;])?rootProject\.name\s*=\s*["']([^"'$]+)["']""")
_PLUGIN_LINE = re.compile(r"(?m)^\s*+(?:id|alias|apply|plugins|antlr)\b.*")
_LANGUAGES = ("java", "kotlin", "groovy", "scala")
_OTHER_JARS = re.compile(r"-(?:sources|javadoc|tests?|test-fixtures|all|metadata(?:-\d[^/]*)?)\.jar$")


class Layout:
    def __init__(self, folders: Sequence[str], title: str) -> None:
        """The build is in or above one of `folders`, unless the one there has another name than `title`."""
        self._roots: dict[str, str] = {}
        for folder in folders:
            file = paths.upwards(folder, *_SETTINGS)
            root, settings = root_of(folder), read_text(file) if file else ""
            if not title or stated_title(root) in (None, title):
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


def stated_title(root: str) -> str | None:
    """The name that the settings give the root project. Without one, Gradle names it after its folder."""
    file = paths.upwards(root, *_SETTINGS)
    named = _ROOT_NAME.search(read_text(file)) if file else None
    return named[1] if named else None


def build_file(folder: str | None) -> str | None:
    names = ("build.gradle.kts", "build.gradle", f"{os.path.basename(folder or '')}.gradle") if folder else ()
    return next((file for name in names if os.path.isfile(file := f"{folder}/{name}")), None)


def language_of(file: str | None) -> Literal["groovy", "kotlin"]:
    return "kotlin" if file and file.endswith(".kts") else "groovy"


def source_folders(project: str, source_set: str = "main", target: str | None = None) -> list[str]:
    """`project` is its folder, and `target` its JVM target if it uses Kotlin Multiplatform."""
    names = [f"{owner}{source_set.title()}" for owner in ("common", target)] if target else [source_set]
    return [f"{project}/src/{name}/{language}" for name in names for language in _LANGUAGES]


def awaits_generator(project: str, source_set: str) -> bool:
    file = build_file(project)
    if not file or not generators.has_yet_to_run(f"{project}/src/{source_set}", [f"{project}/build"]):
        return False
    return generators.names_a_generator(" ".join(_PLUGIN_LINE.findall(read_text(file))))


def output_folders(project: str, source_set: str = "main", target: str | None = None) -> list[str]:
    build = f"{project}/build"
    if target:
        return [
            f"{build}/classes/kotlin/{target}/{source_set}",
            f"{build}/classes/java/{target}{source_set.title()}",
            f"{build}/processedResources/{target}/{source_set}",
        ]
    return [*(f"{build}/classes/{language}/{source_set}" for language in _LANGUAGES), f"{build}/resources/{source_set}"]


def built_jvm_target(project: str) -> str | None:
    """Of Kotlin Multiplatform's targets, only one for the JVM has class files."""
    classes = glob.iglob("*/main/**/*.class", root_dir=f"{project}/build/classes/kotlin", recursive=True)
    targets = (file.partition(os.sep)[0] for file in classes)
    return None if os.path.isdir(f"{project}/src/main") else next(targets, None)


def other_source_sets(project: str) -> list[str]:
    """The names of the source sets beside main and the tests."""
    names = paths.listing(f"{project}/src") if os.path.isdir(f"{project}/src") else []
    return [name for name in names if not re.search("(?i:main|test)$", name)]


def jar_of(project: str) -> str | None:
    """The newest library jar; beside a Spring Boot jar, that is the plain one."""
    features = tuple(f"-{re.sub('(?=[A-Z])', '-', name).lower()}.jar" for name in other_source_sets(project))
    found = (x.path for x in paths.jars_in(f"{project}/build/libs") if os.path.isfile(x.path))
    jars = [jar for jar in found if not _OTHER_JARS.search(jar) and not jar.endswith(features)]
    return max(jars, key=lambda jar: (jar.endswith("-plain.jar"), os.path.getmtime(jar)), default=None)
