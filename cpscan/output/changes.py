"""The wording of what a diff found besides findings."""

from cpscan.model.verdict import JarChange, WinnerChange, file_name
from cpscan.output.words import count, short_names, some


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
