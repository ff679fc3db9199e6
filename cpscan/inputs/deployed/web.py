"""A web application's loader, as Tomcat builds it."""

import os
from collections.abc import Iterable

from msgspec.structs import replace

from cpscan.inputs import paths
from cpscan.inputs.context import Context
from cpscan.inputs.deployed.package import Package, directly_in
from cpscan.inputs.deployed.tomcat_resources import CLASSES, LIB, Mounts, Resources
from cpscan.inputs.deployed.web_xml import WEB_XML, web_classes
from cpscan.inputs.xml import Xml
from cpscan.model.artifact_names import without_version
from cpscan.model.gap import Gap
from cpscan.model.launch import Launch, LoaderSpec, PathElement
from cpscan.model.phrases import some

WEBAPP = "webapp"
MARKS = (CLASSES, LIB, WEB_XML)
NAMESPACES = ("jakarta", "javax")
_APIS = ("annotation/", "el/", "servlet/", "websocket/", "security/auth/message/")
_TOMCAT = ("catalina/", "coyote/", "el/", "jasper/", "juli/", "naming/", "tomcat/")


def container_first(*namespaces: str) -> tuple[tuple[str, bool], ...]:
    """WebappClassLoaderBase.filter, for a container whose APIs are under `jakarta` or `javax`."""
    rules = {f"{namespace}/{api}": True for namespace in namespaces for api in _APIS}
    rules |= {f"{namespace}/servlet/jsp/jstl/": False for namespace in namespaces}
    rules |= {f"org/apache/{package}": True for package in _TOMCAT}
    return tuple((rules | {"javax/websocket/": True, "org/apache/tomcat/jdbc/": False}).items())


def web_loader(
    package: Package,
    parent: str,
    *,
    name: str = WEBAPP,
    namespaces: Iterable[str] = NAMESPACES,
    contexts: Iterable["Xml | None"] = (),
    resources: Resources | None = None,
) -> LoaderSpec:
    """`contexts` are the Context elements that configure the application, weakest first."""
    label = LIB.rstrip("/") if name == WEBAPP else f"{name}/{LIB.rstrip('/')}"
    path = _path(package, label, resources)
    settings = [x.get("delegate") for context in contexts if context is not None for x in context.findall("Loader")]
    loader = LoaderSpec(name, parent, tuple(path), web_classes=web_classes(package), follows_class_path=False)
    if settings and settings[-1] == "true":
        return loader
    return replace(loader, delegation="webapp", parent_first=container_first(*namespaces))


def _path(package: Package, label: str, resources: Resources | None) -> list[PathElement]:
    """StandardRoot's order: the jars of every mount come between WEB-INF/classes and the classes mounted after it."""
    main = Mounts()
    main.add(package)
    before, after = (resources.before, resources.after) if resources else (Mounts(), Mounts())
    jars: dict[str, PathElement] = {}
    for mounts, group in ((before, f"PreResources of {label}"), (main, label), (after, f"PostResources of {label}")):
        for name, jar in mounts.jars.items():
            jars.setdefault(name, PathElement(jar, unordered=group))  # a jar hides a later one of its name
    first = [PathElement(folder, own=True) for folder in (*before.classes, *main.classes)]
    last = [PathElement(folder, own=True) for folder in after.classes]
    return [*first, *jars.values(), *last]


def misplaced_jars(package: Package) -> tuple[tuple[str, str], ...]:
    """Jars outside WEB-INF are downloads, and lib-provided is for Spring Boot's launcher."""
    served = set(directly_in(package, LIB))
    return tuple(
        (package.entry(name), "a container loads only the names ending in .jar directly in WEB-INF/lib")
        for name in package.files("WEB-INF/")
        if name.lower().endswith(".jar") and name not in served and not name.startswith("WEB-INF/lib-provided/")
    )


def read_war(package: Package, context: Context) -> Launch:
    contexts = [package.xml("META-INF/context.xml")]
    folder = paths.real_path("..", package.path)
    resources = Resources(contexts, lambda base: paths.real_path(base, folder), context)
    webapp = web_loader(package, "app", contexts=contexts, resources=resources)
    absent = [os.path.basename(base) for base in resources.absent]
    message = f"context.xml mounts {some(absent)}, which is not here; scan the Tomcat base that has it"
    return Launch(
        name=without_version(package.name),
        loaders=(LoaderSpec("app", "platform"), webapp),
        application=WEBAPP,
        container_unknown=True,
        misplaced=misplaced_jars(package),
        gaps=(Gap("unknown-loader", message),) if absent else (),
    )
