"""What a baseline accepts of a scan, and what an update makes it accept."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import structs

from cpscan.gate.judging import identities, only_new, was_examined
from cpscan.gate.sections import Owner, Section, inherits, keys_to_read, own_key
from cpscan.model.comparison import compare, new_lesser_members
from cpscan.model.finding import Severity
from cpscan.model.identity import Identity
from cpscan.model.report import Classpath
from cpscan.model.verdict import Report, least_failing, rank


def checked(report: Report, owners: Sequence[Owner], sections: Mapping[str, Section]) -> Report:
    """The report with what the baseline holds set aside."""
    keys = keys_to_read(owners, sections)
    accepted = [owner.localised(_findings(sections, key)) for owner, key in zip(owners, keys)]
    report = only_new(report, accepted)
    levels = {sections[key].fail_on for key in keys if key in sections}
    notices = [
        f"the baseline was written with --fail-on {level}, so it holds no lesser finding; "
        f"to accept today's, run --update-baseline with --fail-on {report.fail_on}"
        for level in sorted(filter(None, levels))
        if rank(level) > rank(least_failing(report.fail_on)) and not report.passed
    ]
    return structs.replace(report, notices=(*report.notices, *notices))


def updated(report: Report, owners: Sequence[Owner], sections: Mapping[str, Section]) -> dict[str, Section]:
    """The sections once they accept the report. Those of other classpaths stay as they are."""
    result = dict(sections)
    rules = {rule.id for rule in report.rules}
    keys = [own_key(owner, sections) for owner in owners]
    for classpath, owner, key, read_key in zip(report.classpaths, owners, keys, keys_to_read(owners, sections)):
        level = least_failing(report.fail_on)
        if own := sections.get(key):
            earlier = owner.localised(own.findings)
            # An update that leaves out --fail-on must not take away what a stricter gate relies on.
            level = min(level, own.fail_on or level, key=rank)
        else:
            borrowed = owner.localised(_findings(sections, read_key))
            earlier = tuple(filter(owner.has_all_jars_of, borrowed))
            if inherits(owner, read_key, sections) and read_key not in keys:
                result.pop(read_key, None)
        result[key] = Section(fail_on=level, jars=owner.jars, findings=_entries(classpath, earlier, rules, level))
    return result


def _findings(sections: Mapping[str, Section], key: str) -> tuple[Identity, ...]:
    return sections[key].findings if key in sections else ()


def _entries(
    classpath: Classpath, earlier: Sequence[Identity], rules: Collection[str], level: Severity
) -> tuple[Identity, ...]:
    kept = [old for old in earlier if not was_examined(old, classpath, rules)]
    found = [now for now in identities(classpath) if rank(now.severity) >= rank(level)]
    new, _ = compare(found, kept)
    lesser = new_lesser_members(found, kept)
    return (*kept, *(now for position, now in enumerate(found) if position in new or lesser[position]))
