"""Applications as Jib, Spring Boot and Quarkus ship them, and loaders as Boot and Tomcat build them. A JVM judges."""

import json
import os
import re
import shutil
import subprocess
import tarfile
import urllib.request
import zipfile
from pathlib import Path

import pytest

from tests.inputs.imaging import image
from tests.inputs.making import cpscan_json, dependencies, jar, launch, loader, pom, shown, write, zipped
from tests.inputs.real_builds import PLUGINS, QUICK_JVM, errors
from tests.support.published import artifact
from tests.support.tools import jdk, program

# commons-text 1.12 calls Range.of, which commons-lang3 has had since 3.13.
LIBRARIES = ("org.apache.commons:commons-text:1.12.0", "org.apache.commons:commons-lang3:${lang}")
BUILDS = {"healthy": "3.17.0", "broken": "3.12.0"}
CALL = "org.apache.commons.text.translate.NumericEntityEscaper.between(1, 2);"
MAIN = f"package app; public class Main {{ public static void main(String[] x) {{ {CALL} }} }}"


def project(plugin, goal, *needs, more="", configuration=""):
    group, name, version = plugin.split(":")
    execution = (
        f"<executions><execution><phase>package</phase><goals><goal>{goal}</goal></goals></execution></executions>"
    )
    declared = f"<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"
    declared = f"<plugin>{declared}{execution}<configuration>{configuration}</configuration></plugin></plugins>"
    build = PLUGINS.replace("</plugins>", declared).replace(">8<", ">17<")
    write("pom.xml", pom("demo:shop", build + more + dependencies(*LIBRARIES, *needs)))


def builds():
    """Packages the project healthy, and then broken."""
    quiet = ["-Djib.disableUpdateChecks=true", "-Dquarkus.analytics.disabled=true", "-Dmaven.test.skip"]
    environment = os.environ | {"JAVA_HOME": str(jdk(17)), "MAVEN_OPTS": QUICK_JVM}
    for build, version in BUILDS.items():
        shutil.rmtree("target", ignore_errors=True)
        subprocess.run(
            [program("mvn"), "-q", "-B", "package", f"-Dlang={version}", *quiet], check=True, env=environment
        )
        yield build


def java(*arguments, **options):
    return subprocess.run(
        [jdk(17) / "bin/java", *QUICK_JVM.split(), *arguments], capture_output=True, text=True, **options
    )


def assert_agrees(build, ran, *inputs):
    """Each input is the arguments of one scan."""
    thrown = re.findall(r"java\.lang\.(NoSuchMethodError).*lang3\.Range\.of", ran.stdout + ran.stderr)[:1]
    assert (bool(ran.returncode), bool(thrown)) == (build == "broken",) * 2, ran.stdout + ran.stderr
    for arguments in inputs:
        found = errors(cpscan_json("scan", *arguments, "--java-home", jdk(17)))
        assert [x["throws"] for x in found] == thrown, (arguments, found)
        assert all("org.apache.commons.lang3.Range" in x["classes"] for x in found)


def files_of(folder, under):
    return {f"{under}/{x.relative_to(folder)}": x.read_bytes() for x in Path(folder).rglob("*") if x.is_file()}


def test_jib(work):
    project(
        "com.google.cloud.tools:jib-maven-plugin:3.4.6", "buildTar", configuration="<from><image>scratch</image></from>"
    )
    write("src/main/java/app/Main.java", MAIN)
    for build in builds():
        with tarfile.open("target/jib-image.tar") as saved:
            for layer in json.load(saved.extractfile("manifest.json"))[0]["Layers"]:
                with tarfile.open(fileobj=saved.extractfile(layer)) as files:
                    files.extractall(build, filter="data")
        class_path = Path(build, "app/jib-classpath-file").read_text().replace("/app/", f"{build}/app/")
        assert_agrees(build, java("-cp", class_path, "app.Main"), ["target/jib-image.tar"], [f"{build}/app"])


