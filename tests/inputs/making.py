"""Files for the tests to read, and two ways to ask about them."""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from cpscan.formats.archive import Archives
from cpscan.inputs import describe
from cpscan.model.errors import InputError
from cpscan.model.request import Request


def write(path, content=""):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def zipped(members=None, method=zipfile.ZIP_STORED, **manifest):
    """Keyword arguments are manifest headers, with `_` for `-`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        if manifest:
            headers = "".join(f"{name.replace('_', '-')}: {value}\n" for name, value in manifest.items())
            archive.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\n{headers}")
        for name, content in (members or {}).items():
            archive.writestr(name, content)
    return buffer.getvalue()


def jar(path, members=None, **manifest):
    return write(path, zipped(members, **manifest))


def pom(name, body="", version="1.0"):
    group, artifact = name.split(":")
    return (
        '<project xmlns="http://maven.apache.org/POM/4.0.0">\n<modelVersion>4.0.0</modelVersion>\n'
        f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>\n{body}\n</project>"
    )


def dependencies(*coordinates):
    """Each is group:artifact:version[:scope]."""
    tags = ("groupId", "artifactId", "version", "scope")
    lines = ("".join(f"<{tag}>{x}</{tag}>" for tag, x in zip(tags, text.split(":"))) for text in coordinates)
    return "<dependencies>\n" + "".join(f"<dependency>{line}</dependency>\n" for line in lines) + "</dependencies>"


def install(repository, coordinate, body=None):
    group, artifact, version, *classifier = coordinate.split(":")
    folder = Path(repository, *group.split("."), artifact, version)
    if body is not None:
        write(folder / f"{artifact}-{version}.pom", pom(f"{group}:{artifact}", body, version))
    return jar(folder / f"{'-'.join([artifact, version, *classifier])}.jar")


def release_of(home):
    """A JDK here is a folder named jdkN."""
    if not (os.path.isdir(home) and Path(home).name.startswith("jdk")):
        raise InputError(f"{home} is not a JDK")
    return int(Path(home).name[3:])


def launches(*inputs, **options):
    return describe(Request(inputs=tuple(map(str, inputs)), **options), Archives(), release_of)


def launch(*inputs, **options):
    (only,) = launches(*inputs, **options)
    return only


def loader(launch, name=None):
    return next(x for x in launch.loaders if x.name == (name or launch.application))


def shown(launch, name=None):
    """A loader's path, relative to the working directory."""
    return [x.path.removeprefix(os.getcwd() + "/") for x in loader(launch, name).path]


def cpscan(*arguments, cwd=None, stdin=""):
    command = [sys.executable, "-m", "cpscan", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, text=True, timeout=600)


def cpscan_json(*arguments, **options):
    result = cpscan(*arguments, "--format", "json", **options)
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)


def app_entries(classpath):
    """The app loader's entries in a JSON report, without the JDK's own modules."""
    (entries,) = [x["entries"] for x in classpath["loaders"] if x["name"] == "app"]
    return [x for x in entries if not x["path"].startswith("jrt:")]
