"""A folder that is no project and no deployed application: classes, jars, or a distribution."""

import os

from cpscan.inputs import left_out, paths
from cpscan.inputs.context import Context
from cpscan.inputs.deployed import distribution, unsupported
from cpscan.inputs.deployed.application import read_application
from cpscan.inputs.deployed.package import Exploded, open_package
from cpscan.inputs.launches import flat, with_gaps
from cpscan.model.errors import InputError
from cpscan.model.launch import Launch, PathElement


def read_plain_folder(folder: str, context: Context, *, sole: bool) -> list[Launch]:
    unsupported.refuse_image(folder)
    files = _files_under(folder)
    launches = _read(folder, context)
    if gaps := unsupported.in_folder(folder, files):
        return [with_gaps(launch, *gaps) for launch in launches or [flat([])]]
    if launches:
        gaps = left_out.in_folder(folder, files, launches, context)
        return [with_gaps(launch, *gaps) for launch in launches]
    deeper = next((name for name in files if name.lower().endswith((".jar", ".war", ".ear"))), None)
    if deeper or sole:
        hint = f"; name what you mean, such as {os.path.join(folder, deeper)} or its folder" if deeper else ""
        raise InputError(f"{folder} is not a project, and holds no classes and no jars of its own{hint}")
    return [flat([PathElement(folder, own=True)])]


def _files_under(folder: str) -> list[str]:
    """Relative names. A subfolder that cannot be listed matters only in a class folder, where it is a finding."""
    files: list[str] = []
    for place, _, names in os.walk(folder):
        prefix = f"{place[len(folder) :]}/".replace(os.sep, "/").lstrip("/")
        files += [prefix + name for name in names]
    return sorted(files)


def _read(folder: str, context: Context) -> list[Launch]:
    jars = paths.jars_in(folder, f"{os.path.basename(folder)}/*")
    library = distribution.library_of(folder)
    classes = [PathElement(folder, own=True)] if _is_class_folder(folder, deep=not (jars or library)) else []
    if library and not classes and (not jars or os.path.isdir(os.path.join(folder, "bin"))):
        boot = _lone_boot_jar(paths.jars_in(library), context)
        return boot or distribution.read_distribution(folder, library, context)
    if not classes and (boot := _lone_boot_jar(jars, context)):
        return boot
    if jars or classes:
        return [flat([*classes, *jars, *(paths.jars_in(library) if library and jars else [])])]
    return []


def _is_class_folder(folder: str, *, deep: bool) -> bool:
    """With `deep`, any class will do. Beside jars one must lie where its name says, as those in target/ do not."""
    for place, _, names in os.walk(folder):
        for name in [name for name in names if name.endswith(".class")][:1]:
            member = os.path.relpath(os.path.join(place, name), folder).replace(os.sep, "/")
            spelled = os.fsencode(member.removesuffix(".class"))
            if deep or len(spelled).to_bytes(2) + spelled in (Exploded(folder).read(member) or b""):
                return True
    return False


def _lone_boot_jar(jars: list[PathElement], context: Context) -> list[Launch]:
    """The folder that a Boot build leaves. As a plain entry, its jar would show only the launcher."""
    others = [jar.path for jar in jars if not jar.path.endswith(left_out.BY_PRODUCTS)]
    if len(others) != 1 or "start-class" not in context.manifest(others[0]):
        return []
    application = read_application(open_package(others[0], context), context)
    return [application] if application else []
