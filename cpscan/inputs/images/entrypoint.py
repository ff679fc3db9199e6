"""Follows a container's command, through wrappers and plain scripts, to the program that starts the JVM."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from cpscan.formats import files
from cpscan.inputs import paths
from cpscan.inputs.images.shell import CannotFollow, Shell, commands_in
from cpscan.inputs.settings_files import read_settings_text

_DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_SHELLS = ("sh", "bash", "dash", "ash")
_SHEBANG = re.compile(rf"#!.*\b(?:{'|'.join(_SHELLS)})\b")
# Programs that run the rest of their line, each with the number of words that it takes for itself.
_WRAPPERS = {
    "exec": 0, "env": 0, "nohup": 0, "tini": 0, "tini-static": 0, "dumb-init": 0, "catatonit": 0,
    "__cacert_entrypoint.sh": 0, "gosu": 1, "su-exec": 1,
}  # fmt: skip
# These change neither the launch nor the files that it reads.
_HARMLESS = ("echo", "printf", "sleep", "umask", "ulimit", "mkdir", "chmod", "chown", "date", "true", ":")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_MOST_STEPS = 20


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    cwd: str
    environment: Mapping[str, str]

    @property
    def name(self) -> str:
        return posixpath.basename(self.words[0])

    @property
    def program(self) -> str | None:
        return self.which(self.words[0])

    def which(self, name: str) -> str | None:
        """The real path of a program in the image."""
        folders = ["."] if "/" in name else self.environment.get("PATH", _DEFAULT_PATH).split(":")
        found = (paths.real_path(name, paths.real_path(folder, self.cwd)) for folder in folders)
        return next(filter(files.is_file, found), None)


def follow(command: Command) -> tuple[Command, str | None]:
    """The last command that can be told. Unless that is `java`, also why it leads no further."""
    for _ in range(_MOST_STEPS):
        if command.name == "java":
            return command, None
        try:
            following = _step(command)
        except CannotFollow as obstacle:
            return command, str(obstacle)
        if not following.words:
            return command, "starts no program"
        command = following
    return command, "starts script after script"


def _step(command: Command) -> Command:
    if command.name in _WRAPPERS:
        return _unwrapped(command)
    if command.name in _SHELLS:
        return _in_shell(command)
    if command.name == "run-java.sh" and "JAVA_APP_JAR" in command.environment:
        # The start script of Red Hat's images, which Quarkus's own Dockerfile uses.
        line = 'java $JAVA_OPTS $JAVA_OPTS_APPEND -jar "$JAVA_APP_JAR"'
        return _run(line, replace(command, cwd=paths.real_path(_app_folder(command), command.cwd)), ())
    if not (program := command.program):
        raise CannotFollow("is not in the image")
    if not _SHEBANG.match(files.open_file(program).read(0, 200).decode(errors="replace")):
        raise CannotFollow("is neither `java` nor a shell script")
    return _run(read_settings_text(program), command, command.words)


def _app_folder(command: Command) -> str:
    return command.environment.get("JAVA_APP_DIR", "/deployments")


def _unwrapped(command: Command) -> Command:
    words, environment = list(command.words[1:]), dict(command.environment)
    while words and (words[0].startswith("-") or _ASSIGNMENT.fullmatch(words[0])):
        name, is_setting, value = words.pop(0).partition("=")
        if name.startswith("-") and name != "--" and command.name in ("env", "exec"):
            raise CannotFollow("has options")
        if is_setting:
            environment[name] = value
    return Command(words[_WRAPPERS[command.name] :], command.cwd, environment)


def _in_shell(command: Command) -> Command:
    words, inline = list(command.words[1:]), False
    while words and words[0].startswith("-"):
        option = words.pop(0)
        inline |= bool(re.fullmatch(r"-\w*c\w*", option))
        if re.fullmatch(r"-\w*[oO]\w*", option):
            del words[:1]  # the name of a setting, as in `-o pipefail`
    if not words:
        return replace(command, words=[])
    if inline:
        return _run(words[0], command, words[1:] or [command.name])
    return replace(command, words=[posixpath.join(".", words[0]), *words[1:]])


def _run(script: str, parent: Command, arguments: Sequence[str]) -> Command:
    """The program that a script hands over to. Only a script without branches is sure to get there."""
    shell = Shell(parent.cwd, dict(parent.environment), arguments)
    commands = commands_in(script)
    for number, written in enumerate(commands, 1):
        settings = {}
        while written and (assignment := _ASSIGNMENT.fullmatch(written[0])):
            settings[assignment[1]] = shell.text(assignment[2])
            written = written[1:]
        if not written:
            for name, value in settings.items():
                shell.assign(name, value)
        elif not _run_builtin(written, shell):
            if written[0] != "exec" and number < len(commands):
                raise CannotFollow(f"has `{written[0][:80]}` before its last command")
            words = [text for word in written for text in shell.fields(word)]
            return Command(words, shell.cwd, shell.environment | settings)
    return replace(parent, words=[])


def _run_builtin(written: list[str], shell: Shell) -> bool:
    """False if the command is none that cpscan can stand in for."""
    name, *words = written
    if name == "export":
        for variable, is_assignment, value in (word.partition("=") for word in words):
            if is_assignment:
                shell.assign(variable, shell.text(value))
            shell.export(variable)
    elif name == "cd" and len(words) == 1:
        shell.cwd = paths.real_path(shell.text(words[0]), shell.cwd)
    elif name == "set":
        return all(re.fullmatch(r"[-+][euxvo]+|pipefail|errexit|nounset|xtrace", word) for word in words)
    else:
        return name in _HARMLESS
    return True
