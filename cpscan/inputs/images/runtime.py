"""The JDK in an image."""

import re

from msgspec.structs import replace

from cpscan.formats import files
from cpscan.inputs import paths
from cpscan.inputs.context import Context
from cpscan.inputs.images.entrypoint import Command
from cpscan.inputs.launches import with_gaps
from cpscan.inputs.settings_files import read_properties
from cpscan.model.errors import InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import Launch


class Runtime:
    """`home` is None if the image has no JDK that can be read; `release` too, unless the image states one."""

    def __init__(self, command: Command, context: Context) -> None:
        self._request = context.request
        self.home: str | None = None
        self.release: int | None = None
        homes = _homes(command)
        for home in homes:
            try:
                context.release_of(home)
            except InputError:
                continue
            self.home = home
            return
        versions = [read_properties(f"{home}/release").get("JAVA_VERSION", "") for home in homes]
        stated = " ".join([*versions, command.environment.get("JAVA_VERSION", "")])
        if number := re.search(r"(?:1\.)?(\d+)", stated):
            self.release = int(number[1])

    def running(self, launch: Launch) -> Launch:
        launch = replace(launch, java_home=self.home, release=self.release)
        if self.home or self._request.java_home or self._request.release:
            return launch
        message = "the image holds no JDK that can be read; name the one that runs it with --java-home or --release"
        return with_gaps(launch, Gap("no-jdk", message))


def _homes(command: Command) -> list[str]:
    """Start scripts prefer the variables to the `java` on the path."""
    is_java = bool(command.words) and command.name == "java"
    java = command.program if is_java else command.which("java")
    of_program = [paths.real_path("../..", java)] if java else []
    variables = filter(None, map(command.environment.get, ("JRE_HOME", "JAVA_HOME")))
    named = [paths.real_path(home, command.cwd) for home in variables]
    homes = [*of_program, *named] if is_java else [*named, *of_program]
    return list(filter(files.is_folder, homes))
