"""The generated methods of a record, whose first call loads the types of all its components."""

from collections.abc import Iterator

from msgspec.structs import replace

from cpscan.analysis.failures.classes import ClassFailures
from cpscan.analysis.failures.object_methods import ObjectMethodCalls
from cpscan.analysis.failures.suspect import Suspect
from cpscan.analysis.linking import Linking
from cpscan.core.binding import MISSING
from cpscan.core.classfile import FINAL, STATIC
from cpscan.core.columns import NONE
from cpscan.core.hashing import hash_text, signature_of
from cpscan.formats.names import binary_name, classes_in
from cpscan.model.failure import Stage

_GENERATED = {
    "hashCode": signature_of("hashCode", "()I"),
    "equals": signature_of("equals", "(Ljava/lang/Object;)Z"),
    "toString": signature_of("toString", "()Ljava/lang/String;"),
}


def record_failures(linking: Linking, classes: ClassFailures) -> Iterator[Suspect]:
    """Any object may go through the methods of Object, so only the calls that are seen to get the record count."""
    table = linking.table
    calls = ObjectMethodCalls(linking)
    for record in _records_that_mention_a_missing_class(linking):
        file = table.file(record)
        components = [field for field in file.fields if not field.flags & STATIC] if file else []
        types = dict.fromkeys(name for field in components for name in classes_in(field.descriptor))
        missing = [name for name in types if table.find(table.loader_of(record), name) == MISSING]
        if missing and (sites := tuple(calls.on(record, _generated_methods(linking, record)))):
            stage = Stage("linking-call-site", binary_name(table.name(record)))
            for name in missing:
                yield Suspect(replace(classes.needed_by(record, name, MISSING), stage=stage), sites)


def _generated_methods(linking: Linking, record: int) -> set[str]:
    """The compiler makes its own methods final."""
    summary = linking.summary
    declared = {name: summary.declared(record, signature) for name, signature in _GENERATED.items()}
    return {name for name, method in declared.items() if method != NONE and summary.member_flags[method] & FINAL}


def _records_that_mention_a_missing_class(linking: Linking) -> Iterator[int]:
    summary, binding = linking.summary, linking.binding
    base = binding.platform_class(hash_text("java/lang/Record"))
    for record in filter(binding.is_linked, linking.hierarchy.subtypes_of({base}) if base >= 0 else ()):
        mentions = range(summary.first_mention[record], summary.first_mention[record + 1])
        if any(binding.type_class[summary.mentions[row]] == MISSING for row in mentions):
            yield record
