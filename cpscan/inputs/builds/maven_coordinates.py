"""Published libraries as their consumers get them: Maven resolves a project that depends on nothing else."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from cpscan.inputs.builds.maven_modules import Reactor
from cpscan.inputs.builds.maven_project import ask
from cpscan.model.coordinate import Coordinate
from cpscan.model.launch import Launch
from cpscan.model.request import Request

_GROUP, _ARTIFACT = "cpscan", "consumer"


def resolve(coordinates: Sequence[Coordinate], request: Request) -> Launch:
    """They are resolved together, so that Maven picks one version of what several of them need."""
    request = replace(request, project=None)
    with tempfile.TemporaryDirectory(prefix="cpscan-") as scratch:
        pom = Path(scratch, "pom.xml")
        pom.write_text(_consumer_pom(coordinates), "utf-8")
        # Maven runs in the working directory, from which the paths in the user's arguments count.
        here = os.getcwd()
        failure = f"Maven cannot resolve {', '.join(map(str, coordinates))}"
        answer = ask(here, here, replace(request, build_args=(*request.build_args, "-f", str(pom))), failure)
    launch = Reactor(answer.report, {}, request, answer.repository, here).launch(f"{_GROUP}:{_ARTIFACT}")
    # With no version in its name, a baseline outlasts an upgrade.
    return replace(launch, name=" + ".join(dict.fromkeys(coordinate.module for coordinate in coordinates)))


def _consumer_pom(coordinates: Sequence[Coordinate]) -> str:
    dependencies = "".join(
        f"<dependency><groupId>{x.group}</groupId><artifactId>{x.artifact}</artifactId>"
        f"<version>{x.version}</version><classifier>{x.classifier}</classifier></dependency>"
        for x in coordinates
    )
    return (
        f"<project><modelVersion>4.0.0</modelVersion><groupId>{_GROUP}</groupId><artifactId>{_ARTIFACT}</artifactId>"
        f"<version>1</version><packaging>pom</packaging><dependencies>{dependencies}</dependencies></project>"
    )
