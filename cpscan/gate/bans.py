"""The rule `banned`."""

from collections.abc import Iterator, Mapping, Sequence

from cpscan.gate.config import Ban
from cpscan.model.finding import Finding, Remedy
from cpscan.model.identity import Artifacts
from cpscan.model.launch import PROVIDED
from cpscan.model.report import Classpath
from cpscan.model.verdict import entries_of, file_name

Holders = Mapping[str, Sequence[str]]  # an entry's classes in some package


def class_pattern(package: str) -> str:
    """A ban on a package takes in its subpackages."""
    return package.removesuffix("*").removesuffix(".") + ".*"


def banned(classpath: Classpath, bans: Sequence[Ban], holders: Mapping[str, Holders]) -> Iterator[Finding]:
    entries = entries_of(classpath)
    artifacts = Artifacts(entries)
    shipped = {entry.path for loader in classpath.loaders if loader.name != PROVIDED for entry in loader.entries}
    for ban in dict.fromkeys(bans):
        for path, entry in entries.items():
            classes = holders[ban.package].get(path, ()) if ban.package else ()
            if entry.jdk or not (classes or (ban.artifact and artifacts.matches(path, ban.artifact))):
                continue
            name = file_name(path)
            fix = f"remove {entry.coordinate or name}, or exclude it from the dependency that brings it in"
            if path not in shipped:
                fix = f"the platform supplies {name}: use a platform without it, or ignore the finding"
            yield Finding(
                rule="banned",
                kind="package" if ban.package else "artifact",
                message=f"{name} holds the banned package {ban.package}" if ban.package else f"{name} is banned",
                why=ban.reason,
                fix=fix,
                classes=tuple(sorted(classes)),
                entries=(path,),
                subject=ban.package or "",
                remedies=(Remedy("remove", path),) if path in shipped else (),
            )
