"""Has Maven or Gradle answer the questions that repositories.py asks."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from cpscan.inputs.builds import gradle_layout, gradle_log, maven_project
from cpscan.inputs.builds.gradle_report import LEAVE_NO_TRACE
from cpscan.inputs.builds.repositories import Tool
from cpscan.inputs.builds.tool import last_lines, run_tool
from cpscan.model.errors import InputError
from cpscan.model.request import Request

_SCRIPT = os.path.join(os.path.dirname(__file__), "lookup.init.gradle")
_EMPTY_PROJECT = """<project><modelVersion>4.0.0</modelVersion>
<groupId>cpscan</groupId><artifactId>lookup</artifactId><version>1</version><packaging>pom</packaging></project>"""


def maven(top: str | None, request: Request) -> Tool:
    """With the repositories of the build in `top`. With none, those of Maven's settings."""

    def ask(scratch: str) -> None:
        arguments = (*request.build_args, f"-Dcpscan.lookup={scratch}")
        if not top:
            Path(scratch, "pom.xml").write_text(_EMPTY_PROJECT)
            arguments += ("-f", os.path.join(scratch, "pom.xml"))
        folder = top or os.getcwd()
        of_no_module = replace(request, project="no module", build_args=arguments)
        maven_project.ask(folder, folder, of_no_module, "Maven could not search its repositories")

    return ask


def gradle(folder: str, projects: Sequence[str], request: Request) -> Tool:
    """With the repositories of the projects that have these paths."""

    def ask(scratch: str) -> None:
        tasks = [f"{project.rstrip(':')}:cpscanLookup" for project in projects]
        options = ["-q", "-I", _SCRIPT, f"-Dcpscan.lookup={scratch}", *LEAVE_NO_TRACE]
        arguments = [*options, *tasks, *request.build_args, "--no-configuration-cache"]
        root = gradle_layout.root_of(folder)
        status, log = run_tool("gradle", "gradlew", arguments, folder, root, shown=request.build_args)
        if status:
            reason = gradle_log.failure_in(log) or last_lines(log)
            raise InputError(f"Gradle could not search its repositories: {reason}")

    return ask
