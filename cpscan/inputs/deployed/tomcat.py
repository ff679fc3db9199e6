"""A Tomcat base: the app, common and shared loaders, and under them one for each web application."""

import os
import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from cpscan.formats import files
from cpscan.inputs import paths
from cpscan.inputs.context import Context
from cpscan.inputs.deployed.package import Exploded, open_package
from cpscan.inputs.deployed.tomcat_resources import Resources
from cpscan.inputs.deployed.web import NAMESPACES, WEBAPP, misplaced_jars, web_loader
from cpscan.inputs.launches import amend, choose, flat, with_gaps
from cpscan.inputs.settings_files import read_properties, read_settings_text
from cpscan.inputs.xml import Xml
from cpscan.model.artifact_names import without_version
from cpscan.model.gap import Gap
from cpscan.model.launch import Launch, LoaderSpec, PathElement

BOOTSTRAP = "org.apache.catalina.startup.Bootstrap"
COMMON = "common"
_PROPERTIES = "conf/catalina.properties"
_USUAL_COMMON_PATH = "${catalina.base}/lib,${catalina.base}/lib/*.jar,${catalina.home}/lib,${catalina.home}/lib/*.jar"


def is_base(folder: str) -> bool:
    package = Exploded(folder)
    return package.has(_PROPERTIES) or (package.has("webapps/") and any(map(package.has, ["conf/server.xml", "lib/"])))


def read_base(base: str, context: Context, environment: Mapping[str, str]) -> list[Launch]:
    """As catalina.sh would start it."""
    complete = files.exists(os.path.join(base, "bin/bootstrap.jar"))
    home = base if complete else paths.real_path(environment.get("CATALINA_HOME") or base, _root_of(base))
    juli = base if files.exists(f"{base}/bin/tomcat-juli.jar") else home
    own = filter(files.exists, [f"{home}/bin/bootstrap.jar", f"{juli}/bin/tomcat-juli.jar"])
    path = [replace(x, own=False) for x in paths.elements([*_setenv_class_path(base, home, environment), *own], base)]
    return applications(flat(path), {"catalina.base": base, "catalina.home": home}, context)


def _root_of(base: str) -> str:
    """What a path in the environment is relative to."""
    return base if files.in_image(base) else "."


def applications(jvm: Launch, properties: Mapping[str, str], context: Context) -> list[Launch]:
    """One launch for each application with code in it. `properties` are the JVM's system properties."""
    base = properties["catalina.base"]
    settings = {"common.loader": _USUAL_COMMON_PATH, **properties, **read_properties(os.path.join(base, _PROPERTIES))}
    loaders = [LoaderSpec(COMMON, "app", _repositories("common.loader", settings))]
    if shared := _repositories("shared.loader", settings):
        loaders.append(LoaderSpec("shared", COMMON, shared))
    archives = [archive for element in loaders[0].path if (archive := context.archive(element.path))]
    namespaces = [x for x in NAMESPACES if any(f"{x}/servlet/Servlet.class" in y.rows for y in archives)][:1]
    jvm = amend(jvm, "app", main=())
    container = replace(
        jvm,
        name="tomcat",
        loaders=(*jvm.loaders, *loaders),
        application=loaders[-1].name,
        container_unknown=not namespaces,
    )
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
        resources = Resources(contexts, lambda text: paths.real_path(_expand(text, settings), base), context)
        apis = namespaces or NAMESPACES
        webapp = web_loader(package, loaders[-1].name, namespaces=apis, contexts=contexts, resources=resources)
        webapp = replace(webapp, path=(*webapp.path, *map(PathElement, resources.absent)))
        if webapp.path:
            launch = replace(
                container,
                name=without_version(name),
                loaders=(*container.loaders, webapp),
                application=WEBAPP,
                misplaced=misplaced_jars(package),
            )
            launches.append(launch)
    return launches or [container]


def _setenv_class_path(base: str, home: str, environment: Mapping[str, str]) -> list[str]:
    """What setenv.sh plainly assigns; the script is never run."""
    scripts = [path for folder in (base, home) if files.is_file(path := f"{folder}/bin/setenv.sh")]
    variables = {
        **environment,
        "CATALINA_BASE": files.as_seen(base),
        "CATALINA_HOME": files.as_seen(home),
        "CLASSPATH": "",
    }
    for name, value in re.findall(r"(?m)^(?:export +)?(\w+)=(.*)", read_settings_text(scripts[0]) if scripts else ""):
        bare = re.sub(r"""["']|\s+#.*|;.*""", "", value).strip()
        variables[name] = re.sub(r"\$\{?(\w+)\}?", lambda found: variables.get(found[1], ""), bare)
    return [part for part in variables["CLASSPATH"].split(":") if part]


def _expand(text: str, settings: Mapping[str, str]) -> str:
    return re.sub(r"\$\{([^}]+)\}", lambda found: settings.get(found[1], found[0]), text)


def _repositories(key: str, settings: Mapping[str, str]) -> tuple[PathElement, ...]:
    """Tomcat passes over a folder that is not there; a jar that is named and absent is worth a finding."""
    found: dict[str, PathElement] = {}
    for item in re.findall(r'"[^"]*"|[^,"\s][^,]*', _expand(settings.get(key, ""), settings)):
        path = paths.real_path(item.strip().strip('"').removeprefix("file:"), settings["catalina.base"])
        if path.endswith("*.jar"):
            folder = os.path.dirname(path)
            for name in paths.listing(folder):
                if name.lower().endswith(".jar") and files.is_file(jar := paths.real_path(name, folder)):
                    found.setdefault(jar, PathElement(jar, unordered=path))
        elif path.endswith(".jar") or files.is_folder(path):
            found.setdefault(path, PathElement(path))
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
        places = {x: y for x, y in places.items() if y.endswith(".war") or files.is_folder(f"{app_base}/{y}/WEB-INF")}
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


def _seconds(file: str) -> int:
    return int(os.path.getmtime(file))


def _served(path: str) -> str:
    """Tomcat serves the folder beside a WAR, unless it unpacked that from another build of the WAR."""
    folder = path.removesuffix(".war")
    war, tracker = f"{folder}.war", f"{folder}/META-INF/war-tracker"
    if not files.is_file(war):
        return path
    # An image's times are not kept. Its WAR was, as a rule, copied over what an earlier start left.
    stale = files.exists(tracker) and (files.in_image(war) or _seconds(tracker) != _seconds(war))
    return folder if files.is_folder(folder) and not stale else war
