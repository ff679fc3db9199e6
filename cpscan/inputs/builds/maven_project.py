"""A Maven project folder: Maven itself is asked for the files, their order and the graph."""

import os
import tempfile

from cpscan.inputs import paths
from cpscan.inputs.builds.maven_log import MavenReport, failure_in, poms_missing_in, read_maven
from cpscan.inputs.builds.maven_modules import Reactor, scopes_of
from cpscan.inputs.builds.pom import Pom, aggregator_of, reactor, read_pom
from cpscan.inputs.builds.tool import last_lines, run_tool
from cpscan.inputs.context import Context
from cpscan.inputs.launches import choose
from cpscan.inputs.text import clean_log, read_text
from cpscan.model.errors import InputError
from cpscan.model.launch import Launch

_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
# Passing through these phases, with the work skipped, makes siblings resolve to their output folders.
_RESOLVE_SIBLINGS = ["test-compile", "-Dmaven.main.skip", "-Dmaven.test.skip", "-Dmaven.resources.skip"]


def read_project(folder: str, context: Context) -> list[Launch]:
    request = context.request
    scopes_of(request)
    if not (pom := read_pom(folder)):
        raise InputError(f"{os.path.join(folder, 'pom.xml')} is not a readable POM")
    top = aggregator_of(pom)
    modules = _modules(pom, top, request.project)
    arguments = ["-B", *(_RESOLVE_SIBLINGS if top.modules() else []), f"{_PLUGIN}:tree", f"{_PLUGIN}:list"]
    if modules:
        arguments += ["-am", "-pl", ",".join(os.path.relpath(module.folder, top.folder) for module in modules)]
    if request.maven_repo:
        arguments.append(f"-Dmaven.repo.local={os.path.abspath(request.maven_repo)}")
    report = _ask([*arguments, *request.build_args], top.folder)
    build = Reactor(report, [top.folder], request, asked=True)
    if not modules:
        return build.launches(None)
    return [launch for module in modules for launch in build.launches(module.name)]


def _modules(pom: Pom, top: Pom, wanted: str | None) -> list[Pom]:
    """The modules to scan, or none for the whole reactor."""
    if wanted is None:
        return [] if pom is top else reactor(pom)
    poms = {module.name: module for module in reactor(top)}
    aliases = {name: Reactor.aliases(name, module.folder, top.folder) for name, module in poms.items()}
    return [poms[name] for name in choose(aliases, wanted)]


def _ask(arguments: list[str], folder: str) -> MavenReport:
    """Each module writes a file of its own, which neither -q nor -T disturbs."""
    with tempfile.TemporaryDirectory(prefix="cpscan-") as scratch:
        file = os.path.join(scratch, "${project.groupId}_${project.artifactId}")
        options = ["-Dverbose", "-DoutputAbsoluteArtifactFilename", "-DappendOutput", f"-DoutputFile={file}"]
        status, log = run_tool("mvn", "mvnw", [*options, *arguments], folder, folder)
        if status:
            raise InputError(f"Maven failed in {folder}: {failure_in(log) or last_lines(log)}")
        texts = [clean_log(read_text(os.path.join(scratch, name))) for name in sorted(paths.listing(scratch))]
    if not texts:
        raise InputError(
            f"Maven wrote no report in {folder}: the POM's settings for maven-dependency-plugin skip it or send its "
            "output elsewhere. Move them into the <execution> that needs them"
        )
    report = read_maven("\n".join(texts))
    report.without_pom = poms_missing_in(log)
    return report
