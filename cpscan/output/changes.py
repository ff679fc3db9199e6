"""The wording of a diff."""

from msgspec import structs

from cpscan.model.gap import Gap
from cpscan.model.verdict import Diff, JarChange, WinnerChange, file_name
from cpscan.model.words import count, some
from cpscan.output.digest import Digest, jdks
from cpscan.output.gaps import merged_gaps, not_checked
from cpscan.output.words import short_names


def diff_gaps(change: Diff) -> list[Gap]:
    """Those of the new side, then those that only the old side has."""
    new = merged_gaps(change.new.classpaths)
    only_old = (gap for gap in merged_gaps(change.old.classpaths) if gap not in new)
    return [*new, *(structs.replace(gap, message=f"on the old side, {gap.message}") for gap in only_old)]


def diff_summary(change: Diff) -> str:
    before, after = jdks(change.old.classpaths), jdks(change.new.classpaths)
    moved = count(sum(len(winner.classes) for winner in change.winners), "class")
    return (
        f"{Digest(change.new).tally(new=True)}; {len(Digest(change.old).items):,} fixed. "
        f"{count(len(change.jars), 'jar')} changed, and the winner of {moved}, "
        + (f"on {after}" if before == after else f"from {before} to {after}")
        + not_checked(diff_gaps(change))
    )


def jar_change(change: JarChange, several: bool) -> str:
    old, new = (file_name(entry.path) if entry else None for entry in (change.old, change.new))
    if old and new:
        text = f"{old} has other contents" if old == new else f"{old} -> {new}"
    else:
        text = f"{new} added" if new else f"{old} removed"
    return f"{text} in {change.classpath}" if several else text


def winner_change(change: WinnerChange, several: bool) -> str:
    names = short_names([change.old, change.new])
    text = f"{names[change.old]} -> {names[change.new]} for {count(len(change.classes), 'class')}"
    return f"{text}{f' in {change.classpath}' if several else ''}: {some(change.classes, 2)}"
