"""The code in a folder or an archive that its reader put on no path."""

import os
import re
from collections.abc import Sequence

from cpscan.formats.archive import Archive
from cpscan.inputs.context import Context
from cpscan.inputs.deployed.package import Exploded
from cpscan.model.gap import Gap
from cpscan.model.launch import NESTED, Launch
from cpscan.model.phrases import some

# What a build leaves beside the jar that it ships.
BY_PRODUCTS = ("-plain.jar", "-sources.jar", "-javadoc.jar")
_EXPLODED_APPLICATION = re.compile(r"(.+?)/(?:WEB-INF/(?:classes|lib)|BOOT-INF)/")


def in_folder(folder: str, files: Sequence[str], launches: Sequence[Launch], context: Context) -> list[Gap]:
    """The applications and the other code among the files of a folder that was read as these launches."""
    package = Exploded(folder)
    read = {element.path for launch in launches for loader in launch.loaders for element in loader.path}
    # In a class folder, an archive inside a package is a resource.
    archives = [name for name in files if folder not in read or "/" not in name]
    if applications := [*_packed_applications(package, archives, launches, context), *_exploded_applications(files)]:
        message = (
            f"{folder} holds {some(applications)}, with classes and jars inside that a scan of the folder passes over; "
            f"name what you mean, such as {os.path.join(folder, applications[0])}"
        )
        return [Gap("archive-passed-over", message, tuple(map(package.entry, applications)))]
    read |= {jar for launch in launches for jar, _ in launch.misplaced}  # these are findings
    unread = [package.entry(name) for name in files if _is_jar(name) and not name.endswith(BY_PRODUCTS)]
    if folder not in read:
        class_folders = (name.partition("/")[0] for name in files if name.endswith(".class"))
        unread += map(package.entry, dict.fromkeys(class_folders))
    unread = [path for path in unread if path not in read]
    message = f"under {folder}, but on no path that was scanned; name what belongs on the classpath as a further input"
    return [Gap("unread-files", message, tuple(unread))] if unread else []


def _packed_applications(
    package: Exploded, files: Sequence[str], launches: Sequence[Launch], context: Context
) -> list[str]:
    """Each brings loaders of its own, so it cannot be one entry among others."""
    # A Boot jar that was read as an application is the only entry of its first loader.
    started = {x.path for launch in launches if launch.loaders[1:] for x in launch.loaders[0].path}
    archives = [name for name in files if name.lower().endswith((".war", ".ear"))]
    jars = [name for name in files if _is_jar(name) and package.entry(name) not in started]
    boot_jars = [name for name in jars if _is_boot_jar(package.entry(name), context)]
    return [*archives, *boot_jars]


def _exploded_applications(files: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(found[1] for found in map(_EXPLODED_APPLICATION.match, files) if found))


def _is_boot_jar(path: str, context: Context) -> bool:
    """A shaded jar may have a Start-Class too, and keeps its classes at the root."""
    archive = context.archive(path) if "start-class" in context.manifest(path) else None
    return bool(archive and any(name.startswith(("BOOT-INF/", "WEB-INF/")) for name in archive.names))


def in_archive(archive: Archive) -> list[Gap]:
    nested = tuple(f"{archive.path}{NESTED}{name}" for name in archive.names if _is_jar(name))
    message = (
        f"inside {os.path.basename(archive.path)}, where the JVM does not look; "
        "if its own code loads them, unpack it and describe that loader with --loaders"
    )
    return [Gap("unread-files", message, nested)] if nested else []


def _is_jar(name: str) -> bool:
    return name.lower().endswith(".jar")
