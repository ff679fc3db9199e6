"""A web application's loader, as Tomcat builds it."""

from collections.abc import Iterable

from msgspec.structs import replace

from cpscan.inputs.deployed.package import Package, directly_in
from cpscan.inputs.deployed.web_xml import WEB_XML, web_classes
from cpscan.inputs.xml import Xml
from cpscan.model.artifact_names import without_version
from cpscan.model.launch import Element, Launch, LoaderSpec

WEBAPP = "webapp"
_CLASSES, _LIB = "WEB-INF/classes/", "WEB-INF/lib/"
MARKS = (_CLASSES, _LIB, WEB_XML)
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
    namespaces: Iterable[str] = ("jakarta", "javax"),
    contexts: Iterable["Xml | None"] = (),
) -> LoaderSpec:
    """`contexts` are the Context elements that configure the application, weakest first."""
    path = [Element(package.entry(_CLASSES), own=True)] if package.has(_CLASSES) else []
    label = _LIB.rstrip("/") if name == WEBAPP else f"{name}/{_LIB.rstrip('/')}"
    path += [Element(package.entry(jar), unordered=label) for jar in directly_in(package, _LIB)]
    settings = [x.get("delegate") for context in contexts if context is not None for x in context.findall("Loader")]
    loader = LoaderSpec(name, parent, tuple(path), web_classes=web_classes(package), follows_class_path=False)
    if settings and settings[-1] == "true":
        return loader
    return replace(loader, delegation="webapp", parent_first=container_first(*namespaces))


def misplaced_jars(package: Package) -> tuple[tuple[str, str], ...]:
    """Jars outside WEB-INF are downloads, and lib-provided is for Spring Boot's launcher."""
    served = set(directly_in(package, _LIB))
    return tuple(
        (package.entry(name), "a container loads only the names ending in .jar directly in WEB-INF/lib")
        for name in package.files("WEB-INF/")
        if name.lower().endswith(".jar") and name not in served and not name.startswith("WEB-INF/lib-provided/")
    )


def read_war(package: Package) -> Launch:
    webapp = web_loader(package, "app", contexts=[package.xml("META-INF/context.xml")])
    return Launch(
        name=without_version(package.name),
        loaders=(LoaderSpec("app", "platform"), webapp),
        application=WEBAPP,
        container_unknown=True,
        misplaced=misplaced_jars(package),
    )
