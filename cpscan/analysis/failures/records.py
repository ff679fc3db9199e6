"""The generated methods of a record, whose first call loads the types of all its components."""

from collections.abc import Iterator

from msgspec.structs import replace

from cpscan.analysis.failures.classes import ClassFailures
from cpscan.analysis.failures.suspect import AtEvent, Suspect
from cpscan.analysis.linking import Linking
from cpscan.core.binding import MISSING
from cpscan.core.classfile import FINAL, STATIC
from cpscan.core.columns import NONE
from cpscan.core.exposure import RUNS
from cpscan.core.hashing import hash_text, signature_of
from cpscan.core.steps import Edge, Event, Steps
from cpscan.formats.names import binary_name, classes_in
from cpscan.model.failure import Stage

_GENERATED = [
    signature_of("hashCode", "()I"),
    signature_of("equals", "(Ljava/lang/Object;)Z"),
    signature_of("toString", "()Ljava/lang/String;"),
]


def record_failures(linking: Linking, classes: ClassFailures, steps: Steps) -> Iterator[Suspect]:
    table, summary, binding = linking.table, linking.summary, linking.binding
    base = binding.platform_class(hash_text("java/lang/Record"))
    for record in filter(binding.is_linked, linking.hierarchy.subtypes_of({base}) if base >= 0 else ()):
        mentions = range(summary.first_mention[record], summary.first_mention[record + 1])
        if all(binding.type_class[summary.mentions[row]] != MISSING for row in mentions):
            continue
        methods = [x for x in (summary.declared(record, y) for y in _GENERATED) if _is_called(linking, steps, x)]
        file = table.file(record) if methods else None
        components = [field for field in file.fields if not field.flags & STATIC] if file else []
        for name in dict.fromkeys(name for field in components for name in classes_in(field.descriptor)):
            if table.find(table.loader_of(record), name) == MISSING:
                stage = Stage("linking-call-site", binary_name(table.name(record)))
                failure = replace(classes.needed_by(record, name, MISSING), stage=stage)
                yield Suspect(failure, tuple(AtEvent(Event.ENTER, method) for method in methods))


def _is_called(linking: Linking, steps: Steps, method: int) -> bool:
    """The compiler makes its own methods final. That the JDK may call one back is no sign that it does."""
    if method == NONE or not linking.summary.member_flags[method] & FINAL:
        return False
    step = steps.exposing(Event.ENTER, method, RUNS)
    return step != NONE and steps.site[step] != NONE and steps.edge[step] == Edge.CALL
