"""A job that maven-shade-plugin merges, and that Spark itself runs. It needs a newer Guava than Spark has."""

import os
import subprocess

from tests.inputs.making import cpscan_json, dependencies, pom, write
from tests.inputs.real_builds import PARENT, PLUGINS, QUICK_JVM, run
from tests.shading.projects import findings_of
from tests.shading.test_maven_shade import relocation, shade
from tests.support.published import DEPENDENCY_PLUGIN
from tests.support.tools import jdk, program

SPARK = "org.apache.spark:spark-core_2.12:3.5.3"
SPARKS_GUAVA = "com.google.guava:guava:14.0.1"  # as in its distribution
JOBS = {"broken": "", "healthy": relocation("com.google.common")}
JOB = """package job; import org.apache.spark.api.java.JavaSparkContext;
public class Job { public static void main(String[] args) {
    java.util.List<String> words = com.google.common.base.Splitter.on(',').splitToList("a,b,c");
    try (JavaSparkContext context = new JavaSparkContext(new org.apache.spark.SparkConf())) {
        System.out.println("words: " + context.parallelize(words).count());
    }
} }"""


def build(root):
    """Gives the folder of the cluster's jars."""
    modules = "".join(f"<module>{name}</module>" for name in JOBS)
    write(root / "jobs/pom.xml", pom("demo:parent", f"<packaging>pom</packaging><modules>{modules}</modules>{PLUGINS}"))
    for name, configuration in JOBS.items():
        needs = dependencies("com.google.guava:guava:33.0.0-jre", f"{SPARK}:provided")
        write(root / f"jobs/{name}/pom.xml", pom(f"demo:{name}", PARENT + needs + shade(configuration)))
        write(root / f"jobs/{name}/src/main/java/job/Job.java", JOB)
    write(root / "cluster/pom.xml", pom("demo:cluster", dependencies(SPARKS_GUAVA, SPARK)))
    run(program("mvn"), "-B", "-q", "-f", root / "jobs", "package", "-Dmaven.test.skip")
    run(program("mvn"), "-B", "-q", "-f", root / "cluster", f"{DEPENDENCY_PLUGIN}:copy-dependencies")
    return root / "cluster/target/dependency"


def submit(cluster, jar):
    java = [jdk(17) / "bin/java", *QUICK_JVM.split(), "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED"]
    settings = ["spark.ui.enabled=false", "spark.driver.host=127.0.0.1", "spark.driver.bindAddress=127.0.0.1"]
    options = ["--master=local[1]", "--class=job.Job", *(f"--conf={x}" for x in settings)]
    command = [*java, "-cp", cluster / "*", "org.apache.spark.deploy.SparkSubmit", *options, jar]
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
    return subprocess.run(command, cwd=jar.parent, env=environment, capture_output=True, text=True, timeout=600)


def test_only_the_job_that_relocates_guava_passes(tmp_path, monkeypatch):
    monkeypatch.setenv("MAVEN_OPTS", QUICK_JVM, prepend=" ")
    cluster = build(tmp_path)
    broken, healthy = (submit(cluster, tmp_path / f"jobs/{name}/target/{name}-1.0.jar") for name in JOBS)
    assert "words: 3" in healthy.stdout, healthy.stderr
    report = cpscan_json("scan", tmp_path / "jobs", "--provided", cluster, "--java-home", jdk(17))
    assert findings_of(report, "healthy") == []
    (predicted,) = (x for x in findings_of(report, "broken") if x["throws"])
    assert predicted["throws"] == "NoSuchMethodError"
    assert f"java.lang.{predicted['message']}" in broken.stderr
