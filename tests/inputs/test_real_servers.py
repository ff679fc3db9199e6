"""Running JVMs are the judges: a Spring Boot jar, a WAR in Tomcat, and a plain process."""

import contextlib
import os
import re
import shutil
import subprocess
import tarfile
import time
import urllib.parse
import urllib.request
from pathlib import Path

import pytest

from cpscan.model.errors import InputError
from tests.inputs.making import cpscan, cpscan_json, dependencies, jar, launch, pom, shown, write, zipped
from tests.support.published import artifact
from tests.support.tools import jdk, program

WHERE = """static String where(String name, ClassLoader loader) {
    try {
        var source = Class.forName(name, false, loader).getProtectionDomain().getCodeSource();
        return source == null ? "jrt:" : source.getLocation().toString();
    } catch (ClassNotFoundException e) { return "none"; }
}"""
BOOT_PARENT = """<parent><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-parent</artifactId>
<version>3.5.16</version></parent><build><plugins><plugin><groupId>org.springframework.boot</groupId>
<artifactId>spring-boot-maven-plugin</artifactId></plugin></plugins></build>"""


def compiled(*sources, class_path="."):
    names = [re.search(r"package (.*?);.*?class (\w+)", source, re.DOTALL).groups() for source in sources]
    files = [write(f"src/{at}/{name}.java", source) for at, (source, (_, name)) in enumerate(zip(sources, names))]
    subprocess.run([jdk(17) / "bin/javac", "-cp", class_path, "-d", "compiled", *files], check=True)
    members = [f"{package.replace('.', '/')}/{name}.class" for package, name in names]
    return [{member: Path("compiled", member).read_bytes()} for member in members]


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def entry_of(url):
    if url.startswith("jrt:") or url == "none":
        return url[:4]
    path = re.sub(r"^(jar:)?(nested|file):|(/?!/|/)$", "", urllib.parse.unquote(url))
    return path.replace("/!", "!/")


def predicted(names, *arguments):
    answers = cpscan_json("which", ",".join(names), *arguments)
    return {x["name"]: "none" if x["error"] else re.sub("^jrt:.*", "jrt:", x["entry"]) for x in answers}


def test_which_agrees_with_a_spring_boot_3_jar():
    starter = "org.springframework.boot:spring-boot-starter:3.5.16"
    write("pom.xml", pom("demo:shop", BOOT_PARENT + dependencies(starter, "commons-logging:commons-logging:1.2")))
    write("src/main/java/org/slf4j/Marker.java", "package org.slf4j; public interface Marker {}")
    loop = "for (var name : names) System.out.println(where(name, App.class.getClassLoader()));"
    write(
        "src/main/java/shop/App.java",
        f"package shop; class App {{ {WHERE} public static void main(String[] names) {{ {loop} }} }}",
    )
    subprocess.run(
        [program("mvn"), "-q", "-B", "package", "-Dmaven.test.skip"],
        check=True,
        env=os.environ | {"JAVA_HOME": str(jdk(17))},
    )
    names = [
        "shop.App",
        "org.slf4j.Marker",  # own code hides the library's
        "org.apache.commons.logging.LogFactory",  # in spring-jcl and in commons-logging
        "org.apache.commons.logging.LogSource",
        "org.springframework.boot.SpringApplication",
        "org.springframework.boot.loader.launch.JarLauncher",
        "java.sql.Date",
        "shop.Absent",
    ]
    java = jdk(17) / "bin/java"
    urls = subprocess.run([java, "-jar", "target/shop-1.0.jar", *names], capture_output=True, text=True).stdout.split()
    truth = dict(zip(names, map(entry_of, urls), strict=True))
    assert predicted(names, "target/shop-1.0.jar") == truth
    assert predicted(names, "--command", f"{java} -jar target/shop-1.0.jar") == truth


