"""Tells what an input is, and hands it to its reader."""

import os
import textwrap
from collections.abc import Mapping

from cpscan.formats import files
from cpscan.formats.archive import Archive
from cpscan.formats.names import binary_name
from cpscan.inputs import folders, paths
from cpscan.inputs.context import Context
from cpscan.inputs.deployed import tomcat, web
from cpscan.inputs.deployed.application import read_application
from cpscan.inputs.deployed.boot_extracted import with_own_thin_jar
from cpscan.inputs.deployed.layouts import read_layout
from cpscan.inputs.deployed.package import Exploded, Packed, open_package
from cpscan.inputs.deployed.runnable_jar import as_runnable_jar
from cpscan.inputs.images.signs import image_of_command, split_image
from cpscan.inputs.launch_log import launch_line
from cpscan.inputs.launches import flat, run_by, unmatched_wildcards
from cpscan.inputs.text import STDIN, clean_log, display_name, read_text
from cpscan.model.errors import InputError
from cpscan.model.launch import NESTED, Launch, PathElement
from cpscan.model.secrets import redact

_MAVEN_FILES = ("pom.xml",)
_GRADLE_FILES = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")
BUILD_FILES = _MAVEN_FILES + _GRADLE_FILES


def is_project(folder: str) -> bool:
    return _holds(folder, BUILD_FILES)


def read_input(given: str, context: Context, *, sole: bool) -> list[Launch]:
    """Only a `sole` jar is taken to be run by its Main-Class."""
    if given == STDIN:
        return _read_text(given, context)
    if image := split_image(given):
        return _read_image(*image, context, sole=sole)
    path = paths.real_path(given)
    if os.path.isdir(path):
        return _read_folder(path, context, sole=sole)
    if os.path.lexists(given) or (NESTED in given and context.archive(path)):
        return _read_file(given, path, context, sole=sole)
    if launch_line(given, "the input") or redact(given) != given:  # split as a path, it would be repeated in pieces
        raise InputError(f"{given} does not exist; if it is a launch line, give it to --command")
    parts = paths.split_path(given)
    if len(parts) == 1 and parts[0] != given and os.path.lexists(parts[0]):
        return read_input(parts[0], context, sole=sole)
    if len(parts) == 1 and os.path.basename(parts[0]) != "*":
        raise InputError(f"{given} does not exist")
    if not (elements := paths.elements(parts)):
        raise InputError(f"{given} stands for no jar")
    return [flat(elements, gaps=unmatched_wildcards(elements))]


def _read_image(image: str, inner: str, context: Context, *, sole: bool) -> list[Launch]:
    from cpscan.inputs.images.reading import read_images, read_in_image

    if inner:
        return read_in_image(image, inner, context, lambda path: _read_in_image(path, context, sole=sole))
    if image == image_of_command(context.request):
        return [flat([])]  # it was read for --command, and has nothing more to add
    return read_images(image, context)


def _read_in_image(path: str, context: Context, *, sole: bool) -> list[Launch]:
    if not files.is_folder(path):
        return _read_file(path, path, context, sole=sole)
    jars = paths.jars_in(path, f"{os.path.basename(path)}/*")
    return _read_deployed(path, context, {}) or [flat(jars or [PathElement(path, own=True)])]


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
    return _read_deployed(folder, context, os.environ) or folders.read_plain_folder(folder, context, sole=sole)


def _read_deployed(folder: str, context: Context, environment: Mapping[str, str]) -> list[Launch]:
    if application := read_application(Exploded(folder), context):
        return [application]
    if tomcat.is_base(folder):
        return tomcat.read_base(folder, context, environment)
    layout = read_layout(folder, context)
    return [layout] if layout else []


def _read_file(given: str, path: str, context: Context, *, sole: bool) -> list[Launch]:
    name = os.path.basename(given)
    if name in BUILD_FILES:
        return _read_project(os.path.dirname(path), context, maven=name in _MAVEN_FILES)
    if name.lower().endswith((".war", ".ear")):
        package = open_package(path, context)
        return [read_application(package, context) or web.read_war(package, context)]
    if name.endswith(".class"):
        raise InputError(f"{given} is a single class; name the folder at the root of its package")
    named_as_zip = name.lower().endswith((".jar", ".zip"))
    archive = context.archive(path)
    if not archive and not named_as_zip:
        return _read_text(given, context)
    if archive and (application := read_application(Packed(archive), context)):
        return [application]
    if archive and (sole or not name.lower().endswith(".jar")) and _holds_only_archives(archive):
        raise InputError(f"{given} holds jars and no classes, and the JVM does not look into those; unpack it first")
    main = binary_name(context.manifest(path).get("main-class", "")) if sole else ""
    launch = run_by(main, [PathElement(path)])
    launch = with_own_thin_jar(launch, context) if sole else launch
    return [as_runnable_jar(launch, archive) if sole and archive else launch]


def _holds_only_archives(archive: Archive) -> bool:
    suffixes = {name.rpartition(".")[2] for name in archive.names}
    return "class" not in suffixes and not suffixes.isdisjoint({"jar", "war", "ear"})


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
    if not classpath_file.is_binary(text) and (line := launch_line(text, name)):
        return running.read_command(line, context)
    return [classpath_file.read_classpath(text, name, folder, context.request)]
