"""The local Maven repository."""

import os
import re

from cpscan.inputs.builds.maven_options import expand_variables, property_of, user_file
from cpscan.inputs.builds.pom import read_xml
from cpscan.inputs.xml import text_of
from cpscan.model.coordinate import Coordinate
from cpscan.model.errors import InputError
from cpscan.model.request import Request

_MOST_STEPS = 20
_SPLIT_LEVELS = ("", "cached", "installed")


def local_repository(request: Request, project: str) -> str:
    """Where Maven would look if it ran in the folder `project`."""
    if request.maven_repo:
        if not os.path.isdir(request.maven_repo):
            raise InputError(f"--maven-repo {request.maven_repo} is not a folder")
        return os.path.realpath(request.maven_repo)
    named = property_of("maven.repo.local", request, project)
    return os.path.realpath(os.path.join(project, named or _from_settings(request, project)))


def _from_settings(request: Request, project: str) -> str:
    settings = read_xml(user_file("-s", "settings", request, project))
    stated = "" if settings is None else expand_variables(text_of(settings, "localRepository"))
    return stated or os.path.expanduser("~/.m2/repository")


def find_jar(repository: str, coordinate: Coordinate) -> str | None:
    group, artifact, version = coordinate.group, coordinate.artifact, coordinate.version
    base = re.sub(r"-\d{8}\.\d{6}-\d+$", "-SNAPSHOT", version)
    classifier = f"-{coordinate.classifier}" if coordinate.classifier else ""
    for level in _SPLIT_LEVELS:
        for spelled in dict.fromkeys([version, base]):
            path = os.path.join(
                repository, level, *group.split("."), artifact, base, f"{artifact}-{spelled}{classifier}"
            )
            if os.path.isfile(f"{path}.jar"):
                return os.path.realpath(f"{path}.jar")
    return None


def relocate(path: str, repository: str) -> str | None:
    """The same file here, for a path in another machine's repository."""
    steps = re.split(r"[\\/]", path)[-_MOST_STEPS:]
    # A coordinate takes at least four steps: group, artifact, version and file.
    choices = (os.sep.join([repository, *steps[start:]]) for start in range(len(steps) - 3))
    return next((os.path.realpath(choice) for choice in choices if os.path.isfile(choice)), None)
