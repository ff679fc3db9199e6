"""Tells which kind of application an archive or a folder is."""

from cpscan.inputs.context import Context
from cpscan.inputs.deployed import ear, quarkus, spring_boot, web
from cpscan.inputs.deployed.package import Package
from cpscan.inputs.launches import flat, run_by
from cpscan.model.launch import Launch, PathElement


def read_application(package: Package, context: Context) -> Launch | None:
    """An archive or folder that brings loaders of its own."""
    # A library may carry descriptors and web resources too.
    library = package.name.endswith(".jar")
    if package.name.lower().endswith(".ear") or (not library and package.has(ear.DESCRIPTOR)):
        return ear.read_ear(package, context)
    is_war = not library and any(map(package.has, web.MARKS))
    manifest = package.manifest()
    main = manifest.get("main-class", "")
    if main == quarkus.LAUNCHER:
        return quarkus.with_quarkus_loader(run_by(main, [PathElement(package.path)]), context)
    is_boot = spring_boot.LAUNCHER.fullmatch(main) or (
        (not library or "start-class" in manifest) and package.has("BOOT-INF/lib/")
    )
    # Under --provided, a Boot WAR is in a container.
    if is_boot and not (is_war and context.request.provided):
        return spring_boot.with_boot_loader(
            flat([PathElement(package.path)], filter(None, [main])), package, main, context
        )
    return web.read_war(package, context) if is_war else None
