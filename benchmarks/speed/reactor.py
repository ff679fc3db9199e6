"""A Maven build whose modules share most of Spark's jars."""

import random
from pathlib import Path

from benchmarks.fetch import DEPENDENCY_PLUGIN, jars_in, maven, once, pom, system_dependencies
from benchmarks.programs import SPARK_MAIN, spark_jars

LEFT_OUT = 5


def reactor_log(modules: int) -> Path:
    """The log of `mvn compile dependency:build-classpath`, in the build's folder.

    Each module has a class of its own that calls Spark, and lacks a different five of the libraries.
    """

    def fill(folder: Path) -> None:
        jars = jars_in(spark_jars())
        libraries = [jar for jar in jars if not jar.name.startswith(("spark-", "scala-"))]
        names = [f"job{number}" for number in range(modules)]
        for name in names:
            sources = folder / name / "src/main/java" / name
            sources.mkdir(parents=True)
            body = f"public static void main(String[] arguments) {{ {SPARK_MAIN}.main(arguments); }}"
            (sources / "Main.java").write_text(f"package {name}; public class Main {{ {body} }}")
            left_out = random.Random(name).sample(libraries, LEFT_OUT)
            dependencies = system_dependencies([jar for jar in jars if jar not in left_out])
            (folder / name / "pom.xml").write_text(pom(name, dependencies))
        listed = "".join(f"<module>{name}</module>" for name in names)
        (folder / "pom.xml").write_text(pom("jobs", f"<packaging>pom</packaging><modules>{listed}</modules>"))
        options = ["-Dmaven.compiler.source=8", "-Dmaven.compiler.target=8"]
        log = maven(folder, *options, "compile", f"{DEPENDENCY_PLUGIN}:build-classpath").splitlines(keepends=True)
        # Maven warns of each system dependency, which a real build would not have.
        (folder / "build.log").write_text("".join(line for line in log if ".systemPath' for " not in line))

    return once(f"generated/reactor-of-{modules}", fill) / "build.log"
