"""A launch as it would be after an edit."""

from collections.abc import Collection

from msgspec.structs import replace

from cpscan.inputs.launches import amend
from cpscan.model.edit import Edit, MoveBefore, Remove
from cpscan.model.errors import InputError
from cpscan.model.launch import Launch, LoaderSpec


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
    else:
        successor = replace(element, path=edit.file, coordinate=edit.coordinate)
        path = [successor if x.path == edit.entry else x for x in loader.path]
    return amend(launch, loader.name, path=tuple(path))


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
