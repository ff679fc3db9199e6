"""Spring Boot's launchers: one parent-first loader under the app loader."""

import os
import re

from msgspec.structs import replace

from cpscan.formats.zip_directory import STORED
from cpscan.inputs import paths
from cpscan.inputs.context import Context
from cpscan.inputs.deployed.package import Package, Packed
from cpscan.inputs.deployed.properties_launcher import PropertiesLauncher
from cpscan.inputs.launcher import Invocation
from cpscan.inputs.launches import amend, loader_of, with_gaps
from cpscan.model.artifact_names import without_version
from cpscan.model.errors import InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import Launch, LoaderSpec, PathElement, Start
from cpscan.model.phrases import some

LAUNCHER = re.compile(r"org\.springframework\.boot\.loader\.(?:launch\.)?(Jar|War|Properties)Launcher")
_LOADER = "spring-boot"
_WAR_WITHOUT_INDEX = re.compile(r"1\.|2\.[0-6]\.")  # the versions whose WarLauncher does not read classpath.idx


def with_boot_loader(
    launch: Launch, package: Package, launcher: str, context: Context, invocation: Invocation | None = None
) -> Launch:
    """`launch` runs the class `launcher` from `package`. There is an `invocation` if a launch line is known."""
    by_properties = launcher.endswith("PropertiesLauncher")
    is_war = launcher.endswith("WarLauncher") or not (by_properties or package.has("BOOT-INF/"))
    root = "WEB-INF/" if is_war else "BOOT-INF/"
    classes = f"{root}classes/"
    libraries = (f"{root}lib/", "WEB-INF/lib-provided/") if is_war else (f"{root}lib/",)
    names = package.files(root)
    members = [*([classes] if package.has(classes) else []), *(x for x in names if x.startswith(libraries))]
    if isinstance(package, Packed):
        members = _in_zip_order(package, members)
    else:
        members = _in_index_order(members, _index(package, launcher, root))
    path = [PathElement(package.entry(member), own=member == classes) for member in members]
    start = package.manifest().get("start-class")
    if by_properties:
        settings = PropertiesLauncher(package, launcher, invocation or _beside(package), launch.vm.properties, context)
        extra, start = settings.path, settings.start_class
        if invocation is None:
            launch = with_gaps(launch, _unknown_launch_line(extra))
            extra = [element for element in extra if paths.is_here(element.path)]
        path = extra + path
    loader = LoaderSpec(_LOADER, "app", tuple(path), main=(start,) if start else ())
    on_path = {element.path for element in path}
    stray = [package.entry(x) for x in names if x.endswith(".jar") and not x.startswith((*libraries, classes))]
    # The outer archive holds only the launcher, even where it is a folder that the user named.
    outer = tuple(replace(x, own=False) if x.path == package.path else x for x in loader_of(launch, "app").path)
    launch = amend(launch, "app", path=outer)
    if start or invocation or not by_properties:  # an unknown launch line may give PropertiesLauncher the name
        launch = replace(launch, starts=(*launch.starts, Start("spring-boot", start, package.path)))
    return replace(
        launch,
        name=without_version(package.name),
        loaders=(*launch.loaders, loader),
        application=_LOADER,
        misplaced=tuple((x, f"Spring Boot loads jars only from {libraries[0]}") for x in stray if x not in on_path),
    )


def _beside(package: Package) -> Invocation:
    """A start from the archive's own folder, with no options."""
    return Invocation([], paths.real_path("..", package.path) if isinstance(package, Packed) else package.path, {})


def _unknown_launch_line(extra: list[PathElement]) -> Gap:
    absent = [os.path.basename(element.path) for element in extra if not paths.is_here(element.path)]
    cause = f"loader.path names {some(absent)}, which is not here" if absent else "a launch line may set loader.path"
    return Gap("unknown-loader", f"the application starts by PropertiesLauncher, and {cause}; give it with --command")


def _in_zip_order(package: Packed, members: list[str]) -> list[str]:
    rows = package.archive.rows
    if deflated := [x for x in members if x.endswith(".jar") and package.archive.method[rows[x]] != STORED]:
        raise InputError(
            f"{package.entry(deflated[0])} is compressed, and Spring Boot's launcher opens only stored jars; "
            "rebuild the archive with the Boot plugin, or with `jar --no-compress`"
        )
    return sorted(members, key=lambda member: rows.get(member, -1))


def _index(package: Package, launcher: str, root: str) -> list[str]:
    """The lines of classpath.idx that count."""
    manifest = package.manifest()
    if launcher.endswith(".loader.PropertiesLauncher"):  # before Boot 3.2
        return []
    if root == "WEB-INF/" and _WAR_WITHOUT_INDEX.match(manifest.get("spring-boot-version", "")):
        return []
    index = package.read(manifest.get("spring-boot-classpath-index", f"{root}classpath.idx")) or b""
    lines = re.findall(r'(?m)^- "(.+)"', index.decode(errors="replace"))
    # The first releases of Boot 2.3 write each jar's name without its folder, so their launcher finds none of them.
    return [line for line in lines if "/" in line or package.has(line)]


def _in_index_order(members: list[str], index: list[str]) -> list[str]:
    return [*sorted(set(members) - set(index)), *index]
