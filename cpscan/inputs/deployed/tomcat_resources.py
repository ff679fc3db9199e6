"""The folders, files and jars that a Context's <PreResources>, <JarResources> and <PostResources> mount."""

import posixpath
from collections.abc import Callable, Iterable

from cpscan.formats import files
from cpscan.inputs.context import Context
from cpscan.inputs.deployed.package import Exploded, Package, Packed, directly_in
from cpscan.inputs.xml import Xml

CLASSES, LIB = "WEB-INF/classes/", "WEB-INF/lib/"


class Mounts:
    """What some resource sets add to an application's WEB-INF/classes and WEB-INF/lib."""

    def __init__(self) -> None:
        self.classes: list[str] = []
        self.jars: dict[str, str] = {}  # by the name that each has in WEB-INF/lib

    def add(self, package: Package, mount: str = "/", internal: str = "/") -> None:
        """The package's folder `internal` appears at `mount`."""

        def member(folder: str) -> str | None:
            if not f"/{folder}".startswith(mount):
                return None
            return (internal + f"/{folder}".removeprefix(mount)).lstrip("/")

        if (classes := member(CLASSES)) is not None and (not classes or package.has(classes)):
            self.classes.append(package.entry(classes) if classes else package.path)
        if (lib := member(LIB)) is not None:
            for jar in directly_in(package, lib):
                self.jars.setdefault(posixpath.basename(jar), package.entry(jar))


class Resources:
    """`locate` turns the `base` of a resource set into a path."""

    def __init__(self, contexts: Iterable["Xml | None"], locate: Callable[[str], str], context: Context) -> None:
        self._locate, self._context = locate, context
        self.absent: list[str] = []  # Tomcat does not start an application if one of these bases is absent
        # A later Context replaces the Resources of an earlier one.
        stated = [x for element in contexts if element is not None for x in element.findall("Resources")][-1:]
        self.before = self._mounts(x for resources in stated for x in resources.findall("PreResources"))
        later = ("JarResources", "PostResources")
        self.after = self._mounts(x for resources in stated for tag in later for x in resources.findall(tag))

    def _mounts(self, resource_sets: Iterable[Xml]) -> Mounts:
        mounts = Mounts()
        for resource_set in resource_sets:
            base = self._locate(resource_set.get("base", ""))
            mount, internal = (_as_folder(resource_set.get(name, "/")) for name in ("webAppMount", "internalPath"))
            folder, name = posixpath.split(mount.strip("/"))
            if not files.exists(base):
                self.absent.append(base)
            elif files.is_folder(base):
                mounts.add(Exploded(base), mount, internal)
            elif resource_set.get("className", "").endswith("FileResourceSet"):
                # Tomcat lists a mounted file only if it keeps its name.
                is_listed = name == posixpath.basename(resource_set.get("base", "").replace("\\", "/"))
                if is_listed and f"{folder}/" == LIB and name.endswith(".jar"):
                    mounts.jars.setdefault(name, base)
            elif archive := self._context.archive(base):
                mounts.add(Packed(archive), mount, internal)
            else:
                self.absent.append(base)
        return mounts


def _as_folder(path: str) -> str:
    return posixpath.join("/", path.strip("/"), "")
