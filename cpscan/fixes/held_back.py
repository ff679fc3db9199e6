"""References that the build breaks by holding a library below the version that their jar was built against.

A scan only mentions one that it does not see run. But it can overlook a path, and to raise the version is safe.
"""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from cpscan.checks.linkage import RULES as LINKAGE_RULES
from cpscan.fixes.outcomes import Trouble
from cpscan.fixes.trials import ModelTrials
from cpscan.model.finding import Finding
from cpscan.model.releases import is_newer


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


def _is_excused(finding: Finding) -> bool:
    return finding.rule in LINKAGE_RULES and finding.kind == "optional" and bool(finding.members)


def _is_held_back(trouble: Trouble, model: ModelTrials, keep: Collection[str]) -> bool:
    libraries, build = trouble.scanned.libraries, model.steps.reader(trouble.scanned.launch.name)
    holder, *users = map(libraries.by_path.get, trouble.finding.entries)
    if not (holder and build and build.declares(holder.module)):
        return False
    if any(member.module in keep for member in libraries.family(holder)):
        return False
    asked = (libraries.built_against(user, holder) for user in users if user)
    return any(version and is_newer(version, holder.version) for version in asked)
