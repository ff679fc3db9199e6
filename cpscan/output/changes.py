"""The wording of a diff."""

from collections import defaultdict

from msgspec import structs

from cpscan.model.finding import SEVERITIES
from cpscan.model.gap import Gap
from cpscan.model.phrases import count, some
from cpscan.model.verdict import Diff, JarChange, WinnerChange, file_name
from cpscan.model.version import maven_order
from cpscan.output.display import short_names
from cpscan.output.gaps import merged_gaps, not_checked
from cpscan.output.overview import Overview, jdks


def diff_gaps(change: Diff) -> list[Gap]:
    """Those of the new side, then those that only the old side has."""
    new = merged_gaps(change.new.classpaths)
    only_old = (gap for gap in merged_gaps(change.old.classpaths) if gap not in new)
    return [*new, *(structs.replace(gap, message=f"on the old side, {gap.message}") for gap in only_old)]


def diff_summary(change: Diff) -> str:
    before, after = jdks(change.old.classpaths), jdks(change.new.classpaths)
    jars = count(len({_what_changed(jar) for jar in change.jars}), "jar")
    moved = {name for winner in change.winners for name in winner.classes}
    winners = f", and the winner of {count(len(moved), 'class')}" if moved else ""
    target = f"from {before} to {after}" if before and before != after else f"on {after}"
    return (
        f"{Overview(change.new).tally_of_new(SEVERITIES)}; {len(Overview(change.old).items):,} fixed. "
        f"{jars} changed{winners}, {target}{not_checked(diff_gaps(change))}"
    )


def with_modules_merged(change: Diff) -> Diff:
    """For people: a change that several modules share is listed once, with their names."""
    alike = defaultdict(list)
    for jar in change.jars:
        alike[_what_changed(jar)].append(jar)
    merged = (structs.replace(jars[0], classpath=some([jar.classpath for jar in jars])) for jars in alike.values())
    return structs.replace(change, jars=tuple(merged))


def jar_change(change: JarChange, several: bool) -> str:
    return f"{_what_changed(change)} in {change.classpath}" if several else _what_changed(change)


def _what_changed(change: JarChange) -> str:
    old, new = (file_name(entry.path) if entry else None for entry in (change.old, change.new))
    if not (change.old and change.new):
        return f"{new} added" if new else f"{old} removed"
    before, after = change.old.version, change.new.version
    if old == new:
        return f"{old} has other contents" if before == after else f"{old} {before or '?'} -> {after or '?'}"
    is_downgrade = before and after and maven_order(after) < maven_order(before)
    return f"{old} -> {new} (a downgrade)" if is_downgrade else f"{old} -> {new}"


def winner_change(change: WinnerChange, several: bool) -> str:
    names = short_names([change.old, change.new])
    text = f"{names[change.old]} -> {names[change.new]} for {count(len(change.classes), 'class')}"
    return f"{text}{f' in {change.classpath}' if several else ''}: {some(change.classes, 2)}"
