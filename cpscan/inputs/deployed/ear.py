"""An enterprise archive: a loader for its libraries and EJB modules, and under it one for each WAR."""

import posixpath
from urllib.parse import unquote

from cpscan.inputs.context import Context
from cpscan.inputs.deployed.package import Package, Packed, directly_in, open_package
from cpscan.inputs.deployed.web import misplaced_jars, web_loader
from cpscan.inputs.xml import text_of
from cpscan.model.artifact_names import without_version
from cpscan.model.gap import Gap
from cpscan.model.launch import Launch, LoaderSpec, PathElement

DESCRIPTOR = "META-INF/application.xml"
_EAR = "ear"
_NOTE = "servers differ in how they arrange an EAR's loaders; each WAR is taken to look in itself first, as in Tomcat"
_NOT_SCANNED = "a client module, which has a loader of its own; unpack it and scan it apart"


def read_ear(package: Package, context: Context) -> Launch:
    files = package.files("")
    library, ejbs, wars, connectors, clients = _modules(package, files)
    applications = {name: _open_module(package, name, context) for name in wars}
    shared = [*(directly_in(package, library) if library else []), *ejbs]
    manifests = [(name, war.manifest()) for name, war in applications.items()]
    manifests += [(name, context.manifest(package.entry(name))) for name in shared]
    for name, manifest in manifests:
        for url in manifest.get("class-path", "").split():
            member = posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(url)))
            if member in files and member not in shared:
                shared.append(member)
                manifests.append((member, context.manifest(package.entry(member))))
    # The jars of a resource adapter, at any depth, are visible to every module (the Jakarta EE platform's rule).
    adapters = [_open_module(package, name, context) for name in connectors]
    in_adapters = [rar.entry(name) for rar in adapters for name in rar.files("") if name.endswith(".jar")]
    label = f"{package.name}'s libraries"
    path = (
        *(PathElement(package.entry(name), own=name in ejbs, unordered=label) for name in shared),
        *(PathElement(jar, unordered=label) for jar in in_adapters),
    )
    webapps = [web_loader(war, _EAR, name=name) for name, war in applications.items()]
    within = tuple(f"{name}/" for name in [*wars, *connectors, *clients])
    stray = [x for x in files if x.endswith(".jar") and x not in shared + clients and not x.startswith(within)]
    reason = "it is not in the EAR's library folder, not a declared module, and no Class-Path names it"
    return Launch(
        name=without_version(package.name),
        loaders=(LoaderSpec("app", "platform"), LoaderSpec(_EAR, "app", path, follows_class_path=False), *webapps),
        application=webapps[0].name if len(webapps) == 1 else _EAR,
        container_unknown=True,
        misplaced=(
            *((package.entry(name), reason) for name in stray),
            *(jar for war in applications.values() for jar in misplaced_jars(war)),
        ),
        gaps=(
            Gap("unknown-loader", _NOTE),
            *(Gap("unread-files", _NOT_SCANNED, (package.entry(name),)) for name in clients),
        ),
    )


def _modules(package: Package, files: list[str]) -> tuple[str, list[str], list[str], list[str], list[str]]:
    """The library folder, then the EJB, web, connector and client modules."""
    descriptor = package.xml(DESCRIPTOR)
    if descriptor is None:
        top = list(dict.fromkeys(name.partition("/")[0] for name in files))
        ejbs, wars, connectors = ([name for name in top if name.endswith(x)] for x in (".jar", ".war", ".rar"))
        return "lib/", ejbs, wars, connectors, []

    def named(path: str) -> list[str]:
        names = (text_of(x, ".").lstrip("/") for x in descriptor.findall(f"module/{path}"))
        return list(dict.fromkeys(filter(None, names)))

    renamed = descriptor.find("library-directory")
    library = "lib" if renamed is None else text_of(renamed, ".")
    folder = library and library.strip("/") + "/"
    return folder, named("ejb"), named("web/web-uri"), named("connector"), named("java")


def _open_module(package: Package, name: str, context: Context) -> Package:
    if isinstance(package, Packed) and package.has(f"{name}/"):
        return Packed(package.archive, f"{name}/")
    return open_package(package.entry(name), context)
