"""The generated methods of a record, whose first call loads the types of all its components."""

from collections.abc import Iterator

from msgspec.structs import replace

from cpscan.analysis.failures.classes import ClassFailures
from cpscan.analysis.failures.suspect import AtSite, Suspect
from cpscan.analysis.linking import Linking
from cpscan.core.binding import MISSING
from cpscan.core.classfile import FINAL, STATIC
from cpscan.core.columns import NONE
from cpscan.core.hashing import hash_text, signature_of
from cpscan.core.uses import sites_on
from cpscan.formats.names import binary_name, classes_in
from cpscan.model.failure import Stage

_GENERATED = {
    signature_of("hashCode", "()I"),
    signature_of("equals", "(Ljava/lang/Object;)Z"),
    signature_of("toString", "()Ljava/lang/String;"),
}


def record_failures(linking: Linking, classes: ClassFailures) -> Iterator[Suspect]:
    """Only calls on the record's own type count, since any object may go through those of Object."""
    table, summary = linking.table, linking.summary
    records = set(_records_that_mention_a_missing_class(linking))
    calls: dict[int, list[AtSite]] = {}
    for site in sites_on(linking.links, records):
        method = linking.links.member[summary.site_reference[site]]
        # The compiler makes its own methods final.
        if method != NONE and summary.member_signature[method] in _GENERATED and summary.member_flags[method] & FINAL:
            calls.setdefault(summary.member_class[method], []).append(AtSite(summary.method_of(site), site))
    for record, sites in calls.items():
        file = table.file(record)
        components = [field for field in file.fields if not field.flags & STATIC] if file else []
        for name in dict.fromkeys(name for field in components for name in classes_in(field.descriptor)):
            if table.find(table.loader_of(record), name) == MISSING:
                stage = Stage("linking-call-site", binary_name(table.name(record)))
                yield Suspect(replace(classes.needed_by(record, name, MISSING), stage=stage), tuple(sites))


def _records_that_mention_a_missing_class(linking: Linking) -> Iterator[int]:
    summary, binding = linking.summary, linking.binding
    base = binding.platform_class(hash_text("java/lang/Record"))
    for record in filter(binding.is_linked, linking.hierarchy.subtypes_of({base}) if base >= 0 else ()):
        mentions = range(summary.first_mention[record], summary.first_mention[record + 1])
        if any(binding.type_class[summary.mentions[row]] == MISSING for row in mentions):
            yield record
