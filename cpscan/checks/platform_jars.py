"""Advice where `--provided` names a jar. The application's build cannot remove such a jar."""

from collections.abc import Sequence

from cpscan.checks.entry_labels import names_of
from cpscan.model.edit import StatedRemedy
from cpscan.model.entry import LoaderEntry
from cpscan.model.finding import Remedy
from cpscan.model.launch import PROVIDED
from cpscan.model.phrases import some


def is_provided(entry: LoaderEntry) -> bool:
    return entry.loader == PROVIDED


def is_removable(entry: LoaderEntry) -> bool:
    return not (entry.jdk or entry.own or is_provided(entry))


def removals(*entries: LoaderEntry, stated: LoaderEntry | None = None) -> tuple[Remedy, ...]:
    """For those that the build can remove. `stated` is the entry that the fix says to remove."""
    return tuple(
        StatedRemedy("remove", entry.path) if entry == stated else Remedy("remove", entry.path)
        for entry in filter(is_removable, entries)
    )


def fix_on_a_platform(entries: Sequence[LoaderEntry]) -> str | None:
    """What to do about entries that should not be there together. None if the platform supplies none of them."""
    named = list(zip(entries, names_of(entries)))
    supplied = [name for entry, name in named if is_provided(entry)]
    bundled = [name for entry, name in named if is_removable(entry)]
    if not supplied:
        return None
    if bundled:
        return f"the platform supplies {some(supplied)}: use that, and leave {some(bundled)} out of what you ship"
    if any(entry.own for entry in entries):
        return f"the platform supplies {some(supplied)}: change your own code to keep out of its way"
    return f"the platform supplies {some(supplied)}, so your build cannot mend this: tell whoever runs the platform"
