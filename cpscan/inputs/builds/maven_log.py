"""The output of Maven's dependency plugin, as a log or as a file, into modules."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from cpscan.inputs import paths
from cpscan.inputs.builds import maven_nodes
from cpscan.inputs.builds.branches import BRANCH, cut_short
from cpscan.inputs.builds.maven_nodes import ROOT, Module, read_node, whole_node
from cpscan.inputs.launches import UNNAMED
from cpscan.model.errors import InputError
from cpscan.model.secrets import redact

_LEVEL = re.compile(r"(?m)^.{0,80}?\[(?:INFO|WARN(?:ING)?|ERROR)\] ?(?:\[stdout\] )?")
_DEBUG = re.compile(r"(?m)^.{0,80}?\[DEBUG\] .*\n")
_SIGNS = re.compile(
    r"Scanning for projects\.\.\.|\[(?:INFO|ERROR)\] |The following files have been resolved|Dependencies classpath:"
    r"""|<graphml\b|"groupId"\s*:|digraph "|"""
    # A root or a dependency, which `a.jar:b.jar:c.jar:d.jar` is not.
    r"(?m:^(?:-?\d+ )?(?:[\w.-]++:){2}(?:jar|war|pom|ear|bundle):[\w.-]++ *$)|"
    r"(?:[-─\d] (?:[\w.-]++:){4,5}(?:compile|runtime))"
)
_PROJECT = re.compile(r"-+< ([\w.-]+:[\w.-]+) >-+")
_GOAL = re.compile(r"--- (?:maven-)?([\w.-]+?)(?:-plugin)?:([^\s:]+):([\w-]+) .*@ (\S+) ---")
_NO_POM = re.compile(r"The POM for ([\w.-]+:[\w.-]+):\S*?([^\s:]+) is (missing|invalid)")
# The XML parser's account of a fault quotes the text around it, which may be any part of a password.
_SETTINGS_FAULT = re.compile(r"(Non-parseable settings .{1,500}?): .*?((?:, line \d+, column \d+)?)$", re.MULTILINE)
_LIST_HEADING = "The following files have been resolved"


@dataclass
class MavenReport:
    modules: dict[str, Module] = field(default_factory=dict)
    without_pom: dict[str, str] = field(default_factory=dict)  # group:artifact:version, and what is wrong
    packaged: bool = False  # the same command built the jars
    asked: bool = False  # cpscan's extension gave it, so each list is exactly a class path


def is_maven(text: str) -> bool:
    return bool(_SIGNS.search(text))


def failure_in(log: str) -> str:
    """The first lines of Maven's own account."""
    log = redact(_SETTINGS_FAULT.sub(r"\1\2", log))
    errors = re.findall(r"(?m)^.{0,40}?\[(?:ERROR|FATAL)\] +(\S.*)", log)
    return " ".join(list(takewhile(lambda line: not line.startswith(("->", "To see")), errors))[:3])[:600]


def read_maven(log: str) -> MavenReport:
    _refuse_failure(log)
    text = "\n".join(line.rstrip() for line in _LEVEL.sub("", _DEBUG.sub("", log)).split("\n")) + "\n"
    report = MavenReport(without_pom={f"{module}:{version}": what for module, version, what in _NO_POM.findall(log)})
    _read_lines(text.split("\n"), report)
    for reader in (maven_nodes.from_dot, maven_nodes.from_tgf, maven_nodes.from_graphml, maven_nodes.from_json):
        for module in reader(text):
            _add_tree(module, report)
    silent = [
        name for name, x in report.modules.items() if x.tree is None and x.listed is None and x.class_path is None
    ]
    if len(silent) == len(report.modules):
        raise InputError(
            "this output of Maven holds no dependency report; pipe in `mvn dependency:tree`, without -q, "
            "or name the file that -DoutputFile wrote"
        )
    expected = max(map(int, re.findall(r"(?m)^Building .*\[\d+/(\d{1,6})\]$", text)), default=0)
    reported = len(report.modules) - len(silent) + text.count("Skipping plugin execution")
    if reported < expected:
        raise cut_short(f"it has {reported} of the build's {expected} modules")
    for name in silent:
        del report.modules[name]
    return report


