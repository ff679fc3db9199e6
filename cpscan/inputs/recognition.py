"""Tells what an input is, and hands it to its reader."""

import os
import re
import textwrap

from cpscan.formats.names import binary_name
from cpscan.inputs import paths
from cpscan.inputs.context import Context
from cpscan.inputs.deployed import distribution, ear, spring_boot, tomcat, web
from cpscan.inputs.deployed.package import Exploded, Package, Packed, open_package
from cpscan.inputs.deployed.uber_jar import note_if_merged
from cpscan.inputs.launches import flat, run_by
from cpscan.inputs.text import STDIN, clean_log, display_name, read_text
from cpscan.model.errors import InputError
from cpscan.model.launch import NESTED, Element, Launch

_MAVEN_FILES = ("pom.xml",)
_GRADLE_FILES = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")
_LAUNCH_LINE = re.compile(
    r"""(?m)^(?:.*[\s/\\"])?javaw?(?:\.exe)?"?[ \t]+(?:[\\^]\n\s*)?"?[-@](?!version)(?:.*[\\^]\n)*.*"""
)


def is_project(folder: str) -> bool:
    return _holds(folder, _MAVEN_FILES + _GRADLE_FILES)


def read_input(given: str, context: Context, *, sole: bool) -> list[Launch]:
    """Only a `sole` jar is taken to be run by its Main-Class."""
    if given == STDIN:
        return _read_text(given, context)
    path = paths.real_path(given)
    if os.path.isdir(path):
        return _read_folder(path, context, sole=sole)
    if os.path.lexists(given) or (NESTED in given and context.archive(path)):
        return _read_file(given, path, context, sole=sole)
    parts = paths.split_path(given)
    if len(parts) == 1 and parts[0] != given and os.path.lexists(parts[0]):
        return read_input(parts[0], context, sole=sole)
    if len(parts) == 1 and os.path.basename(parts[0]) != "*":
        raise InputError(f"{given} does not exist")
    if not (elements := paths.elements(parts)):
        raise InputError(f"{given} stands for no jar")
    return [flat(elements)]


def _holds(folder: str, names: tuple[str, ...]) -> bool:
    return any(os.path.isfile(os.path.join(folder, name)) for name in names)


def _read_project(folder: str, context: Context, *, maven: bool) -> list[Launch]:
    from cpscan.inputs.builds import gradle_project, maven_project

    return maven_project.read_project(folder, context) if maven else gradle_project.read_project(folder, context)


def _read_folder(folder: str, context: Context, *, sole: bool) -> list[Launch]:
    if is_project(folder):
        # Of two builds in one folder, the one with a wrapper is the one in use.
        gradle = _holds(folder, _GRADLE_FILES) and _holds(folder, ("gradlew",)) and not _holds(folder, ("mvnw",))
        return _read_project(folder, context, maven=_holds(folder, _MAVEN_FILES) and not gradle)
    if application := _read_application(Exploded(folder), context):
        return [application]
    if tomcat.is_base(folder):
        return tomcat.read_base(folder, context)
    name = os.path.basename(folder)
    jars = paths.jars_in(folder, f"{name}/*")
    library = distribution.library_of(folder)
    classes = [Element(folder, own=True)] if _is_class_folder(folder, deep=not (jars or library)) else []
    if library and not classes and (not jars or os.path.isdir(os.path.join(folder, "bin"))):
        return _lone_boot_jar(paths.jars_in(library), context) or distribution.read_distribution(
            folder, library, context
        )
    if not classes and (boot := _lone_boot_jar(jars, context)):
        return boot
    if jars or classes:
        return [flat([*classes, *jars, *(paths.jars_in(library) if library and jars else [])])]
    deeper = next((x for x in Exploded(folder).files("") if x.endswith((".jar", ".war", ".ear"))), None)
    if deeper or sole:
        hint = f"; name what you mean, such as {os.path.join(folder, deeper)} or its folder" if deeper else ""
        raise InputError(f"{folder} is not a project, and holds no classes and no jars of its own{hint}")
    return [flat([Element(folder, own=True)])]


