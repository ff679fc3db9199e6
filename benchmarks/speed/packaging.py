"""One folder of jars, in each of the other shapes that cpscan takes as input."""

import functools
import shutil
import subprocess
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks.fetch import SOURCES, BenchmarkError, call, classpath, jars_in, once
from benchmarks.jdks import java
from benchmarks.process import Words
from benchmarks.programs import tomcat_home

APPLICATION_XML = "<application><module><web><web-uri>{}</web-uri></web></module></application>"

Members = Mapping[str, Path | str]


def _pack(archive: Path, members: Members) -> None:
    with zipfile.ZipFile(archive, "w") as target:
        for name, content in members.items():
            target.writestr(name, content.read_bytes() if isinstance(content, Path) else content)


@dataclass(frozen=True)
class Sample:
    name: str
    folder: Path
    main: str
    jar: Path  # one of its larger jars

    @property
    def jars(self) -> list[Path]:
        return jars_in(self.folder)

    def class_folder(self) -> Path:
        def fill(folder: Path) -> None:
            for jar in reversed(self.jars):
                with zipfile.ZipFile(jar) as archive:
                    archive.extractall(folder, [name for name in archive.namelist() if name.endswith(".class")])

        return once(f"generated/{self.name}-classes", fill)

    def twenty_copies(self) -> Path:
        def fill(folder: Path) -> None:
            for number in range(20):
                shutil.copy(self.jar, folder / f"copy{number}.jar")

        return once(f"generated/{self.name}-copies", fill)

    def war(self) -> Path:
        members: Members = {"WEB-INF/web.xml": "<web-app/>", **{f"WEB-INF/lib/{jar.name}": jar for jar in self.jars}}
        return once(f"generated/{self.name}-war", lambda folder: _pack(folder / "app.war", members)) / "app.war"

    def ear(self) -> Path:
        members: Members = {"META-INF/application.xml": APPLICATION_XML.format("app.war"), "app.war": self.war()}
        return once(f"generated/{self.name}-ear", lambda folder: _pack(folder / "app.ear", members)) / "app.ear"

    def tomcat_base(self) -> Path:
        def fill(folder: Path) -> None:
            shutil.copytree(tomcat_home(), folder, dirs_exist_ok=True)
            shutil.copy(self.war(), folder / "webapps")

        return once(f"generated/{self.name}-tomcat", fill)

    def listing(self, folder: Path) -> Path:
        (folder / "classpath.txt").write_text(classpath(self.jars))
        return folder / "classpath.txt"

    def loaders_file(self, folder: Path) -> Path:
        """A child-first loader that has all the jars again."""
        loader = f"name = 'plugin'\nparent = 'app'\ndelegation = 'child-first'\npath = ['{self.folder}/*']\n"
        (folder / "loaders.toml").write_text(f"[[loader]]\n{loader}main = ['{self.main}']\n")
        return folder / "loaders.toml"

    @functools.cached_property
    def idle_jvm(self) -> "subprocess.Popen[bytes]":
        """A JVM on this classpath, which ends when the benchmark does."""
        javac: Words = [java().with_name("javac"), "-d", ".", SOURCES / "Idle.java"]
        classes = once("generated/idle", lambda folder: call(javac, folder))
        launch: Words = [java(), "-cp", classpath([classes, *self.jars]), "Idle"]
        process = subprocess.Popen(launch, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not (process.stdout and process.stdout.readline()):
            raise BenchmarkError("the idle JVM did not start")
        return process
