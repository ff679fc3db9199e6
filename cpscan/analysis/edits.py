"""A launch as it would be after an edit."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from cpscan.inputs.coordinates import coordinate_of
from cpscan.inputs.launches import amend
from cpscan.model.edit import Add, Edit, MoveBefore, Remove
from cpscan.model.errors import InputError
from cpscan.model.launch import Dependency, Launch, LoaderSpec, PathElement


def edited(launch: Launch, edit: Edit, named_by_manifests: Collection[str] = ()) -> Launch:
    """Raises InputError if the launch has no such entry to edit."""
    if isinstance(edit, Remove):
        return _without(launch, edit.entry, named_by_manifests)
    loader = loader_with(launch, edit.entry)
    if loader is None:
        raise InputError(f"no loader's path lists {edit.entry}")
    element = next(element for element in loader.path if element.path == edit.entry)
    if isinstance(edit, MoveBefore):
        path = [x for x in loader.path if x.path != edit.entry]
        position = next((at for at, x in enumerate(path) if x.path == edit.other), None)
        if position is None:
            raise InputError(f"the path of the loader {loader.name} does not list {edit.other}")
        path.insert(position, replace(element, unordered=None))
    elif isinstance(edit, Add):
        path = [*loader.path, PathElement(edit.file, edit.coordinate, unordered=element.unordered)]
    else:
        successor = replace(element, path=edit.file, coordinate=edit.coordinate)
        if launch.build and element.node and element.coordinate and edit.coordinate:
            old, new = (f"{x.module}:{x.version}" for x in (element.coordinate, edit.coordinate))
            successor = replace(successor, node=element.node.replace(old, new))
            edges = tuple(_rewired(edge, element, successor, dict(edit.asks)) for edge in launch.build.dependencies)
            launch = replace(launch, build=replace(launch.build, dependencies=edges))
        path = [successor if x.path == edit.entry else x for x in loader.path]
    return amend(launch, loader.name, path=tuple(path))


def _rewired(edge: Dependency, old: PathElement, new: PathElement, asks: Mapping[str, str]) -> Dependency:
    """The edge once `new` stands for `old`: other versions win and lose now."""
    assert old.coordinate and new.coordinate and new.node
    if edge.target == old.node:
        asked, jar = (edge.requested, edge.requested_path) if edge.requested else (old.coordinate.version, old.path)
        if asked == new.coordinate.version:
            return Dependency(edge.source, new.node)
        return Dependency(edge.source, new.node, asked, jar)
    if edge.source == old.node:
        target = coordinate_of(edge.target)
        lost = asks.get(target.module) if target and asks.get(target.module) != target.version else None
        return Dependency(new.node, edge.target, lost)
    return edge


def _without(launch: Launch, entry: str, named_by_manifests: Collection[str]) -> Launch:
    if loader := loader_with(launch, entry):
        after = amend(launch, loader.name, path=tuple(x for x in loader.path if x.path != entry))
    else:
        prepended = tuple(path for path in launch.vm.boot_prepend if path != entry)
        appended = tuple(path for path in launch.vm.boot_append if path != entry)
        after = replace(launch, vm=replace(launch.vm, boot_prepend=prepended, boot_append=appended))
    if entry in named_by_manifests:
        after = replace(after, removed=(*launch.removed, entry))
    if after == launch:
        raise InputError(f"no loader's path lists {entry}")
    return after


def loader_with(launch: Launch, entry: str) -> LoaderSpec | None:
    """The first loader whose path lists the entry."""
    return next((loader for loader in launch.loaders if any(x.path == entry for x in loader.path)), None)