def _is_class_folder(folder: str, *, deep: bool) -> bool:
    """With `deep`, any class will do. Beside jars one must lie where its name says, as those in target/ do not."""
    for place, _, names in os.walk(folder):
        for name in [name for name in names if name.endswith(".class")][:1]:
            member = os.path.relpath(os.path.join(place, name), folder).replace(os.sep, "/")
            spelled = os.fsencode(member.removesuffix(".class"))
            if deep or len(spelled).to_bytes(2) + spelled in (Exploded(folder).read(member) or b""):
                return True
    return False


def _read_file(given: str, path: str, context: Context, *, sole: bool) -> list[Launch]:
    name = os.path.basename(given)
    if name in _MAVEN_FILES + _GRADLE_FILES:
        return _read_project(os.path.dirname(path), context, maven=name in _MAVEN_FILES)
    if name.lower().endswith((".war", ".ear")):
        package = open_package(path, context)
        return [_read_application(package, context) or web.read_war(package)]
    if name.endswith(".class"):
        raise InputError(f"{given} is a single class; name the folder at the root of its package")
    archive = context.archive(path)
    if not archive and not name.lower().endswith((".jar", ".zip")):
        return _read_text(given, context)
    if archive and (application := _read_application(Packed(archive), context)):
        return [application]
    if archive and sole and {"jar", "class"} & {x.rpartition(".")[2] for x in archive.names} == {"jar"}:
        raise InputError(f"{given} holds jars and no classes, and the JVM does not look into those; unpack it first")
    main = binary_name(context.manifest(path).get("main-class", "")) if sole else ""
    launch = run_by(main, [Element(path)])
    return [note_if_merged(launch, archive) if sole else launch]


def _lone_boot_jar(jars: list[Element], context: Context) -> list[Launch]:
    """The folder that a Boot build leaves. As a plain entry, its jar would show only the launcher."""
    others = [jar.path for jar in jars if not jar.path.endswith(("-plain.jar", "-sources.jar", "-javadoc.jar"))]
    if len(others) == 1 and "start-class" in context.manifest(others[0]):
        return _read_file(others[0], others[0], context, sole=True)
    return []


def _read_application(package: Package, context: Context) -> Launch | None:
    """An archive or folder that brings loaders of its own."""
    # A library may carry descriptors and web resources too.
    library = package.name.endswith(".jar")
    if package.name.lower().endswith(".ear") or (not library and package.has(ear.DESCRIPTOR)):
        return ear.read_ear(package, context)
    is_war = not library and any(map(package.has, web.MARKS))
    manifest = package.manifest()
    main = manifest.get("main-class", "")
    is_boot = spring_boot.LAUNCHER.fullmatch(main) or (
        (not library or "start-class" in manifest) and package.has("BOOT-INF/lib/")
    )
    # Under --provided, a Boot WAR is in a container.
    if is_boot and not (is_war and context.request.provided):
        return spring_boot.with_boot_loader(flat([Element(package.path)], filter(None, [main])), package, main)
    return web.read_war(package) if is_war else None


def _read_text(given: str, context: Context) -> list[Launch]:
    folder = os.getcwd() if given == STDIN else os.path.dirname(os.path.abspath(given))
    return describe_text(read_text(given), display_name(given), folder, context)


def describe_text(text: str, name: str, folder: str, context: Context) -> list[Launch]:
    """A build report, a launch line or a classpath. `folder` is where the text was saved."""
    from cpscan.inputs import classpath_file, running
    from cpscan.inputs.builds.reports import read_report

    text = textwrap.dedent(clean_log(text))
    if not text.strip():
        raise InputError(f"{name} is empty; if a build tool wrote it, check that it ran, and leave out Maven's -q")
    try:
        if launches := read_report(text, folder, context):
            return launches
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if "java" in text and (line := _LAUNCH_LINE.search(text)):
        return running.read_command(line[0], context)
    return [classpath_file.read_classpath(text, name, folder, context.request)]
