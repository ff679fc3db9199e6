"""Puts Java 8's API from ct.sym where the JDK's jars would be."""

from cpscan.loading.jdk.layout import Jdk
from cpscan.loading.jdk.symbols import ApiModule
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.launch import PathElement, VmOptions


def add_java_8_api(boot: Loader, jdk: Jdk, vm: VmOptions) -> None:
    """Call it before the loader is searched. It does nothing for any other kind of JDK."""
    module = jdk.modules[0] if jdk.release == 8 and jdk.modules else None
    if not isinstance(module, ApiModule) or not module.undocumented:
        return
    api, rest = (PlacedEntry(PathElement(module.path), entry) for entry in (module, module.undocumented))
    for place in (api, rest):
        place.loader, place.jdk = boot.name, True
    # The JDK follows -Xbootclasspath/p and the endorsed jars, and precedes -Xbootclasspath/a.
    appended = [place for place in boot.path if place.path in vm.boot_append]
    boot.path = [*(place for place in boot.path if place not in appended), api, *appended]
    boot.listing = [*(entry for entry in boot.listing if entry not in appended), api, *appended]
    # Nothing tells which undocumented names Java 8 has, so these yield to any entry that has the name.
    rest.assumed = True
    boot.assumed.append(rest)
