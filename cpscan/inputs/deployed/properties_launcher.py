"""What Spring Boot's PropertiesLauncher puts before the archive's own classes, and the class that it starts."""

import os
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote_plus

from cpscan.formats import files
from cpscan.inputs import paths
from cpscan.inputs.context import Context
from cpscan.inputs.deployed.package import Exploded, Package, Packed
from cpscan.inputs.launcher import Invocation
from cpscan.inputs.settings_files import parse_properties, read_properties
from cpscan.model.launch import PathElement
from cpscan.model.secrets import redact

_ARCHIVES = (".jar", ".zip")
_PLACEHOLDER = re.compile(r"\$\{([^${}:]+)(?::([^${}]*))?\}")
_DEEPEST_PLACEHOLDER = 8
_LONGEST_VALUE = 1 << 16


class PropertiesLauncher:
    """`package` is the archive or folder that the launcher is loaded from."""

    def __init__(
        self,
        package: Package,
        main: str,
        invocation: Invocation,
        properties: Iterable[tuple[str, str]],
        context: Context,
    ) -> None:
        self._package, self._context, self._cwd = package, context, invocation.cwd
        self._is_since_3_2 = ".loader.launch." in main
        self._system = {"user.dir": invocation.cwd, **dict(properties)}
        self._environment = invocation.environment
        # Each of these may be set by those before it.
        self._manifests = [package.manifest()]
        self._file: dict[str, str] = {}
        self._home = paths.real_path(self._setting("loader.home") or ".", self._cwd)
        self._manifests.insert(0, Exploded(self._home).manifest())
        self._file = next(self._property_files(), {})

    @property
    def start_class(self) -> str | None:
        return (self._setting("loader.main", "start-class") or "").strip() or None

    @property
    def path(self) -> list[PathElement]:
        """A name that leads to nothing is passed over by the launcher, and is kept here as a missing entry."""
        setting = self._setting("loader.path")
        names = [redact(name.strip()) for name in setting.split(",")] if setting else []  # a URL may hold a password
        return [element for name in names if name for element in self._elements(_cleaned(name))]

    def _from_system(self, name: str) -> str | None:
        variables = (name, name.replace(".", "_"), name.upper().replace(".", "_"))
        values = (self._system.get(name), *map(self._environment.get, variables), self._file.get(name))
        return next((value for value in values if value is not None), None)

    def _setting(self, name: str, header: str | None = None) -> str | None:
        in_manifests = (manifest.get(header or name.replace(".", "-")) for manifest in self._manifests)
        value = next((x for x in (self._from_system(name), *in_manifests) if x is not None), None)
        for _ in range(_DEEPEST_PLACEHOLDER):
            value = value and _PLACEHOLDER.sub(self._fill_in, value[:_LONGEST_VALUE])
        return value

    def _fill_in(self, placeholder: re.Match[str]) -> str:
        return next(x for x in (self._from_system(placeholder[1]), placeholder[2], placeholder[0]) if x is not None)

    def _property_files(self) -> Iterator[dict[str, str]]:
        """The launcher takes the first that exists."""
        if location := self._setting("loader.config.location"):
            places = [location]
        else:
            names = (self._setting("loader.config.name") or "loader").split(",")
            folders = (f"{self._home}/", "classpath:", "classpath:BOOT-INF/classes/")
            places = [f"{folder}{name}.properties" for name in names for folder in folders]
        for place in places:
            if place.startswith("classpath:"):
                member = place.removeprefix("classpath:").lstrip("/")
                if (data := self._package.read(member)) is not None:
                    yield parse_properties(data.decode("latin-1"), self._package.entry(member))
            elif files.is_file(file := paths.real_path(_without_scheme(place), self._cwd)):
                yield read_properties(file)

    def _elements(self, name: str) -> list[PathElement]:
        file, is_nested, inner = name.removeprefix("jar:file:").partition("!")
        if files.in_image(name):  # from ${user.dir}
            file, is_nested = name, ""
        path = paths.real_path(file, self._home)
        if is_nested and (archive := self._context.archive(path)):
            whole = [] if inner.strip("/") else [PathElement(path)]
            return _members(Packed(archive), inner.lstrip("/")) + whole
        found = []
        if files.is_folder(path) and name != "/":
            found = [PathElement(path), *self._archives_under(path)]
        elif files.exists(path) and name.lower().endswith(_ARCHIVES):
            found = [PathElement(path)]
        if not os.path.isabs(name) and self._package.path != self._home:
            found += _members(self._package, "" if name == "." else name)
        return found or [PathElement(path)]

    def _archives_under(self, folder: str) -> list[PathElement]:
        """Before Boot 3.2, the search goes only one folder down, and minds the letter case."""
        names = sorted(Exploded(folder).files(""), key=lambda name: name.split("/"))
        if self._is_since_3_2:
            archives = [name for name in names if name.lower().endswith(_ARCHIVES)]
        else:
            archives = [name for name in names if name.endswith(_ARCHIVES) and name.count("/") < 2]
        return [PathElement(paths.real_path(name, folder)) for name in archives]


def _without_scheme(name: str) -> str:
    if not name.startswith(("file:", "jar:file:")):
        return name
    return re.sub(r"^file:(?://)?", "", unquote_plus(name))


def _cleaned(name: str) -> str:
    """A folder's name ends in a slash, and `lib/*` is `lib/`."""
    name = _without_scheme(name).removeprefix("./") or "."
    if name.lower().endswith(_ARCHIVES) or name == ".":
        return name
    return name.removesuffix("/*").rstrip("/") + "/"


def _members(package: Package, prefix: str) -> list[PathElement]:
    """The folder of this name in a package, and the archives whose names start with it."""
    is_folder = prefix.endswith("/") and package.has(prefix)
    folder = [PathElement(package.entry(prefix), own=prefix.endswith("-INF/classes/"))] if is_folder else []
    names = [name for name in package.files("") if name.startswith(prefix) and name.lower().endswith(_ARCHIVES)]
    return folder + [PathElement(package.entry(name)) for name in names]
