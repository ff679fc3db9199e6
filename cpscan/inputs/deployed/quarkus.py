"""Quarkus's fast-jar: a launcher, and under it a loader whose path is in quarkus-application.dat."""

import os
import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from cpscan.formats import files
from cpscan.formats.names import binary_name
from cpscan.inputs import paths
from cpscan.inputs.context import Context
from cpscan.inputs.deployed.package import Exploded
from cpscan.inputs.launches import loader_of
from cpscan.model.artifact_names import without_version
from cpscan.model.errors import InputError
from cpscan.model.launch import Launch, LoaderSpec, PathElement

LAUNCHER = "io.quarkus.bootstrap.runner.QuarkusEntryPoint"
RUN_JAR = "quarkus-run.jar"
INDEX = "quarkus/quarkus-application.dat"
_LOADER = "quarkus"
_MAGIC = bytes.fromhex("f0315432")
_MAIN_CLASS_AT = 8  # after the magic number and the format's version
_END_OF_JAR_NAME = re.compile(rb"\.jar(?=[\0\1])")  # a boolean follows: whether the jar has a manifest
_LONGEST_NAME = 1024
_TRANSFORMED = "quarkus/transformed-bytecode.jar"


def with_quarkus_loader(launch: Launch, context: Context) -> Launch:
    """`launch` runs Quarkus's launcher."""
    root = _root_of(launch)
    main, jars = _read_index(Exploded(root))
    rewritten = paths.real_path(_TRANSFORMED, root) if _TRANSFORMED in jars else None
    path = tuple(
        PathElement(
            paths.real_path(jar, root),
            own=jar.startswith("app/"),
            rewritten_in=None if jar == _TRANSFORMED else rewritten,
        )
        for jar in jars
        if not jar.startswith("lib/boot/")  # the app loader has these, and is asked first for their packages
    )
    loader = LoaderSpec(
        _LOADER,
        "app",
        path,
        "child-first",
        main=(main,),
        components=_rewritten_own_classes(path, context),
        follows_class_path=False,
        parent_first=_parent_first(root, context),
    )
    own = [os.path.basename(jar) for jar in jars if jar.startswith("app/")]
    return replace(
        launch,
        name=without_version(own[0]) if own else launch.name,
        loaders=(*launch.loaders, loader),
        application=_LOADER,
    )


def _rewritten_own_classes(path: Sequence[PathElement], context: Context) -> tuple[str, ...]:
    """They have left the application's jar, and are entry points all the same."""

    def classes(jar: str | None) -> set[str]:
        archive = context.archive(jar) if jar else None
        return set(archive.directory.listing.classes().names) if archive else set()

    names = (name for jar in path if jar.own for name in classes(jar.path) & classes(jar.rewritten_in))
    return tuple(sorted(map(binary_name, names)))


def _root_of(launch: Launch) -> str:
    """The launcher is started by the run jar, which lies in the root, or from a jar in lib/boot."""
    entries = [element.path for element in loader_of(launch).path]
    folders = [paths.real_path(up, entry) for entry in entries for up in ("..", "../../..")]
    for folder in folders:
        if files.is_file(f"{folder}/{INDEX}"):
            return folder
    raise InputError(f"Quarkus cannot start without {INDEX} beside {RUN_JAR}; copy the whole quarkus-app folder")


def _read_index(package: Exploded) -> tuple[str, list[str]]:
    """The main class, and the jars in the order of the search (SerializedApplication.write)."""
    data = package.read(INDEX) or b""
    name_at = _MAIN_CLASS_AT + 2
    count_at = name_at + int.from_bytes(data[_MAIN_CLASS_AT:name_at])
    count = int.from_bytes(data[count_at : count_at + 2])
    jars = list(_jar_names(data))[:count]
    if not data.startswith(_MAGIC) or not jars or len(jars) < count:
        raise InputError(f"{package.entry(INDEX)} is damaged, or is from a Quarkus that cpscan does not know")
    return data[name_at:count_at].decode(errors="replace"), jars


def _jar_names(data: bytes) -> Iterator[str]:
    """What lies between the names differs from one Quarkus to the next, so each is found by the length before it."""
    for suffix in _END_OF_JAR_NAME.finditer(data):
        end = suffix.end()
        starts = range(suffix.start(), max(end - _LONGEST_NAME, 1), -1)
        start = next((at for at in starts if int.from_bytes(data[at - 2 : at]) == end - at), end)
        name = data[start:end].decode(errors="replace")
        if name.startswith(("quarkus/", "app/", "lib/", "providers/", "../")):
            yield name


def _parent_first(root: str, context: Context) -> tuple[tuple[str, bool], ...]:
    """The packages of the jars in lib/boot, and the JDK's that RunnerClassLoader knows by name."""
    archives = (context.archive(jar.path) for jar in paths.jars_in(f"{root}/lib/boot"))
    packages = {name for archive in archives if archive for name in archive.directory.listing.package_names()}
    return tuple((f"{package}/", True) for package in sorted({*packages, "jdk", "sun"}) if package)
