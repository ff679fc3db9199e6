"""The build hook: compiles the modules that pyproject.toml names, with mypyc.

Run it as a script to compile them in place, after an edit in a checkout.
"""

import contextlib
import hashlib
import os
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from setuptools import Distribution, Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, PlatformError

PACKAGE = Path("cpscan")
RECORD = PACKAGE / "compiled.sha256"  # the sources that the compiled modules were made from
NO_COMPILER = PACKAGE / "no-compiler.txt"  # the command line shows this once
_ADVICE = (
    "this installation is not compiled, so large scans are many times slower. For full speed, install a C compiler "
    "and Python's headers (on Debian: apt install gcc python3-dev), then install cpscan again"
)
# The core reads its columns through small methods. They are fast only if they are inlined, across modules too,
# which is why all modules become one C file.
_INLINING = ["--param=max-inline-insns-auto=120", "--param=inline-unit-growth=100", "--param=large-function-growth=300"]
# The lint step checks types strictly. Here only the compiled modules and what they import are read: the package's
# own __init__ would bring in all the rest.
_MYPY_CONFIG = """
[mypy]
ignore_missing_imports = True
follow_imports = silent
[mypy-cpscan]
follow_imports = skip
"""


class CompileHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        with contextlib.chdir(self.root):
            if version == "editable":
                build_in_place()
                return
            built = build(Path(self._scratch.name))
        build_data["force_include"] |= {str(file): name.as_posix() for name, file in built.items()}
        if RECORD in built:
            build_data |= {"pure_python": False, "infer_tag": True}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def build_in_place() -> None:
    # Removed first: a failed build must leave nothing stale, and a running process keeps the files that it has mapped.
    for file in [*PACKAGE.rglob("*.so"), *PACKAGE.rglob("*.pyd"), RECORD, NO_COMPILER]:
        file.unlink(missing_ok=True)
    for name, file in build(Path("build", sys.implementation.cache_tag)).items():
        shutil.copy(file, name)


def build(work: Path) -> dict[Path, Path]:
    """The files to add to the package: where each belongs, and where it now lies under `work`."""
    if os.environ.get("CPSCAN_COMPILE") == "0":
        return {}
    output = work / "lib"
    shutil.rmtree(output, ignore_errors=True)
    (output / PACKAGE).mkdir(parents=True)
    if _has_compiler():
        sources = _sources()
        (output / RECORD).write_text(_record(sources))
        _compile(_translate(sources, work), work)
    else:
        print(f"cpscan: {_ADVICE}", file=sys.stderr)
        (output / NO_COMPILER).write_text(_ADVICE)
    return {file.relative_to(output): file for file in output.rglob("*") if file.is_file()}


def _has_compiler() -> bool:
    """Tried on an empty extension, so that an error in the real ones is never taken for a missing compiler."""
    with tempfile.TemporaryDirectory() as scratch:
        probe = Path(scratch, "probe.c")
        probe.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return NULL; }\n")
        try:
            _compile([Extension("probe", [str(probe)])], Path(scratch))
        except (CCompilerError, PlatformError):
            return False
    return True


def _sources() -> list[Path]:
    settings = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))
    patterns = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["hooks"]["custom"]["compile"]
    return sorted({file for pattern in patterns for file in Path().glob(pattern) if file.name != "__init__.py"})


def _record(sources: list[Path]) -> str:
    # mypyc copies the value of a `Final` constant into the code that uses it, from whichever module.
    constants = [file for file in PACKAGE.rglob("*.py") if b": Final" in file.read_bytes()]
    files = sorted({*sources, *constants})
    return "".join(f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.as_posix()}\n" for file in files)


def _translate(sources: list[Path], work: Path) -> list[Extension]:
    """Python into C: one shared library, and a small extension for each module."""
    from mypyc.build import mypycify

    config = work / "mypy.ini"
    config.write_text(_MYPY_CONFIG)
    extensions = mypycify(
        [f"--config-file={config}", f"--cache-dir={work / 'mypy'}", *map(str, sources)],
        opt_level="3",
        debug_level="0",
        group_name="cpscan.compiled",
        target_dir=str(work / "c"),
    )
    for extension in extensions:
        extension.include_dirs.append(str(work / "c" / PACKAGE))  # mypyc puts the library's headers here
        # A warning from some other compiler, about generated code, is no reason to refuse the install.
        extension.extra_compile_args = [flag for flag in extension.extra_compile_args if flag != "-Werror"]
        if sys.platform == "linux":
            extension.extra_compile_args += _INLINING
    return extensions


def _compile(extensions: list[Extension], work: Path) -> None:
    command = build_ext(Distribution({"ext_modules": extensions}))
    command.build_lib, command.build_temp = str(work / "lib"), str(work / "objects")
    command.parallel = os.cpu_count()
    command.ensure_finalized()
    command.run()


if __name__ == "__main__":
    os.chdir(Path(__file__).parent)
    build_in_place()
