"""A `bin` + `lib` distribution, as installDist, appassembler and sbt make them."""

import os
import re

from msgspec.structs import replace

from cpscan.formats import files
from cpscan.inputs import paths
from cpscan.inputs.context import Context
from cpscan.inputs.launches import choose, flat, run_by
from cpscan.inputs.settings_files import read_settings_text
from cpscan.model.errors import FormatError
from cpscan.model.gap import Gap
from cpscan.model.launch import Launch, PathElement, VmOptions

_LIBRARIES = ("lib", "libs", "jars")
_SCRIPT_SIZE = 1 << 20
_PATH = re.compile(r"(?im)^[ \t]*(?:declare -r |export )?(\w*classpath|module_path)=(.*\.jar.*)")
_MAIN = re.compile(
    r"""(?:-(?:classpath|cp)\s+\S*CLASSPATH\S*(?:\s+(?:\\|-D\S+))*\s+|mainclass=[("']*)([\w$]+(?:\.[\w$]+)+|[A-Z]\w*)\b"""
)
_MAIN_MODULE = re.compile(r"--module\s+([\w.]+)(?:/([\w.$]+))?")


def library_of(folder: str) -> str | None:
    found = (os.path.join(folder, name) for name in _LIBRARIES)
    return next((library for library in found if paths.jars_in(library)), None)


def read_distribution(home: str, library: str, context: Context) -> list[Launch]:
    jars = paths.jars_in(library, f"{os.path.basename(library)}/*")
    shipped = {jar.path for jar in jars}
    scripts = {}
    for name in sorted(paths.listing(os.path.join(home, "bin"))):
        if launch := read_start_script(os.path.join(home, "bin", name), home, library):
            scripts[name] = launch
    if not scripts:
        # Maven and its like keep the first loader's jars apart.
        path = [*paths.jars_in(os.path.join(home, "boot"), "boot/*"), *jars]
        note = f"no start script spells out the class path, so it is taken to be {os.path.basename(library)}/*"
        return [flat(path, gaps=(Gap("estimated-order", note),))]
    unnamed = shipped.difference(*map(_named, scripts.values()))
    for jar in shipped - unnamed:
        linked = context.manifest(jar).get("class-path", "").split()
        unnamed -= {paths.real_path(name, library) for name in linked}
    misplaced = tuple((jar, "no start script names it") for jar in sorted(unnamed))
    chosen = [scripts[name] for name in choose({name: [] for name in scripts}, context.request.project)]
    return [replace(launch, misplaced=misplaced) for launch in chosen]


def read_start_script(file: str, home: str, library: str) -> Launch | None:
    """A start script counts if it names most of the jars. One that names few starts a loader of its own."""
    launch = _read_script(file, [home, library])
    shipped = {jar.path for jar in paths.jars_in(library)} if launch else set()
    return launch if launch and 2 * len(_named(launch) & shipped) > len(shipped) else None


def _named(launch: Launch) -> set[str]:
    return {*(element.path for element in launch.loaders[0].path), *launch.vm.module_path}


def _read_script(file: str, roots: list[str]) -> Launch | None:
    try:
        source = files.open_file(file)
        if source.size > _SCRIPT_SIZE or source.read(0, 2) != b"#!":
            return None
    except (OSError, FormatError):
        return None
    script = read_settings_text(file)
    assigned: dict[bool, list[PathElement]] = {False: [], True: []}
    for name, value in _PATH.findall(script):
        found = _resolve(value, roots)
        is_modules = name.upper() == "MODULE_PATH"
        assigned[is_modules] = max(assigned[is_modules], found, key=len)
    class_path, module_path = assigned[False], tuple(x.path for x in assigned[True])
    name = os.path.basename(file)
    if module_path and (module := _MAIN_MODULE.search(script)):
        vm = VmOptions(module_path=module_path, main_module=module[1])
        return run_by(module[2], class_path, name=name, vm=vm)
    main = _MAIN.search(script)
    return run_by(main[1] if main else None, class_path, name=name)


def _resolve(value: str, roots: list[str]) -> list[PathElement]:
    """Each element starts with a variable that stands for the distribution's folder or its library."""
    found = []
    for part in re.sub(r"""["']""", "", value).strip().split(":"):
        if not (relative := re.fullmatch(r"\$\{?\w+\}?/([^$`]+)", part)):
            return []
        choices = [os.path.join(root, relative[1].lstrip("/")) for root in roots]
        path = next((x for x in choices if files.exists(x.removesuffix("*"))), choices[0])
        if os.path.basename(path) == "*":
            found += paths.jars_in(paths.real_path(os.path.dirname(path)), path)
        elif path.endswith(".jar") or files.exists(path):
            found.append(PathElement(paths.real_path(path)))
    return found