def test_which_agrees_with_a_war_in_tomcat(work):
    with tarfile.open(artifact("org.apache.tomcat:tomcat:10.1.59:tar.gz")) as archive:
        archive.extractall(filter="data")
    base = next(work.glob("apache-tomcat-*"))
    shutil.rmtree(base / "webapps")
    names = ["x.Both", "x.Common", "x.Classes", "x.Linked", "jakarta.servlet.Filter", "jakarta.servlet.Extra"]
    names += ["org.apache.tomcat.jdbc.pool.DataSource", "org.w3c.dom.Node"]
    members = compiled(
        *(f"package {x.rpartition('.')[0]}; public class {x.rpartition('.')[2]} {{}}" for x in names[:-1])
    )
    both, common, classes, linked, *container_packages = members
    jar(base / "lib/common.jar", both | common)
    library = both | classes | {name: data for member in container_packages for name, data in member.items()}
    page = f'<%! {WHERE} %><%= where(request.getParameter("n"), application.getClassLoader()) %>'
    war = {f"WEB-INF/classes/{name}": data for name, data in classes.items()} | {"index.jsp": page}
    war |= {"WEB-INF/lib/a.jar": zipped(library, Class_Path="sub/b.jar"), "WEB-INF/lib/sub/b.jar": zipped(linked)}
    jar(base / "webapps/shop.war", war)
    engine = '<Engine name="Catalina" defaultHost="localhost"><Host name="localhost" appBase="webapps"/></Engine>'
    connector = '<Connector address="127.0.0.1" port="0"/>'
    write(
        base / "conf/server.xml", f'<Server port="-1"><Service name="Catalina">{connector}{engine}</Service></Server>'
    )
    before_unpacking = predicted(names, base)

    environment = os.environ | {"JAVA_HOME": str(jdk(17)), "CATALINA_OPTS": "-XX:TieredStopAtLevel=1"}
    with running(base / "bin/catalina.sh", "run", env=environment, stderr=subprocess.PIPE) as tomcat:
        port = next(found[1] for line in tomcat.stderr if (found := re.search(r"Starting Proto.*-(\d+)\"", line)))
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        truth = {
            x: entry_of(direct.open(f"http://127.0.0.1:{port}/shop/?n={x}", timeout=60).read().decode()) for x in names
        }
        assert predicted(names, "--pid", tomcat.pid) == truth
    assert predicted(names, base) == truth
    assert before_unpacking == {name: entry.replace("/shop/", "/shop.war!/") for name, entry in truth.items()}
    assert predicted(names, base / "webapps/shop.war", "--provided", base) == before_unpacking


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="--pid needs Linux")
def test_running_jvm_is_read_as_it_sees_itself(work):
    body = 'System.out.println("up"); System.in.read();'
    (main,) = compiled(
        f"package x; public class Main {{ public static void main(String[] x) throws Exception {{ {body} }} }}"
    )
    for name in ("main", "replaced", "deleted", "kept"):
        jar(f"my app/{name}.jar", main if name == "main" else {name: ""})
    time.sleep(0.05)  # a process's start is known only to a clock tick
    environment = os.environ | {"CLASSPATH": "replaced.jar:deleted.jar:kept.jar:main.jar"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with running(jdk(17) / "bin/java", "x.Main", cwd="my app", env=environment, **pipes) as process:
        assert process.stdout.readline() == "up\n"
        found = launch(pid=process.pid)
        assert shown(found) == [f"my app/{name}" for name in environment["CLASSPATH"].split(":")]
        assert found.changed == ()
        os.utime(jar("new.jar", {"new": ""}), (0, 0))
        os.rename("new.jar", "my app/replaced.jar")
        os.remove("my app/deleted.jar")
        assert launch(pid=process.pid).changed == (f"{work}/my app/replaced.jar", f"{work}/my app/deleted.jar")
        report = cpscan("scan", "--pid", process.pid).stdout
        assert "replaced.jar" in report and "Java 17" in report
        assert process.poll() is None
    with pytest.raises(InputError, match="there is no process"):
        launch(pid=process.pid)
    with pytest.raises(InputError, match="not a JVM"):
        launch(pid=os.getpid())
