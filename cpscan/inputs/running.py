"""A launch line or a running JVM, followed into the container that it starts."""

from msgspec.structs import replace

from cpscan.formats import files
from cpscan.formats.names import internal_name
from cpscan.inputs import launcher, paths
from cpscan.inputs.context import Context
from cpscan.inputs.deployed import quarkus, spring_boot, tomcat
from cpscan.inputs.deployed.boot_extracted import with_own_thin_jar
from cpscan.inputs.deployed.jib import with_jib_roles
from cpscan.inputs.deployed.package import Exploded, Package, Packed
from cpscan.inputs.deployed.runnable_jar import as_runnable_jar
from cpscan.inputs.images.signs import image_of_command
from cpscan.inputs.launches import loader_of
from cpscan.model.launch import Launch


def read_command(line: str, context: Context) -> list[Launch]:
    """Beside an image, the line of --command is run in that image."""
    if image := image_of_command(context.request):
        from cpscan.inputs.images.reading import read_images

        return read_images(image, context, line)
    return read_invocation(launcher.parse_command(line), context)


def read_process(pid: int, context: Context) -> list[Launch]:
    from cpscan.inputs.process import inspect

    process = inspect(pid)
    return [replace(x, changed=process.changed(x)) for x in read_invocation(process.invocation, context)]


def read_invocation(invocation: launcher.Invocation, context: Context, release: int | None = None) -> list[Launch]:
    """`release` is that of a JDK that the input describes and does not have."""
    options = launcher.read_options(invocation, context.target(invocation.java_home, release)[1])
    launch = replace(launcher.launch_of(options, context), java_home=invocation.java_home)
    app = loader_of(launch)
    main = "".join(app.main)
    if main == tomcat.BOOTSTRAP:
        properties = dict(launch.vm.properties)
        home = paths.real_path(properties.get("catalina.home", "."), invocation.cwd)
        base = paths.real_path(properties.get("catalina.base", home), invocation.cwd)
        return tomcat.applications(launch, properties | {"catalina.home": home, "catalina.base": base}, context)
    if spring_boot.LAUNCHER.fullmatch(main):
        package = _boot_package(launch, main, context)
        return [spring_boot.with_boot_loader(launch, package, main, context, invocation) if package else launch]
    if main == quarkus.LAUNCHER:
        return [quarkus.with_quarkus_loader(launch, context)]
    launch = with_own_thin_jar(with_jib_roles(launch), context)
    archive = context.archive(app.path[0].path) if options.jar else None
    return [as_runnable_jar(launch, archive) if archive else launch]


def _boot_package(launch: Launch, main: str, context: Context) -> Package | None:
    """The launcher opens the entry that it was itself loaded from."""
    packages: list[Package] = []
    for element in loader_of(launch).path:
        if archive := context.archive(element.path):
            packages.append(Packed(archive))
        elif files.is_folder(element.path):
            packages.append(Exploded(element.path))
    marks = ("BOOT-INF/", "WEB-INF/", f"{internal_name(main)}.class")
    return next((package for mark in marks for package in packages if package.has(mark)), None)
