"""The real programs that both benchmarks use."""

import re
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from benchmarks.fetch import SOURCES, call, dependency, maven, once, runtime_jars, unpacked

PYSPARK = "3.5.3"
SPARK_MAIN = "org.apache.spark.deploy.SparkSubmit"
VERTX = ("io.vertx:vertx-web:4.5.10", "io.vertx:vertx-config:4.5.10")
VERTX_MAIN = "io.vertx.core.Launcher"


def spark_jars() -> Path:
    """The folder of the 252 jars in PySpark's source archive."""

    def fill(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            call([sys.executable, "-m", "pip", "download", "--no-deps", f"pyspark=={PYSPARK}"], Path(scratch))
            with tarfile.open(next(Path(scratch).glob("pyspark-*.tar.gz"))) as archive:
                for member in archive:
                    if "/deps/jars/" in member.name and member.isfile():
                        archive.extract(member.replace(name=Path(member.name).name), folder, filter="data")

    return once(f"pyspark-{PYSPARK}", fill)


def vertx_jars() -> Path:
    """The folder of an application of 20 jars."""
    return runtime_jars(*VERTX)[0].parent


def maven_home() -> Path:
    return unpacked("org.apache.maven:apache-maven:3.9.9:tar.gz:bin")


def tomcat_home() -> Path:
    return unpacked("org.apache.tomcat:tomcat:10.1.34:tar.gz")


def boot_project(pinned: str = "") -> Path:
    """A Spring Boot web and JPA project, built; with `pinned` as one more direct dependency."""

    def fill(folder: Path) -> None:
        shutil.copytree(SOURCES / "boot", folder, dirs_exist_ok=True)
        if pinned:
            build = folder / "pom.xml"
            build.write_text(build.read_text().replace("</dependencies>", dependency(pinned) + "</dependencies>"))
        maven(folder, "package", "-Dmaven.test.skip")

    return once(f"boot+{pinned}" if pinned else "boot", fill)


def boot_jar(pinned: str = "") -> Path:
    return boot_project(pinned) / "target" / "shop.jar"


def boot_libraries(pinned: str = "") -> list[Path]:
    """The jars inside the Boot jar, as files, in its order."""

    def fill(folder: Path) -> None:
        shutil.unpack_archive(boot_jar(pinned), folder, "zip")

    folder = once(f"unpacked/{boot_project(pinned).name}", fill)
    index = (folder / "BOOT-INF/classpath.idx").read_text()
    return [folder / name for name in re.findall(r'"(.+)"', index)]
