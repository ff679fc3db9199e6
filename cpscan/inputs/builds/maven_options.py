"""The options that Maven would run with: the user's arguments, its variables and the files in `.mvn`."""

import os
import re

from cpscan.inputs.command_words import variable_words
from cpscan.inputs.paths import upwards
from cpscan.inputs.text import read_text
from cpscan.model.request import Request


def property_of(name: str, request: Request, project: str) -> str | None:
    """The value that -D gives a property when Maven runs in the folder `project`."""
    jvm_options = [*_configured("jvm.config", project), *variable_words(os.environ.get("MAVEN_OPTS", ""))]
    words = (word.removeprefix("-D") for word in [*jvm_options, *_arguments(request, project)])
    values = [word.partition("=")[2] for word in words if word.startswith(f"{name}=")]
    return values[-1] if values else None


def user_file(short_option: str, name: str, request: Request, project: str) -> str:
    """The path of the user's `settings` or `toolchains` file."""
    arguments = "\0".join(_arguments(request, project))
    named = re.findall(rf"(?:^|\0)(?:{short_option}|--{name})[\0=]([^\0]+)", arguments)
    return os.path.join(project, named[-1]) if named else os.path.expanduser(f"~/.m2/{name}.xml")


def expand_variables(text: str) -> str:
    """What Maven fills in, in settings.xml and toolchains.xml."""
    text = text.replace("${user.home}", os.path.expanduser("~"))
    return re.sub(r"\$\{env\.(\w+)\}", lambda found: os.environ.get(found[1], found[0]), text)


def _arguments(request: Request, project: str) -> list[str]:
    from_variable = variable_words(os.environ.get("MAVEN_ARGS", ""))
    return [*from_variable, *_configured("maven.config", project), *request.build_args]


def _configured(name: str, project: str) -> list[str]:
    file = upwards(project, f".mvn/{name}")
    return variable_words(re.sub(r"(?m)^#.*", "", read_text(file))) if file else []
