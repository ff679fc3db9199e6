"""launch-refused: a main class or an agent that the launcher will not start."""

from collections.abc import Iterable, Iterator

from cpscan.model.finding import Finding
from cpscan.model.flaws import NoManifestHeader, StartRefusal, UnfitClass

RULE = "launch-refused"

_HEADERS = {"main": "Main-Class", "premain": "Premain-Class", "spring-boot": "Start-Class"}
_AGENT_METHOD = "public static void {}(String, Instrumentation)"
_METHODS = {
    "main": "public static void main(String[])",
    "spring-boot": "public static void main(String[])",
    "premain": _AGENT_METHOD.format("premain"),
    "agentmain": _AGENT_METHOD.format("agentmain"),
}


def check(refusals: Iterable[StartRefusal]) -> Iterator[Finding]:
    return map(_finding, refusals)


def _finding(refusal: StartRefusal) -> Finding:
    classes: tuple[str, ...] = ()
    if isinstance(refusal, UnfitClass):
        subject, classes = refusal.name, (refusal.name,)
        message = f"{refusal.name} in {refusal.entry.name} {refusal.objection}"
        fix = f"name the right class, or give this one `{_METHODS[refusal.role]}`"
    elif isinstance(refusal, NoManifestHeader):
        subject = _HEADERS[refusal.role]
        message = f"{refusal.entry.name} has no {subject} in its manifest"
        fix = f"add {subject} to its manifest, or name the jar that has it"
    else:
        subject = refusal.module
        message = f"the module {refusal.module} names no main class"
        fix = f"launch it as --module {refusal.module}/CLASS, or build its jar with --main-class"
    return Finding(
        rule=RULE,
        kind="fails",
        message=message,
        why="The launcher stops before the program starts.",
        fix=fix,
        classes=classes,
        entries=(refusal.entry.path,),
        subject=subject,
    )
