"""Classes that have changed since their jar was signed."""

from collections.abc import Iterator

from cpscan.analysis.failures.classes import ClassFailures
from cpscan.analysis.failures.suspect import Suspect, on_verifying
from cpscan.analysis.linking import Linking
from cpscan.core.columns import NONE
from cpscan.core.steps import Event, Steps
from cpscan.loading.defining import Definer, LoadErrorKind


def altered_classes(linking: Linking, classes: ClassFailures, steps: Steps | None) -> Iterator[Suspect]:
    """To take digests is slow. So after a search, only the classes that the program uses are read."""
    table = linking.table
    definer = Definer(linking.engine)
    for place in table.shards:
        if not (place.facts and place.facts.is_signed):
            continue
        used = [x for x in table.classes_in(place) if steps is None or steps.last(Event.VERIFY, x) != NONE]
        names = list(map(table.name, used))
        for class_, name, data in zip(used, names, place.entry.read_classes(names)):
            if isinstance(data, bytes) and place.facts.is_altered(place.entry.member(f"{name}.class") or "", data):
                error = definer.error_of(place, name)
                if error and error.kind is LoadErrorKind.ALTERED:
                    yield Suspect(classes.of_error(error), (on_verifying(class_),))
