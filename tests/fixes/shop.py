"""A small application, and the releases of its libraries.

text     1.0 has pad(String). 2.0 and 3.0 have pad(String, int) in its place.
report   up to 1.2 is built against text 1.0, and from 2.0-rc1 on against text 2.0. 2.0 needs a future Java.
json     is a family of json-core and json-extra, with json-bom. Each json-extra needs the json-core of its version.
"""

import os
import subprocess
from pathlib import Path

from tests.inputs.making import app_entries, cpscan_json, dependencies, jar, pom, write
from tests.support.tools import program

TEXT, REPORT = "org.text:text", "net.report:report"
CORE, EXTRA, BOM = (f"com.json:json-{name}" for name in ("core", "extra", "bom"))
_OLD = {
    "text/Text": "public static String pad(String s) { return s; }",
    "report/Report": 'public static void print() { text.Text.pad(""); }',
    "json/Core": "public static int first() { return 1; }",
    "json/extra/Extra": "public static void run() { json.Core.first(); }",
}
_NEW = {
    "text/Text": "public static String pad(String s, int n) { return s; }",
    "report/Report": 'public static void print() { text.Text.pad("", 1); }',
    "json/Core": "public static int second() { return 2; }",
    "json/extra/Extra": "public static void run() { json.Core.second(); }",
}
_MAINS = {
    "Reports": "report.Report.print();",
    "Json": "json.extra.Extra.run();",
    "Suites": "json.extra.Extra.run(); report.Report.print();",
    "Reflects": """try { Class.forName(new StringBuilder("tropeR.troper").reverse().toString()).getMethod("print")
        .invoke(null); } catch (ReflectiveOperationException e) { System.exit(1); }""",
    "Pads": 'report.Report.print(); text.Text.pad("");',
}
_FUTURE_JAVA = (144).to_bytes(2, "big")


class Repository:
    def __init__(self, folder):
        self.folder, self.url = folder / "repository", (folder / "repository").as_uri()
        mains = {f"shop/{name}": f"public static void main(String[] a) {{ {x} }}" for name, x in _MAINS.items()}
        self.old, self.new = _compiled(folder / "old", _OLD | mains), _compiled(folder / "new", _NEW)

    def jar(self, module, version):
        group, artifact = module.split(":")
        return Path(self.folder, *group.split("."), artifact, version, f"{artifact}-{version}.jar")

    def add(self, module, version, classes, body=""):
        file = self.jar(module, version)
        write(file.with_suffix(".pom"), pom(module, body, version))
        if classes:
            jar(file, classes)
        versions = "".join(f"<version>{x.name}</version>" for x in file.parents[1].iterdir() if x.is_dir())
        listing = f"<metadata><versioning><versions>{versions}</versions></versioning></metadata>"
        write(file.parents[1] / "maven-metadata.xml", listing)

    def build(self, main, classes):
        """Puts the application's one class where a build would."""
        write(f"{classes}/shop/{main}.class", self.old[f"shop/{main}.class"])


def publish(folder):
    repository = Repository(folder)
    old, new = repository.old, repository.new

    def add(module, version, generation, name, *needs):
        repository.add(module, version, {f"{name}.class": generation[f"{name}.class"]}, dependencies(*needs))

    for version, generation in {"1.0": old, "2.0": new, "3.0": new}.items():
        add(TEXT, version, generation, "text/Text")
    for version in ("1.0", "1.1", "1.2"):
        add(REPORT, version, old, "report/Report", f"{TEXT}:1.0")
    for version in ("2.0-rc1", "2.1", "2.2", "2.3", "3.0"):
        add(REPORT, version, new, "report/Report", f"{TEXT}:2.0")
    report = new["report/Report.class"]
    add(REPORT, "2.0", {"report/Report.class": report[:6] + _FUTURE_JAVA + report[8:]}, "report/Report", f"{TEXT}:2.0")
    for version, generation in {"1.4.1": old, "1.5.2": new}.items():
        add(CORE, version, generation, "json/Core")
        add(EXTRA, version, generation, "json/extra/Extra", f"{CORE}:{version}")
        members = managed(f"{CORE}:{version}", f"{EXTRA}:{version}")
        repository.add(BOM, version, None, f"<packaging>pom</packaging>{members}")
    # As Spring Boot's parent does it: a property for each family.
    properties = "<properties><json.version>1.4.1</json.version></properties>"
    imports = managed(f"{BOM}:${{json.version}}:import")
    repository.add("io.frame:frame-parent", "7.0", None, f"<packaging>pom</packaging>{properties}{imports}")
    return repository


def managed(*coordinates):
    listed = dependencies(*coordinates).replace("<scope>import", "<type>pom</type><scope>import")
    return f"<dependencyManagement>{listed}</dependencyManagement>"


def runs(main, *options, classpath=-1):
    """Whether a JVM runs the application on the classpath that the build in this folder now has."""
    entries = app_entries(cpscan_json("tree", *options)["classpaths"][classpath])
    path = os.pathsep.join(entry["path"] for entry in entries)
    return subprocess.run([program("java"), "-cp", path, f"shop.{main}"], capture_output=True).returncode == 0


def _compiled(folder, bodies):
    sources = []
    for name, body in bodies.items():
        package, _, simple = name.rpartition("/")
        source = f"package {package.replace('/', '.')}; public class {simple} {{ {body} }}"
        sources.append(write(folder / f"{name}.java", source))
    subprocess.run([program("javac"), "--release", "8", *sources], check=True, capture_output=True)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.class")}
