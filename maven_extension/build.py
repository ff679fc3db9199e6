"""Builds the jar that a scan loads into Maven. After a change to the Java files: `python -m maven_extension.build`.

The jar is kept in the repository, so that neither installing cpscan nor scanning a project needs a compiler.
"""

import os
import subprocess
import tempfile
import zipfile
from pathlib import Path

from cpscan.inputs.builds.maven_project import EXTENSION
from tests.support.published import artifact

HERE = Path(__file__).parent
OLDEST_MAVEN = "org.apache.maven:apache-maven:3.6.3:zip:bin"


def members(javac: str = "javac") -> dict[str, bytes]:
    """The contents of the jar, by name."""
    with tempfile.TemporaryDirectory() as scratch:
        with zipfile.ZipFile(artifact(OLDEST_MAVEN)) as distribution:
            distribution.extractall(scratch)
        class_path = os.pathsep.join(map(str, Path(scratch).glob("*/*/*.jar")))
        classes = Path(scratch, "classes")
        options = ["--release", "8", "-proc:none", "-cp", class_path, "-d", str(classes)]
        subprocess.run([javac, *options, *sorted(HERE.glob("cpscan/*.java"))], check=True)
        compiled = {f"cpscan/{file.name}": file.read_bytes() for file in sorted(classes.glob("cpscan/*"))}
    return {"META-INF/sisu/javax.inject.Named": b"cpscan.Lookup\ncpscan.Reporter\n", **compiled}


if __name__ == "__main__":
    contents = members()
    with zipfile.ZipFile(EXTENSION, "w") as jar:
        for name, data in contents.items():
            jar.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)  # undated, so that a build repeats