def test_extracted_boot_application():
    boot = "org.springframework.boot:spring-boot"
    project(f"{boot}-maven-plugin:3.5.16", "repackage", f"{boot}-starter:3.5.16")
    # Only Spring's search for beans leads to the call.
    start = "org.springframework.boot.SpringApplication.run(Main.class);"
    annotation = "@org.springframework.boot.autoconfigure.SpringBootApplication"
    write(
        "src/main/java/app/Main.java", MAIN.replace(CALL, start).replace("public class", f"{annotation} public class")
    )
    bean = f"package app; @org.springframework.stereotype.Component class Bean {{ Bean() {{ {CALL} }} }}"
    write("src/main/java/app/Bean.java", bean)
    for build in builds():
        forms = {"plain": [], "layers": ["--layers"], "launcher": ["--layers", "--launcher"]}
        for form, options in forms.items():
            extract = ["-Djarmode=tools", "-jar", "target/shop-1.0.jar", "extract", "--destination", f"{build}/{form}"]
            java(*extract, *options, check=True)
        layers = [files_of(layer, "app") for layer in Path(build, "layers").iterdir()]
        saved = image(*layers, Cmd=["java", "-jar", "shop-1.0.jar"], WorkingDir="/app")
        ran = java("-Dlogging.level.org.springframework.boot.diagnostics=debug", "-jar", f"{build}/plain/shop-1.0.jar")
        assert_agrees(build, ran, [saved], *([f"{build}/{form}"] for form in forms))
    order = [Path(path).name for path in shown(launch("target/shop-1.0.jar"))[1:]]
    for form in ("layers", "launcher"):
        assert [Path(path).name for path in shown(launch(f"broken/{form}"))[1:]] == order
    assert loader(launch("broken/plain/shop-1.0.jar")).path[0].own


def test_quarkus(work):
    bom = dependencies("io.quarkus:quarkus-bom:3.33.2:import").replace("<scope>", "<type>pom</type><scope>")
    managed = f"<dependencyManagement>{bom}</dependencyManagement>"
    project("io.quarkus:quarkus-maven-plugin:3.33.2", "build", "io.quarkus:quarkus-arc:3.33.2", more=managed)
    # Quarkus rewrites this class, to take away `final`, so the copy that runs is in transformed-bytecode.jar.
    bean = f"@jakarta.enterprise.context.ApplicationScoped public final class Bean {{ void run() {{ {CALL} }} }}"
    write("src/main/java/app/Bean.java", f"package app; {bean}")
    write(
        "src/main/java/app/Main.java",
        """package app; @io.quarkus.runtime.annotations.QuarkusMain
        public class Main implements io.quarkus.runtime.QuarkusApplication {
            @jakarta.inject.Inject Bean bean;
            public int run(String... x) { bean.run(); return 0; }
        }""",
    )
    app = "target/quarkus-app"
    for build in builds():
        saved = image(files_of(app, "deployments"), Cmd=["java", "-jar", "/deployments/quarkus-run.jar"])
        ran = java("-verbose:class", "-jar", f"{app}/quarkus-run.jar")
        assert_agrees(build, ran, [app], [saved])
    loaded = dict(re.findall(r"\] ([\w.$]+) source: file:(\S+)", ran.stdout))
    assert loaded["app.Bean"] == str(work / app / "quarkus/transformed-bytecode.jar")
    answers = cpscan_json("which", ",".join(loaded), f"{app}/quarkus-run.jar")
    assert {x["name"]: x["entry"] for x in answers} == loaded
    assert not [
        x
        for x in cpscan_json("scan", "target")["classpaths"][0]["findings"]
        if "app.Bean" in x["classes"] and not x["throws"]
    ]


LIST_MARKS = """java.util.Collections.list(Thread.currentThread().getContextClassLoader().getResources("mark"))
    .stream().map(url -> { try (var in = url.openStream()) { return new String(in.readAllBytes()); }
    catch (java.io.IOException e) { throw new IllegalStateException(e); } })
    .collect(java.util.stream.Collectors.joining(" "))"""


def marked(*names):
    """Jars and folders, each with a resource `mark` that holds its name."""
    for name in names:
        write(f"{name}mark", name) if name.endswith("/") else jar(name, {"mark": name})


def predicted_marks(*arguments):
    (answer,) = cpscan_json("which", "--resource", "mark", *arguments)
    return [read_mark(x["entry"]) for x in [answer, *answer["shadowed"]]]


def read_mark(entry):
    outer, *nested = entry.split("!/")
    place = Path(outer) if os.path.isdir(outer) else zipfile.Path(outer)
    for name in nested:
        place = zipfile.Path(zipfile.ZipFile((place / name).open("rb"))) if name.endswith(".jar") else place / name
    return (place / "mark").read_text()


