"""A launch line or a running JVM, followed into the container that it starts."""

import os
from collections.abc import Mapping

from msgspec.structs import replace

from cpscan.inputs import launcher, paths
from cpscan.inputs.context import Context
from cpscan.inputs.deployed import spring_boot, tomcat
from cpscan.inputs.deployed.package import Exploded, Packed
from cpscan.inputs.deployed.runnable_jar import as_runnable_jar
from cpscan.inputs.launches import loader_of
from cpscan.model.launch import Element, Launch
from cpscan.model.secrets import redact


def read_command(line: str, context: Context) -> list[Launch]:
    return _read(launcher.parse_command(line), context)


def read_process(pid: int, context: Context) -> list[Launch]:
    from cpscan.inputs.process import inspect

    process = inspect(pid)
    return [replace(launch, changed=process.changed(launch)) for launch in _read(process.invocation, context)]


def _read(invocation: launcher.Invocation, context: Context) -> list[Launch]:
    options = launcher.read_options(invocation, context.target(invocation.java_home)[1])
    launch = replace(launcher.launch_of(options, context), java_home=invocation.java_home)
    app = loader_of(launch)
    main = "".join(app.main)
    properties = dict(launch.vm.properties)
    if main == tomcat.BOOTSTRAP:
        home = paths.real_path(properties.get("catalina.home", "."), invocation.cwd)
        base = paths.real_path(properties.get("catalina.base", home), invocation.cwd)
        return tomcat.applications(launch, properties | {"catalina.home": home, "catalina.base": base}, context)
    if spring_boot.LAUNCHER.fullmatch(main):
        return [_into_boot(launch, main, properties, invocation, context)]
    archive = context.archive(app.path[0].path) if options.jar else None
    return [as_runnable_jar(launch, archive) if archive else launch]


def _into_boot(
    launch: Launch, main: str, properties: Mapping[str, str], invocation: launcher.Invocation, context: Context
) -> Launch:
    """The launcher opens the entry that it was itself loaded from."""
    extra, start = [], None
    if main.endswith("PropertiesLauncher"):
        named = properties.get("loader.path", invocation.environment.get("LOADER_PATH", ""))
        names = (redact(name.strip()) for name in named.split(","))  # a URL among them is reported as a missing entry
        for path in (paths.real_path(name, invocation.cwd) for name in names if name):
            extra += [Element(path), *sorted(paths.jars_in(path), key=lambda jar: jar.path)]
        start = properties.get("loader.main", invocation.environment.get("LOADER_MAIN"))
    for element in loader_of(launch).path:
        archive = context.archive(element.path)
        package = Packed(archive) if archive else Exploded(element.path) if os.path.isdir(element.path) else None
        if package and (package.has("BOOT-INF/") or package.has("WEB-INF/")):
            return spring_boot.with_boot_loader(launch, package, main, extra=extra, start=start)
    return launch
