"""References that the build breaks by holding a library below the version that their jar was built against.

A scan only mentions one that it does not see run. But it can overlook a path, and to raise the version is safe.
"""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from cpscan.checks.linkage import RULES as LINKAGE_RULES
from cpscan.fixes.libraries import Library
from cpscan.fixes.outcomes import State, Trouble
from cpscan.fixes.trials import ModelTrials
from cpscan.model.finding import Finding
from cpscan.model.releases import is_newer, line_of


def members_held_back(model: ModelTrials, keep: Collection[str]) -> Iterator[str]:
    for trouble in model.start.troubles("info"):
        if _is_excused(trouble.finding) and _is_held_back(trouble, model, keep):
            yield from trouble.finding.members


def as_warning(finding: Finding, held_back: Collection[str]) -> Finding:
    """The search mends only warnings and errors that throw."""
    if not (_is_excused(finding) and any(member in held_back for member in finding.members)):
        return finding
    throws = "NoClassDefFoundError" if finding.rule == "missing-class" else "LinkageError"
    return replace(finding, severity="warning", throws=throws)


def newly_held_back(before: State, after: State) -> Iterator[Trouble]:
    """Where a downgrade leaves a library a major version behind. One broken link can hide the path to all others."""
    for old, new in zip(before.scans, after.scans, strict=True):
        for trouble in new.troubles("info") if old is not new else ():
            if _is_excused(trouble.finding) and (holder := _holder(trouble)):
                earlier = old.libraries.by_module.get(holder.module, holder)
                asked = [line_of(version)[0] for version in _built_against(trouble, holder)]
                if line_of(holder.version)[0] < min(line_of(earlier.version)[0], max(asked, default=0)):
                    yield trouble


def _is_excused(finding: Finding) -> bool:
    return finding.rule in LINKAGE_RULES and finding.kind == "optional" and bool(finding.members)


def _is_held_back(trouble: Trouble, model: ModelTrials, keep: Collection[str]) -> bool:
    holder, build = _holder(trouble), model.steps.reader(trouble.scanned.launch.name)
    if not (holder and build and build.declares(holder.module)):
        return False
    if any(member.module in keep for member in trouble.scanned.libraries.family(holder)):
        return False
    return any(is_newer(version, holder.version) for version in _built_against(trouble, holder))


def _holder(trouble: Trouble) -> Library | None:
    return trouble.scanned.libraries.by_path.get(trouble.finding.entries[0])


def _built_against(trouble: Trouble, holder: Library) -> Iterator[str]:
    libraries = trouble.scanned.libraries
    users = filter(None, map(libraries.by_path.get, trouble.finding.entries[1:]))
    return filter(None, (libraries.built_against(user, holder) for user in users))