@pytest.mark.parametrize(("version", "package"), [("2.7.18", "loader"), ("3.5.16", "loader.launch")])
def test_loader_path(version, package, work):
    body = f"System.out.print({LIST_MARKS});"
    source = f"public class Main {{ public static void main(String[] x) throws Exception {{ {body} }} }}"
    subprocess.run([jdk(17) / "bin/javac", write("Main.java", source)], check=True)
    with zipfile.ZipFile(artifact(f"org.springframework.boot:spring-boot-loader:{version}")) as launcher:
        members = {name: launcher.read(name) for name in launcher.namelist() if "MANIFEST" not in name}
    members |= {"BOOT-INF/classes/": "", "BOOT-INF/classes/Main.class": Path("Main.class").read_bytes()}
    members |= {"BOOT-INF/classes/mark": "own", "extra/in.jar": zipped({"mark": "nested"})}
    members |= {"BOOT-INF/classes/loader.properties": "loader.main=Main\nloader.path=${plugins:one.jar}"}
    jar("app.jar", members, Main_Class=f"org.springframework.boot.{package}.PropertiesLauncher")
    marked(
        "one.jar", "lib/", "lib/z.jar", "lib/a.zip", "lib/m/n.jar", "lib/m/deep/d.jar", "my lib/b.jar", "home/lib/h.jar"
    )
    write("home/loader.properties", "loader.main: Main\nloader.path = lib,\\\n  ../one.jar\n")
    lines = ["", "-Dplugins=lib", "-Dloader.path=lib/*,./one.jar,extra", "-Dloader.home=home"]
    for options in [*lines, f"-Dloader.path=file:{work}/my%20lib/,file://{work}/one.jar"]:
        ran = java(*options.split(), "-jar", "app.jar", check=True)
        assert " ".join(predicted_marks("--command", f"java {options} -jar app.jar")) == ran.stdout, options


def test_tomcats_pre_and_post_resources(work):
    with tarfile.open(artifact("org.apache.tomcat:tomcat:10.1.59:tar.gz")) as archive:
        archive.extractall(filter="data")
    base = next(work.glob("apache-tomcat-*"))
    shutil.rmtree(base / "webapps")
    os.chdir(base)
    web_inf = "webapps/shop/WEB-INF"
    marked(f"{web_inf}/classes/", f"{web_inf}/lib/same.jar", "pre/", "prelib/pre.jar", "file.jar", "postlib/same.jar")
    marked("post/WEB-INF/classes/")
    jar("packed.jar", {"inner/mark": "packed.jar"})
    sets = [
        ("Post", "Dir", 'base="${catalina.base}/post" webAppMount="/"'),
        ("Post", "Dir", 'base="${catalina.base}/postlib" webAppMount="/WEB-INF/lib"'),
        ("Post", "File", 'base="${catalina.base}/file.jar" webAppMount="/WEB-INF/lib/renamed.jar"'),
        ("Post", "File", 'base="${catalina.base}/file.jar" webAppMount="/WEB-INF/lib/file.jar"'),
        ("Pre", "Dir", 'base="${catalina.base}/prelib" webAppMount="/WEB-INF/lib"'),
        ("Pre", "Dir", 'base="${catalina.base}/pre" webAppMount="/WEB-INF/classes"'),
        ("Pre", "Jar", 'base="${catalina.base}/packed.jar" webAppMount="/WEB-INF/classes" internalPath="/inner"'),
    ]
    mounts = (
        f'<{when}Resources className="org.apache.catalina.webresources.{kind}ResourceSet" {where}/>'
        for when, kind, where in sets
    )
    write("conf/Catalina/localhost/shop.xml", f"<Context><Resources>{''.join(mounts)}</Resources></Context>")
    write("webapps/shop/index.jsp", f"<%= {LIST_MARKS} %>")
    engine = '<Engine name="Catalina" defaultHost="localhost"><Host name="localhost" appBase="webapps"/></Engine>'
    connector = '<Connector address="127.0.0.1" port="0"/>'
    write("conf/server.xml", f'<Server port="-1"><Service name="Catalina">{connector}{engine}</Service></Server>')
    environment = os.environ | {"JAVA_HOME": str(jdk(17)), "CATALINA_OPTS": QUICK_JVM}
    with subprocess.Popen(
        [base / "bin/catalina.sh", "run"], env=environment, stderr=subprocess.PIPE, text=True
    ) as tomcat:
        try:
            port = next(found[1] for line in tomcat.stderr if (found := re.search(r"Starting Proto.*-(\d+)\"", line)))
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            truth = direct.open(f"http://127.0.0.1:{port}/shop/", timeout=60).read().decode().split()
        finally:
            tomcat.kill()
    assert len(truth) == 7
    assert predicted_marks(base) == truth
