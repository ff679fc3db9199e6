"""What an image holds that its launch does not reach, and what its launch names that only a container has."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from cpscan.formats import files
from cpscan.inputs import paths
from cpscan.inputs.launches import with_gaps
from cpscan.model.gap import Gap
from cpscan.model.launch import NESTED, Launch
from cpscan.model.phrases import some

# Where Jetty, Tomcat, WildFly, Liberty, Payara and TomEE look for applications.
_DEPLOYED = re.compile(
    r".*/(?:webapps|deployments|dropins|apps|autodeploy)/(?:[^/]+\.[we]ar$|[^/]+(?=/WEB-INF/(?:classes|lib)/))"
)
_ARCHIVES = (".jar", ".war", ".ear")
_OF_THE_SYSTEM = ("/usr/lib/jvm/", "/usr/share/ca-certificates-java/")


def unread_code(root: str, launches: Sequence[Launch]) -> list[Gap]:
    read = {x.path for launch in launches for loader in launch.loaders for x in loader.path}
    read |= {jar for launch in launches for jar, _ in launch.misplaced}
    read |= {path for launch in launches for path in (*launch.vm.module_path, *launch.vm.boot_append)}
    homes = tuple(f"{launch.java_home}/" for launch in launches if launch.java_home)
    found = [
        f"{place.rstrip('/')}/{name}"
        for place, names in files.walk(root)
        for name in names
        if name.lower().endswith(_ARCHIVES) or "/WEB-INF/" in place
    ]
    applications = dict.fromkeys(match[0] for match in map(_DEPLOYED.match, found) if match)
    passed_over = [x for x in applications if not any(path.startswith((f"{x}/", x + NESTED)) for path in read)]
    if passed_over:
        message = (
            f"the image holds {some([files.as_seen(x) for x in passed_over])}, for a server that cpscan does not "
            f"follow; name the application itself: '{passed_over[0]}'"
        )
        return [Gap("archive-passed-over", message, tuple(passed_over))]
    jars = dict.fromkeys(files.real_path(x) for x in found if x.lower().endswith(_ARCHIVES))
    skipped = (*homes, *(root + folder for folder in _OF_THE_SYSTEM))
    unread = tuple(jar for jar in jars if jar not in read and not jar.startswith(skipped))
    message = "in the image, but on no path of its launch; if the program loads them, name them as IMAGE!/PATH"
    return [Gap("unread-files", message, unread)] if unread else []


def without_volumes(launch: Launch, volumes: Iterable[str]) -> Launch:
    """An entry that a volume will supply is not missing."""
    folders = tuple(volume.rstrip("/") + "/" for volume in volumes)
    named = (element.path for loader in launch.loaders for element in loader.path)
    mounted = [x for x in named if f"{x}/".startswith(folders) and not paths.is_here(x)]
    if not mounted:
        return launch
    loaders = (
        replace(loader, path=tuple(x for x in loader.path if x.path not in mounted)) for loader in launch.loaders
    )
    message = f"the launch names {some([files.as_seen(x) for x in mounted])}, which a volume supplies"
    return with_gaps(replace(launch, loaders=tuple(loaders)), Gap("unknown-loader", message, tuple(mounted)))