def _refuse_failure(log: str) -> None:
    succeeded = log.rfind("BUILD SUCCESS")
    if "BUILD FAILURE" in log or (succeeded < 0 and "[ERROR]" in log):
        cause = failure_in(log).removesuffix(" -> [Help 1]") or "BUILD FAILURE"
        sibling = "; if that is a module of this build, run `mvn compile dependency:tree`"
        hint = sibling if "Could not resolve dependencies" in cause else ""
        raise InputError(f"the Maven build failed, so it gives no classpath. Mend this first: {cause}{hint}")
    if max(log.rfind("Scanning for projects..."), log.rfind("(default-cli) @")) > succeeded:
        raise cut_short("Maven's log does not end in BUILD SUCCESS")


def _add_tree(found: Module, report: MavenReport) -> Module:
    """With -T the headers are out of step with the trees, so the root line names the owner."""
    module = report.modules.setdefault(found.name, found)
    module.tree, module.version, module.packaging = found.tree, found.version, found.packaging
    return module


def _read_lines(lines: list[str], report: MavenReport) -> None:
    current: Module | None = None
    parallel = False
    at = 0

    def owner() -> Module:
        return current or report.modules.setdefault(UNNAMED, Module(UNNAMED))

    def take(end: int) -> list[str]:
        nonlocal at
        taken, at = lines[at:end], end
        return taken

    while at < len(lines):
        line = lines[at]
        at += 1
        if header := _PROJECT.fullmatch(line):
            current = report.modules.setdefault(header[1], Module(header[1]))
        elif current and (pom := re.fullmatch(r"  from (.+)", line)):
            current.pom = pom[1].replace("\\", "/")
        elif current and (packaging := re.fullmatch(r"-+\[ (\S+) \]-+", line)):
            current.packaging = packaging[1]
        elif goal := _GOAL.fullmatch(line):
            if not current or current.name.rpartition(":")[2] != goal[4]:
                named = (x for name, x in report.modules.items() if name.rpartition(":")[2] == goal[4])
                current = next(named, None) or report.modules.setdefault(goal[4], Module(goal[4]))
            current.old_plugin |= goal[1] == "dependency" and goal[2].startswith("2.")
            report.packaged |= goal[3] == "jar"
        elif ROOT.fullmatch(line):
            branches = take(_end_of_tree(lines, at))
            module = _add_tree(maven_nodes.from_text(line, branches), report)
            current = current if parallel else module
        elif (drawn := BRANCH.fullmatch(line)) and read_node(drawn[3]):
            raise cut_short(f"{drawn[3]} has no root above it")
        elif line.startswith(_LIST_HEADING):
            _refuse_parallel(parallel)
            end = next((x for x in range(at, len(lines)) if not lines[x].startswith("   ")), len(lines))
            owner().listed = [whole_node(label.strip()) for label in take(end) if label.strip() != "none"]
        elif line == "Dependencies classpath:":
            _refuse_parallel(parallel)
            owner().class_path = [part for part in paths.split_path("".join(take(at + 1)).strip()) if part]
        parallel |= line.startswith("Using the MultiThreadedBuilder")


def _end_of_tree(lines: list[str], start: int) -> int:
    """Other lines may stand within a tree: what threads, agents and CI write."""
    end = start
    for at in range(start, len(lines)):
        if ROOT.fullmatch(lines[at]) or lines[at].startswith(("---", _LIST_HEADING)):
            break
        if BRANCH.fullmatch(lines[at]):
            end = at + 1
    return end


def _refuse_parallel(parallel: bool) -> None:
    if parallel:
        raise InputError(
            "with -T, Maven does not say which module a list belongs to; leave out -T, or use dependency:tree"
        )
