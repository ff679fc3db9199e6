"""The local Maven repository."""

import os
import re
from collections.abc import Sequence

from cpscan.inputs.builds.pom import read_xml
from cpscan.inputs.paths import upwards
from cpscan.inputs.text import read_text
from cpscan.inputs.words import variable_words
from cpscan.inputs.xml import text_of
from cpscan.model.coordinate import Coordinate
from cpscan.model.errors import InputError
from cpscan.model.request import Request

_OPTION = "maven.repo.local="
_MOST_STEPS = 20
_SPLIT_LEVELS = ("", "cached", "installed")


def local_repository(request: Request, project: str) -> str:
    """Where Maven would look if it ran in the folder `project`."""
    if request.maven_repo:
        if not os.path.isdir(request.maven_repo):
            raise InputError(f"--maven-repo {request.maven_repo} is not a folder")
        return os.path.realpath(request.maven_repo)

    def configured(name: str) -> list[str]:
        file = upwards(project, f".mvn/{name}")
        return variable_words(re.sub(r"(?m)^#.*", "", read_text(file))) if file else []

    arguments = [*variable_words(os.environ.get("MAVEN_ARGS", "")), *configured("maven.config"), *request.build_args]
    options = [*configured("jvm.config"), *variable_words(os.environ.get("MAVEN_OPTS", "")), *arguments]
    named = [word.partition(_OPTION)[2] for word in options if word.removeprefix("-D").startswith(_OPTION)]
    return os.path.realpath(os.path.join(project, named[-1] if named else _from_settings(arguments, project)))


def _from_settings(arguments: Sequence[str], project: str) -> str:
    home = os.path.expanduser("~")
    named = re.findall(r"(?:^|\0)(?:-s|--settings)[\0=]([^\0]+)", "\0".join(arguments))
    settings = read_xml(os.path.join(project, named[-1]) if named else os.path.join(home, ".m2", "settings.xml"))
    stated = "" if settings is None else text_of(settings, "localRepository").replace("${user.home}", home)
    stated = re.sub(r"\$\{env\.(\w+)\}", lambda found: os.environ.get(found[1], found[0]), stated)
    return stated or os.path.join(home, ".m2", "repository")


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
