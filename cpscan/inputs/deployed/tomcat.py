"""A Tomcat base: the app, common and shared loaders, and under them one for each web application."""

import os
import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from cpscan.inputs import paths
from cpscan.inputs.context import Context
from cpscan.inputs.deployed.package import Exploded, open_package
from cpscan.inputs.deployed.web import WEBAPP, misplaced_jars, web_loader
from cpscan.inputs.launches import amend, choose, flat, with_gaps
from cpscan.inputs.text import read_text
from cpscan.inputs.xml import Xml
from cpscan.model.artifact_names import without_version
from cpscan.model.errors import InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import Element, Launch, LoaderSpec

BOOTSTRAP = "org.apache.catalina.startup.Bootstrap"
_PROPERTIES = "conf/catalina.properties"
_COMMON = "${catalina.base}/lib,${catalina.base}/lib/*.jar,${catalina.home}/lib,${catalina.home}/lib/*.jar"


def is_base(folder: str) -> bool:
    package = Exploded(folder)
    return package.has(_PROPERTIES) or (package.has("webapps/") and any(map(package.has, ["conf/server.xml", "lib/"])))


def read_base(base: str, context: Context) -> list[Launch]:
    """As catalina.sh would start it."""
    complete = os.path.exists(os.path.join(base, "bin/bootstrap.jar"))
    home = base if complete else paths.real_path(os.environ.get("CATALINA_HOME") or base)
    juli = base if os.path.exists(f"{base}/bin/tomcat-juli.jar") else home
    own = filter(os.path.exists, [f"{home}/bin/bootstrap.jar", f"{juli}/bin/tomcat-juli.jar"])
    path = [replace(x, own=False) for x in paths.elements([*_setenv_class_path(base, home), *own], base)]
    return applications(flat(path), {"catalina.base": base, "catalina.home": home}, context)


def applications(jvm: Launch, properties: Mapping[str, str], context: Context) -> list[Launch]:
    """One launch for each application with code in it. `properties` are the JVM's system properties."""
    base = properties["catalina.base"]
    settings = {"common.loader": _COMMON, **properties, **_read_properties(os.path.join(base, _PROPERTIES))}
    loaders = [LoaderSpec("common", "app", _repositories("common.loader", settings))]
    if shared := _repositories("shared.loader", settings):
        loaders.append(LoaderSpec("shared", "common", shared))
    archives = [archive for element in loaders[0].path if (archive := context.archive(element.path))]
    namespaces = [x for x in ("jakarta", "javax") if any(f"{x}/servlet/Servlet.class" in y.rows for y in archives)][:1]
    container = replace(
        amend(jvm, "app", main=()),
        name="tomcat",
        application=loaders[-1].name,
        container_unknown=not namespaces,
    )
    container = replace(container, loaders=(*container.loaders, *loaders))
    if not namespaces:
        container = with_gaps(
            container, Gap("unknown-loader", f"Tomcat's own jars are not in {base}; set CATALINA_HOME")
        )
    deployed = {name: (path, stated) for name, path, stated in _deployed(base, settings)}
    launches = []
    for name in choose({name: [f"{name}.war", f"/{name}"] for name in deployed}, context.request.project):
        path, stated = deployed[name]
        package = open_package(path, context)
        contexts = [
            Exploded(base).xml("conf/context.xml"),
            package.xml("META-INF/context.xml") if stated is None else stated,
        ]
        webapp = web_loader(package, loaders[-1].name, namespaces=namespaces or ["jakarta", "javax"], contexts=contexts)
        if webapp.path:
            launch = replace(
                container, name=without_version(name), application=WEBAPP, misplaced=misplaced_jars(package)
            )
            launches.append(replace(launch, loaders=(*container.loaders, webapp)))
    return launches or [container]


