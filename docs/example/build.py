"""Rebuild the example's jars from src/, byte for byte: python docs/example/build.py [FOLDER [JAVAC]]"""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Each project, in the order of the build, with what it is compiled against.
PROJECTS = {
    "colour-1.0": [],
    "charts-0.9": [],
    "text-utils-1.0": [],
    "textkit-2.3": [],
    "report-2.1": ["textkit-2.3", "colour-1.0"],
    "app": ["report-2.1"],
}
NOT_SHIPPED = {"colour-1.0"}


def files(folder: Path) -> dict[str, bytes]:
    wanted = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".java")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in wanted}


def metadata(project: str) -> dict[str, bytes]:
    name, _, version = project.rpartition("-")
    text = f"groupId=org.example\nartifactId={name}\nversion={version}\n"
    return {f"META-INF/maven/org.example/{name}/pom.properties": text.encode()} if name else {}


def write_jar(path: Path, members: dict[str, bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as jar:
        for name in sorted(members):
            member = zipfile.ZipInfo(name, (2024, 1, 1, 0, 0, 0))
            member.create_system = 0
            jar.writestr(member, members[name])


def build(target: str | Path = HERE, javac: str = "javac") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for project, needs in PROJECTS.items():
            source, classes = HERE / "src" / project, Path(scratch, project)
            options = ["--release", "8", "-Xlint:-options", "-d", project, "-cp", os.pathsep.join([project, *needs])]
            subprocess.run([javac, *options, *sorted(source.rglob("*.java"))], cwd=scratch, check=True)
            if project not in NOT_SHIPPED:
                jar = Path(target, "app.jar" if project == "app" else f"lib/{project}.jar")
                write_jar(jar, files(source) | files(classes) | metadata(project))


if __name__ == "__main__":
    build(*sys.argv[1:])
