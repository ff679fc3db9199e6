"""A saved image into launches."""

import os
import re
from collections.abc import Callable

from msgspec.structs import replace

from cpscan.formats import files
from cpscan.inputs import launcher, paths, running
from cpscan.inputs.context import Context
from cpscan.inputs.deployed import distribution, tomcat
from cpscan.inputs.images.entrypoint import Command, follow
from cpscan.inputs.images.runtime import Runtime
from cpscan.inputs.images.saved import SavedImage, SavedImages
from cpscan.inputs.images.unread import unread_code, without_volumes
from cpscan.inputs.launches import UNNAMED, choose, with_gaps
from cpscan.model.errors import InputError
from cpscan.model.launch import Launch

_REMEDY = "give the launch line with --command 'java ...', with paths as the image has them"


def read_images(path: str, context: Context, line: str | None = None) -> list[Launch]:
    """Each image's own launch, or that of `line` in it."""
    saved = SavedImages(path)
    images = saved.images()
    if len(images) == 1:
        return _read_image(saved, images[0], f"{path}!", context, line)
    by_name = {"".join(image.names[:1]) or f"image-{number}": image for number, image in enumerate(images, 1)}
    aliases = {name: [*image.names, *map(_repository, image.names)] for name, image in by_name.items()}
    within = Context(replace(context.request, project=None), context.archives, context.release_of)
    launches = []
    for name in choose(aliases, context.request.project):
        root = f"{path}!/{re.sub(r'[^A-Za-z0-9.-]', '_', name)}!"
        try:
            found = _read_image(saved, by_name[name], root, within, line)
        except InputError as error:
            raise InputError(f"{name}: {error}; --project picks one of the images in {path}") from None
        # Baselines are keyed by the name, so it has the tag only where it must.
        is_unique = sum(_repository(other) == _repository(name) for other in by_name) == 1
        prefix = _repository(name) if is_unique else name
        launches += [replace(x, name=prefix if x.name == UNNAMED else f"{prefix}/{x.name}") for x in found]
    return launches


def read_in_image(path: str, inner: str, context: Context, read: Callable[[str], list[Launch]]) -> list[Launch]:
    """One file or folder of an image, on the image's JDK. `read` is given its path."""
    saved = SavedImages(path)
    image, *others = saved.images()
    if others:
        raise InputError(f"{path} holds several images; save the one with {inner} alone")
    command = _mount(saved, image, f"{path}!", context)
    target = paths.real_path(inner, command.cwd)
    if not files.exists(target):
        raise InputError(f"{inner} does not exist in {path}")
    return list(map(Runtime(command, context).running, read(target)))


def _repository(name: str) -> str:
    return re.sub(r"[:@][^/]*$", "", name)


def _mount(saved: SavedImages, image: SavedImage, root: str, context: Context) -> Command:
    """Gives the command that a container of the image runs."""
    context.archives.mount(root, saved.files_of(image))
    run = image.run
    environment = dict(setting.partition("=")[::2] for setting in run.env or ())
    return Command(
        [*(run.entrypoint or ()), *(run.cmd or ())], paths.real_path(run.working_dir or "/", root), environment
    )


def _read_image(saved: SavedImages, image: SavedImage, root: str, context: Context, line: str | None) -> list[Launch]:
    first = _mount(saved, image, root, context)
    if line is not None:
        first = Command(["sh", "-c", line], first.cwd, first.environment)
    if not first.words:
        raise InputError(f"the image has no entrypoint and no command; {_REMEDY}")
    command, obstacle = follow(first)
    launches = _launches(command, context)
    if not launches and line is not None:
        launches = _launches(_pasted(line, first), context)
    if not launches:
        raise InputError(f"the image starts {command.words[0][:200]}, which {obstacle}; {_REMEDY}")
    volumes = [paths.real_path(volume, root) for volume in image.run.volumes or ()]
    launches = [without_volumes(_with_modules_listed(launch), volumes) for launch in launches]
    # Tomcat's own configuration has said what it deploys.
    is_tomcat = any(loader.name == tomcat.COMMON for loader in launches[0].loaders)
    gaps = [] if is_tomcat else unread_code(root, launches)
    return [with_gaps(launch, *gaps) for launch in launches]


def _pasted(line: str, container: Command) -> Command:
    """A line from `ps` or a log, which is more than a command."""
    invocation = launcher.parse_command(line, container.cwd, container.environment)
    java = f"{invocation.java_home}/bin/java" if invocation.java_home else "java"
    return Command([java, *invocation.arguments], invocation.cwd, invocation.environment)


def _launches(command: Command, context: Context) -> list[Launch]:
    """Empty if the command is no start of a JVM that cpscan knows."""
    runtime = Runtime(command, context)
    if command.name != "java":
        return list(map(runtime.running, _of_start_script(command, context)))
    invocation = launcher.Invocation(command.words[1:], command.cwd, command.environment, runtime.home)
    return list(map(runtime.running, running.read_invocation(invocation, context, runtime.release)))


def _of_start_script(command: Command, context: Context) -> list[Launch]:
    if not (script := command.program):
        return []
    home = paths.real_path("../..", script)
    if os.path.basename(script) in ("catalina.sh", "startup.sh"):
        environment = {"CATALINA_HOME": home, **command.environment}
        base = paths.real_path(environment.get("CATALINA_BASE") or environment["CATALINA_HOME"], command.cwd)
        return tomcat.read_base(base, context, environment)
    library = distribution.library_of(home)
    launch = distribution.read_start_script(script, home, library) if library else None
    return [launch] if launch else []


def _with_modules_listed(launch: Launch) -> Launch:
    """Each folder of modules gives way to the modules in it."""

    def modules(path: str) -> list[str]:
        if not files.is_folder(path) or files.exists(f"{path}/module-info.class"):
            return [path]
        children = (paths.real_path(name, path) for name in sorted(paths.listing(path)))
        return [x for x in children if x.endswith(".jar") or files.exists(f"{x}/module-info.class")]

    module_path = tuple(module for path in launch.vm.module_path for module in modules(path))
    return replace(launch, vm=replace(launch.vm, module_path=module_path))
