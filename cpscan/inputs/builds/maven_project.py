"""A Maven project folder: Maven itself is asked for the modules, their files, the order and the graph.

An extension (`maven_extension/` in the repository) answers from inside Maven, and ends it before the first goal.
So no plugin runs, and no plugin's configuration can change the answer.
"""

import os
import tempfile

from cpscan.inputs.builds.maven_answer import REPORT_FILE, Answer, read_answer
from cpscan.inputs.builds.maven_log import failure_in
from cpscan.inputs.builds.maven_modules import Reactor
from cpscan.inputs.builds.maven_nodes import scopes_of
from cpscan.inputs.builds.maven_options import property_of
from cpscan.inputs.builds.maven_shipping import launches_of
from cpscan.inputs.builds.pom import aggregator_of, read_pom
from cpscan.inputs.builds.tool import last_lines, run_tool
from cpscan.inputs.context import Context
from cpscan.inputs.launches import choose
from cpscan.model.errors import InputError
from cpscan.model.launch import Launch
from cpscan.model.request import Request

EXTENSION = os.path.join(os.path.dirname(__file__), "maven-extension.jar")
_EXTENSION_PATH = "maven.ext.class.path"
# No such phase exists. If the extension does not load, Maven fails on it, and does not run the POM's default goal.
_NO_PHASE = "cpscan-report"
# Maven ends before the JVM's optimising compiler pays off. It comes first, so that the user's own options win.
_QUICK_START = "-XX:TieredStopAtLevel=1"


def read_project(folder: str, context: Context) -> list[Launch]:
    request = context.request
    if not (pom := read_pom(folder)):
        raise InputError(f"{os.path.join(folder, 'pom.xml')} is not a readable POM")
    top = aggregator_of(pom).folder
    answer = ask(top, folder, request, f"Maven failed in {top}")
    if top != folder and all(layout.folder != folder for layout in answer.layouts.values()):
        # Only an inactive profile makes it a module of the build above, so it is a build of its own.
        top = folder
        answer = ask(top, folder, request, f"Maven failed in {top}")
    chosen = sorted(answer.chosen) if request.project is None else choose(answer.aliases, request.project)
    reactor = Reactor(answer.report, answer.layouts, request, answer.repository, top)
    return [launch for name in chosen for launch in launches_of(name, reactor, context)]


def ask(top: str, folder: str, request: Request, failure: str) -> Answer:
    """Runs Maven in `top`, for the modules that --project names or else those of `folder`. `failure` opens an error."""
    extensions = filter(None, [property_of(_EXTENSION_PATH, request, top), EXTENSION])
    properties = {_EXTENSION_PATH: os.pathsep.join(extensions)}
    if "test" in scopes_of(request):
        properties["cpscan.tests"] = "true"
    if request.project is not None:
        properties["cpscan.project"] = request.project.rstrip("/")
    elif folder != top:
        properties["cpscan.folder"] = folder
    if request.maven_repo:
        properties["maven.repo.local"] = os.path.abspath(request.maven_repo)
    with tempfile.TemporaryDirectory(prefix="cpscan-") as scratch:
        properties["cpscan.out"] = scratch
        options = [f"-D{name}={value}" for name, value in properties.items()]
        # Of two values for one property, Maven takes the last.
        arguments = ["-B", _NO_PHASE, *request.build_args, *options]
        environment = os.environ | {"MAVEN_OPTS": f"{_QUICK_START} {os.environ.get('MAVEN_OPTS', '')}"}
        status, log = run_tool("mvn", "mvnw", arguments, top, top, shown=request.build_args, environment=environment)
        report = os.path.join(scratch, REPORT_FILE)
        if status or not os.path.exists(report):
            raise InputError(f"{failure}: {failure_in(log) or last_lines(log)}")
        return read_answer(report)
