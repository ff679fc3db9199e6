"""The JDKs on this machine."""

import glob
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping

from cpscan.inputs.paths import real_path

_MACOS_STUB, _MACOS_JAVA_HOME = "/usr/bin/java", "/usr/libexec/java_home"
_SHIM_COMMAND = re.compile(r'^exec (?:"(.*(?:jenv|asdf))"|(\S*(?:jenv|asdf))) exec ', re.MULTILINE)
_SHIM_EXPORT = re.compile(r'^export (\w+)="([^"$]*)"$', re.MULTILINE)
_SECONDS_TO_ANSWER = 30


def home_of(java: str) -> str:
    return os.path.dirname(os.path.dirname(real_path(java)))


def home_on_path() -> str | None:
    java = shutil.which("java")
    return _home_behind(java) if java else None


def homes_beside(home: str) -> list[str]:
    """Package managers, version managers and IDEs each keep their JDKs in one folder."""
    folder = os.path.dirname(home.removesuffix("/jre").removesuffix("/Contents/Home"))
    return sorted(glob.glob(f"{glob.escape(folder)}/*/"))


def _home_behind(java: str) -> str | None:
    """A version manager picks the JDK by the working directory and its own settings, so it is the one to ask."""
    program = real_path(java)
    if sys.platform == "darwin" and program == _MACOS_STUB:
        return _ask(_MACOS_JAVA_HOME).stdout.strip()
    if os.path.basename(program) == "mise":  # its shims are links to itself
        return _home_chosen_by(program, {})
    script = _script(program)
    if script is None:
        return home_of(program)
    if shim := _SHIM_COMMAND.search(script):
        return _home_chosen_by(shim[1] or shim[2], dict(_SHIM_EXPORT.findall(script)))
    # Only the JVM that an unknown script starts can say where it lives.
    settings = _ask(java, "-XshowSettings:properties", "-version").stderr
    found = re.search(r"^ *java\.home = (.+)$", settings, re.MULTILINE)
    return found[1] if found else None


def _home_chosen_by(manager: str, exported: Mapping[str, str]) -> str | None:
    java = _ask(manager, "which", "java", exported=exported).stdout.strip()
    return home_of(java) if java else None


def _script(program: str) -> str | None:
    try:
        with open(program, "rb") as file:
            return file.read().decode(errors="replace") if file.read(2) == b"#!" else None
    except OSError:
        return None


def _ask(*command: str, exported: Mapping[str, str] = {}) -> subprocess.CompletedProcess[str]:
    """A program that cannot answer prints nothing: the scan then goes on with no JDK, and says so."""
    # These variables may start an agent or a debugger in any JVM.
    options = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
    environment = {name: value for name, value in os.environ.items() if name not in options} | dict(exported)
    try:
        return subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_SECONDS_TO_ANSWER,
        )
    except (OSError, subprocess.TimeoutExpired):
        return subprocess.CompletedProcess(command, 1, "", "")
