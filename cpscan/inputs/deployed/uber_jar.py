"""What the merge that made an uber-jar visibly broke. Other rules find a stale signature and an absent provider."""

from collections.abc import Iterator

from msgspec.structs import replace

from cpscan.core.classfile import ClassFile
from cpscan.formats.archive import Archive
from cpscan.formats.listing import VERSIONS
from cpscan.formats.names import SERVICES, binary_name, internal_name
from cpscan.inputs.context import Context, main_attributes
from cpscan.inputs.launches import loader_of
from cpscan.inputs.service_files import providers_in, service_of
from cpscan.inputs.shading.descriptors import descriptor_of, entries_in
from cpscan.inputs.shading.ingredients import versioned_classes
from cpscan.model.errors import FormatError
from cpscan.model.launch import Launch
from cpscan.model.merge import Loss, Merge


def with_merge(launch: Launch, context: Context) -> Launch:
    """The launch as it is, unless its class path is one jar that shows signs of a merge."""
    path = loader_of(launch, "app").path
    if launch.build or len(path) != 1 or not (archive := context.archive(path[0].path)):
        return launch
    try:
        losses = [*_overwritten(archive), *_relocated_services(archive)]
    except FormatError:
        losses = []  # the scan reports a damaged jar
    if not losses and all(gap.kind != "merged-jar" for gap in launch.gaps):
        return launch
    return replace(launch, merge=Merge(jar=archive.path, losses=(*losses, *_multi_release(archive))))


def _overwritten(archive: Archive) -> Iterator[Loss]:
    """Gradle's `jar` task can write several members of one name. The JVM finds the last."""
    if len(archive.rows) == len(archive.names):
        return
    hidden: dict[str, list[int]] = {}
    for row, name in enumerate(archive.names):
        if archive.rows[name] != row and (service_of(name) or descriptor_of(name)):
            hidden.setdefault(name, []).append(row)
    for name, rows in hidden.items():
        kept, others = archive.read(name), b"\n".join(map(archive.read_row, rows))
        if service := service_of(name):
            if lost := tuple(x for x in providers_in(others) if x not in providers_in(kept)):
                yield Loss(kind="providers", resource=name, entries=(archive.path,), reader=service, providers=lost)
        elif (descriptor := descriptor_of(name)) and not entries_in(others) <= entries_in(kept):
            reader = internal_name(descriptor.reader)
            yield Loss(kind="descriptor", resource=name, entries=(archive.path,), reader=reader)


def _relocated_services(archive: Archive) -> Iterator[Loss]:
    """Service files whose service is in another package now, and has no file under its new name."""
    services = {name: service for name in archive.meta_names if (service := service_of(name))}
    absent = {name: x for name, x in services.items() if f"{x}.class" not in archive.rows and not x.startswith("java/")}
    if not absent:
        return
    namesakes: dict[str, list[str]] = {}
    for member in archive.rows:
        if member.endswith(".class") and not member.startswith(VERSIONS):
            name = member.removesuffix(".class")
            namesakes.setdefault(_simple_name(name), []).append(name)
    for resource, service in absent.items():
        listed = [x for name in providers_in(archive.read(resource)) for x in namesakes.get(_simple_name(name), ())]
        for moved in namesakes.get(_simple_name(service), ()):
            providers = tuple(x for x in listed if x != moved and _is_subtype(x, moved, archive))
            if providers and SERVICES + binary_name(moved) not in archive.rows:
                yield Loss(
                    kind="relocated-service",
                    resource=resource,
                    entries=(archive.path,),
                    reader=moved,
                    providers=providers,
                )


def _simple_name(name: str) -> str:
    return name.rpartition("/")[2]


def _is_subtype(name: str, supertype: str, archive: Archive) -> bool:
    waiting, seen = [name], {name}
    while waiting:
        if (member := f"{waiting.pop()}.class") in archive.rows:
            file = ClassFile(archive.read(member))
            above = set(filter(None, [file.superclass, *file.interfaces])) - seen
            seen |= above
            waiting += above
    return supertype in seen


def _multi_release(archive: Archive) -> Iterator[Loss]:
    is_multi_release = main_attributes(archive.manifest_bytes).get("multi-release", "").lower() == "true"
    if not is_multi_release and versioned_classes(archive.meta_names):
        yield Loss(kind="multi-release", resource=VERSIONS, entries=(archive.path,))
