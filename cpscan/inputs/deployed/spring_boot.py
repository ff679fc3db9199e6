"""Spring Boot's launchers: one parent-first loader under the app loader."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from cpscan.formats.archive import STORED
from cpscan.inputs.deployed.package import Package, Packed
from cpscan.inputs.launches import amend, loader_of, with_gaps
from cpscan.model.artifact_names import without_version
from cpscan.model.errors import InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import Element, Launch, LoaderSpec, Start

LAUNCHER = re.compile(r"org\.springframework\.boot\.loader\.(?:launch\.)?(Jar|War|Properties)Launcher")
_LOADER = "spring-boot"


def with_boot_loader(
    launch: Launch, package: Package, launcher: str, *, extra: Sequence[Element] = (), start: str | None = None
) -> Launch:
    """`launch` runs the class `launcher` from `package`. Only PropertiesLauncher takes `extra` and `start`."""
    manifest = package.manifest()
    root = "WEB-INF/" if launcher.endswith("WarLauncher") or not package.has("BOOT-INF/") else "BOOT-INF/"
    classes = f"{root}classes/"
    libraries = (f"{root}lib/", "WEB-INF/lib-provided/") if root == "WEB-INF/" else (f"{root}lib/",)
    files = package.files(root)
    members = [*([classes] if package.has(classes) else []), *(x for x in files if x.startswith(libraries))]
    if isinstance(package, Packed):
        members = _in_zip_order(package, members)
    else:
        members = _in_index_order(package, members, manifest.get("spring-boot-classpath-index", f"{root}classpath.idx"))
    path = (*extra, *(Element(package.entry(member), own=member == classes) for member in members))
    start = start or manifest.get("start-class")
    loader = LoaderSpec(
        _LOADER, "app", path, main=(start,) if start else (), follows_class_path=not isinstance(package, Packed)
    )
    stray = [x for x in files if x.endswith(".jar") and not x.startswith((*libraries, classes))]
    # The outer archive holds only the launcher, even where it is a folder that the user named.
    outer = tuple(replace(x, own=False) if x.path == package.path else x for x in loader_of(launch, "app").path)
    launch = amend(launch, "app", path=outer)
    if launcher.endswith("PropertiesLauncher"):
        launch = with_gaps(
            launch,
            Gap(
                "unknown-loader", "PropertiesLauncher may add to the path from a loader.properties, which was not read"
            ),
        )
    if start or not launcher.endswith("PropertiesLauncher"):  # which may find the name in its loader.properties
        launch = replace(launch, starts=(*launch.starts, Start("spring-boot", start, package.path)))
    return replace(
        launch,
        name=without_version(package.name),
        loaders=(*launch.loaders, loader),
        application=_LOADER,
        misplaced=tuple((package.entry(x), f"Spring Boot loads jars only from {libraries[0]}") for x in stray),
    )


def _in_zip_order(package: Packed, members: list[str]) -> list[str]:
    rows = package.archive.rows
    if deflated := [x for x in members if x.endswith(".jar") and package.archive.method[rows[x]] != STORED]:
        raise InputError(
            f"{package.entry(deflated[0])} is compressed, and Spring Boot's launcher opens only stored jars; "
            "rebuild the archive with the Boot plugin, or with `jar --no-compress`"
        )
    return sorted(members, key=lambda member: rows.get(member, -1))


def _in_index_order(package: Package, members: list[str], index: str) -> list[str]:
    lines = re.findall(r'(?m)^- "(.+)"', (package.read(index) or b"").decode(errors="replace"))
    return [*sorted(set(members) - set(lines)), *lines]
