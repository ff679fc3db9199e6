"""`cpscan fix`: search for a plan, have the build tool prove it, and edit the build."""

import logging
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

from msgspec.structs import replace

from cpscan.api import gaps
from cpscan.api.analysis import check_all
from cpscan.api.planning import model_of, published_for
from cpscan.api.queries import Progress, Target, prepare
from cpscan.api.session import Session
from cpscan.fixes.conflicts import is_about_linking, modules_of
from cpscan.fixes.held_back import members_held_back
from cpscan.fixes.moves import Options
from cpscan.fixes.outcomes import State, Trouble, messages
from cpscan.fixes.planning import plan_of
from cpscan.fixes.resolving import BuildTrials
from cpscan.fixes.search import Search
from cpscan.fixes.trials import ModelTrials, Trials
from cpscan.gate.policy import Policy
from cpscan.inputs.builds import lookups
from cpscan.inputs.builds.editing import write_all
from cpscan.inputs.builds.mirror import Mirror
from cpscan.inputs.builds.project_input import ProjectInput, project_input
from cpscan.inputs.builds.repositories import Repositories, Tool
from cpscan.inputs.builds.tool import run_tool
from cpscan.model.errors import InputError
from cpscan.model.launch import Launch
from cpscan.model.phrases import some
from cpscan.model.plan import Fix
from cpscan.model.request import Request
from cpscan.model.verdict import DEFAULTS, Settings, fails, least_failing

log = logging.getLogger("cpscan")
_NO_PROJECT = "the input is not a Maven or Gradle project, so there is no build to edit"


def fix(
    target: Target = (),
    settings: Settings = DEFAULTS,
    *,
    keep: Sequence[str] = (),
    offline: bool = False,
    write: bool = False,
    progress: Progress | None = None,
) -> Fix:
    """The smallest change that makes a classpath link. `keep` holds versions fixed, each named as group:artifact."""
    session, policy = prepare(target, settings, progress)
    if malformed := [name for name in keep if name.count(":") != 1 or not all(name.split(":"))]:
        raise InputError(f"--keep takes GROUP:ARTIFACT, with no version, not '{malformed[0]}'")
    if offline:  # both tools know the option
        session = session.beside(replace(session.request, build_args=(*session.request.build_args, "--offline")))
    project = project_input(session.request, session.launches)
    tool = None if offline else _tool(project, session.request)
    checked = check_all(session, policy)
    model = model_of(checked, policy, Repositories(published_for(session), tool))
    _refuse_unknown(keep, model.start)
    if not project:
        result, _ = _search(model, model, policy, keep)
        return replace(result, by_hand=_NO_PROJECT) if result.plan else result
    is_quiet = policy.fail_on in ("error", "never") and not model.start.troubles("error")
    if is_quiet and (held_back := set(members_held_back(model, keep))):
        model = model_of(checked, policy, model.repositories, held_back=held_back)
    with tempfile.TemporaryDirectory(prefix="cpscan-") as scratch:
        mirror = Mirror(scratch, project.files)
        trials = BuildTrials(model, mirror, lambda: _resolve(session, project.moved(mirror.path_of)), keep)
        result, end = _search(trials, model, policy, keep)
    if not result.plan:
        return result
    draft, steps = trials.draft_of(end.changes)
    result = replace(result, plan=replace(result.plan, steps=steps, resolved_by=project.tool))
    if draft.by_hand:
        return replace(result, by_hand=draft.by_hand)
    result = replace(result, diff="".join(file.diff() for file in draft.changed()))
    if write:
        write_all(draft.changed())
        result = replace(result, written=tuple(file.path for file in draft.changed()))
    return result


def _search(trials: Trials, model: ModelTrials, policy: Policy, keep: Sequence[str]) -> tuple[Fix, State]:
    fail_on = least_failing(policy.fail_on)

    def is_problem(trouble: Trouble) -> bool:
        return trouble.finding.rule in policy.rules and fails(trouble.finding, fail_on)

    def is_wanted(trouble: Trouble) -> bool:
        """Once the gate passes, a link that the build's own pin has broken is mended too."""
        if is_problem(trouble):
            return True
        is_last = not any(map(is_problem, search.state.troubles()))
        return is_last and trouble.finding.rule in policy.rules and is_about_linking(trouble)

    options = Options(keep, thorough=True, warnings=fail_on != "error")
    search = Search(trials, model, options, is_wanted)
    with _without_command_lines():
        end = search.run()
    failures = [failure for failure in search.failures if is_problem(failure.trouble)]
    result = Fix(
        problems=messages(list(filter(is_problem, model.start.troubles()))),
        plan=plan_of(model.start, end, model.steps.draft(end.changes)[1]),
        attempts=tuple(attempt for failure in failures for attempt in failure.attempts),
        notes=tuple(dict.fromkeys(_notes([failure.trouble for failure in failures], model, keep))),
    )
    return result, end


@contextmanager
def _without_command_lines() -> Iterator[None]:
    """The first run of the build tool has shown its command line. For the many others, the search says what it does."""

    def is_news(record: logging.LogRecord) -> bool:
        return record.funcName != run_tool.__name__

    log.addFilter(is_news)
    try:
        yield
    finally:
        log.removeFilter(is_news)


def _notes(troubles: Sequence[Trouble], model: ModelTrials, keep: Sequence[str]) -> Iterator[str]:
    """What limited the search for these findings."""
    for trouble in troubles:
        libraries = trouble.scanned.libraries
        if not is_about_linking(trouble):
            continue
        modules = sorted(modules_of(trouble))
        if not modules:
            yield f"no jar of this finding has a coordinate and a version to choose: {trouble.finding.message}"
        if kept := sorted(
            {x.module for name in modules for x in libraries.family(libraries.by_module[name])} & {*keep}
        ):
            yield f"--keep holds {some(kept)}"
        if modules:
            where = "" if model.repositories.has_tool else " on disk"
            yield f"no release{where} of {' or '.join(modules[:4])} was found that links and does no harm"
        for module in modules:
            if reason := model.repositories.why_unlisted(module):
                yield f"the versions of {module} could not be listed: {reason}"


def _tool(project: ProjectInput | None, request: Request) -> Tool | None:
    if project and project.tool == "Gradle":
        return lookups.gradle(project.folder, project.gradle_paths, request)
    if project or shutil.which("mvn"):
        return lookups.maven(project.root if project else None, request)
    log.warning("mvn is not on PATH, so only the jars on disk can be tried")
    return None


def _resolve(session: Session, request: Request) -> list[Launch]:
    return [gaps.without_foreign_mains(engine, request) for engine in session.beside(request).engines]


def _refuse_unknown(keep: Sequence[str], start: State) -> None:
    if not keep:
        return
    known = sorted({module for scanned in start.scans for module in scanned.libraries.by_module})
    for module in keep:
        if module not in known:
            close = "".join(f"; did you mean {name}?" for name in get_close_matches(module, known, n=1))
            raise InputError(f"--keep {module}: no library on the classpath has that name{close}")
