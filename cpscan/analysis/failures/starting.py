"""Entry points that cannot be loaded."""

from collections.abc import Iterator

from msgspec.structs import replace

from cpscan.analysis.entry_points import EntryPoints
from cpscan.analysis.failures.classes import ClassFailures
from cpscan.analysis.failures.introspection import IntrospectionFailures
from cpscan.analysis.failures.suspect import AtStart, Suspect
from cpscan.analysis.linking import Linking
from cpscan.core.binding import MISSING
from cpscan.core.steps import Level
from cpscan.formats.names import binary_name
from cpscan.loading.defining import NOT_FOUND
from cpscan.model.failure import Failure, FailureKind, Stage

_AT_ONCE = (AtStart(Level.DIRECT),)


def starting_failures(
    linking: Linking, entry_points: EntryPoints, classes: ClassFailures, introspection: IntrospectionFailures
) -> Iterator[Suspect]:
    for class_, level in entry_points.components.items():
        if level == Level.DIRECT and (error := linking.error_of(class_)):
            yield Suspect(classes.of_error(error), _AT_ONCE)
    for root in entry_points.roots:
        found = linking.table.find(root.loader, root.name)
        triggers = root.after or _AT_ONCE
        if found == MISSING:
            failure = Failure(
                kind=FailureKind.NO_CLASS,
                throws=NOT_FOUND,
                message=binary_name(root.name),
                culprit=root.name,
                holder=None,
                other=root.place.info if root.place else None,
                stage=Stage("loading-named", root.named_by),
            )
            yield Suspect(failure, triggers)
        elif found is None or not linking.binding.is_linked(found):
            continue
        elif error := linking.error_of(found):
            yield Suspect(classes.of_error(error), triggers)
        elif root.is_main:
            # The launcher finds `main` by reflection.
            for failure in introspection.of_listing(found, "getMethods"):
                yield Suspect(replace(failure, stage=Stage("finding-main", binary_name(root.name))), _AT_ONCE)
    yield from introspection.by_frameworks(entry_points.container)