def _setenv_class_path(base: str, home: str) -> list[str]:
    """What setenv.sh plainly assigns; the script is never run."""
    scripts = [path for folder in (base, home) if os.path.isfile(path := f"{folder}/bin/setenv.sh")]
    variables = {**os.environ, "CATALINA_BASE": base, "CATALINA_HOME": home, "CLASSPATH": ""}
    for name, value in re.findall(r"(?m)^(?:export +)?(\w+)=(.*)", read_text(scripts[0]) if scripts else ""):
        bare = re.sub(r"""["']|\s+#.*|;.*""", "", value).strip()
        variables[name] = re.sub(r"\$\{?(\w+)\}?", lambda found: variables.get(found[1], ""), bare)
    return [part for part in variables["CLASSPATH"].split(":") if part]


def _read_properties(file: str) -> dict[str, str]:
    import javaproperties

    try:
        return javaproperties.loads(read_text(file)) if os.path.exists(file) else {}
    except javaproperties.InvalidUEscapeError as error:
        raise InputError(f"{file}: {error}") from None


def _expand(text: str, settings: Mapping[str, str]) -> str:
    return re.sub(r"\$\{([^}]+)\}", lambda found: settings.get(found[1], found[0]), text)


def _repositories(key: str, settings: Mapping[str, str]) -> tuple[Element, ...]:
    """Tomcat passes over a folder that is not there; a jar that is named and absent is worth a finding."""
    found: dict[str, Element] = {}
    for item in re.findall(r'"[^"]*"|[^,"\s][^,]*', _expand(settings.get(key, ""), settings)):
        path = paths.real_path(item.strip().strip('"').removeprefix("file:"), settings["catalina.base"])
        if path.endswith("*.jar"):
            folder = os.path.dirname(path)
            for name in paths.listing(folder):
                if name.lower().endswith(".jar") and os.path.isfile(jar := paths.real_path(name, folder)):
                    found.setdefault(jar, Element(jar, unordered=path))
        elif path.endswith(".jar") or os.path.isdir(path):
            found.setdefault(path, Element(path))
    return tuple(found.values())


def _deployed(base: str, settings: Mapping[str, str]) -> Iterator[tuple[str, str, "Xml | None"]]:
    """Each application's name, its WAR or folder, and the Context that the server holds for it."""
    conf = Exploded(os.path.join(base, "conf"))
    server = conf.xml("server.xml")
    hosts: list[Xml | None] = [*([] if server is None else server.iter("Host"))]
    for host in hosts or [None]:
        attributes = {"name": "localhost", "appBase": "webapps"} | ({} if host is None else dict(host.items()))
        app_base = paths.real_path(_expand(str(attributes["appBase"]), settings), base)
        places = {x.removesuffix(".war"): x for x in sorted(paths.listing(app_base))}
        places = {x: y for x, y in places.items() if y.endswith(".war") or os.path.isdir(f"{app_base}/{y}/WEB-INF")}
        folder = f"Catalina/{attributes['name']!s}"
        descriptors = [name for name in sorted(paths.listing(conf.entry(folder))) if name.endswith(".xml")]
        contexts = {name.removesuffix(".xml"): conf.xml(f"{folder}/{name}") for name in descriptors}
        for inline in [] if host is None else host.findall("Context"):
            contexts[inline.get("path", "").strip("/").replace("/", "#") or "ROOT"] = inline
        for name, element in contexts.items():
            if element is not None and (doc_base := element.get("docBase")):
                places[name] = _expand(doc_base, settings)
        for name, place in places.items():
            label = name if len(hosts) < 2 else f"{attributes['name']!s}/{name}"
            yield label, _served(paths.real_path(place, app_base)), contexts.get(name)


def _served(path: str) -> str:
    """Tomcat serves the folder beside a WAR, unless it unpacked that from another build of the WAR."""
    folder = path.removesuffix(".war")
    war, tracker = f"{folder}.war", f"{folder}/META-INF/war-tracker"
    if not os.path.isfile(war):
        return path
    stale = os.path.exists(tracker) and int(os.path.getmtime(tracker)) != int(os.path.getmtime(war))
    return folder if os.path.isdir(folder) and not stale else war
