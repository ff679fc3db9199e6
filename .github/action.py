"""The steps of action.yml: `locate`, `install` and `scan`."""

import hashlib
import os
import platform
import shlex
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
ENVIRONMENT = Path(os.environ["RUNNER_TEMP"], "cpscan")
PROGRAMS = Path(sysconfig.get_path("scripts", "venv", {"base": str(ENVIRONMENT)}))
PASSED, FINDINGS, NO_VERDICT = 0, 1, 2


def locate() -> int:
    """A reference such as `@main` moves, so the key is made of the source itself."""
    digest = hashlib.sha256(f"{sys.version} {sys.executable} {platform.libc_ver()}".encode())
    files = [SOURCE / "pyproject.toml", SOURCE / "hatch_build.py", *SOURCE.glob("cpscan/**/*"), *SOURCE.glob("rules/*")]
    for file in sorted(filter(Path.is_file, files)):
        digest.update(file.relative_to(SOURCE).as_posix().encode() + file.read_bytes())
    set_output("key", f"cpscan-{sysconfig.get_platform()}-{digest.hexdigest()[:20]}")
    set_output("folder", str(ENVIRONMENT))
    return PASSED


def install() -> int:
    venv.create(ENVIRONMENT, with_pip=True)
    return subprocess.call([PROGRAMS / "python", "-m", "pip", "install", "--quiet", SOURCE])


def scan() -> int:
    # The user's arguments go last, since all that follows a `--` among them is for the build tool.
    arguments = shlex.split(os.environ["INPUT_ARGS"])
    reports = Path(tempfile.mkdtemp(prefix="cpscan-", dir=os.environ["RUNNER_TEMP"]))
    sarif, markdown = reports / "cpscan.sarif", reports / "cpscan.md"
    options = ["--format=github", f"--output=sarif={sarif}", f"--output=markdown={markdown}"]
    if baseline := os.environ["INPUT_BASELINE"]:
        options.append(f"--baseline={baseline}")
    status = subprocess.call([PROGRAMS / "cpscan", "scan", *options, *arguments])
    if status not in (PASSED, FINDINGS) or not sarif.exists():
        print("::error title=cpscan::cpscan gave no verdict; the step's log says why")
        return NO_VERDICT
    set_output("sarif", str(sarif))
    if (base := os.environ["INPUT_BASE"]) and adds_no_failure(base, arguments):
        status = PASSED
    append("GITHUB_STEP_SUMMARY", markdown.read_bytes())
    return status


def adds_no_failure(base: str, arguments: list[str]) -> bool:
    """Puts the changes since `base` into the job's summary."""
    command = [str(PROGRAMS / "cpscan"), "diff", f"--base={fetched(base)}", "--format=markdown", *arguments]
    diff = subprocess.run(command, stdout=subprocess.PIPE)
    if diff.returncode not in (PASSED, FINDINGS):
        print("::warning title=cpscan::the base revision could not be compared, so every finding counts as new")
    append("GITHUB_STEP_SUMMARY", diff.stdout)
    return diff.returncode == PASSED


def fetched(revision: str) -> str:
    """Its name in this checkout. actions/checkout fetches only the last commit."""
    if subprocess.run(["git", "cat-file", "-e", "--end-of-options", revision], capture_output=True).returncode == 0:
        return revision
    status = subprocess.call(["git", "fetch", "--quiet", "--depth=1", "--end-of-options", "origin", revision])
    return "FETCH_HEAD" if status == 0 else revision


def set_output(name: str, value: str) -> None:
    append("GITHUB_OUTPUT", f"{name}={value}".encode())


def append(variable: str, text: bytes) -> None:
    with open(os.environ[variable], "ab") as file:
        file.write(text + b"\n")


if __name__ == "__main__":
    sys.exit({"locate": locate, "install": install, "scan": scan}[sys.argv[1]]())
