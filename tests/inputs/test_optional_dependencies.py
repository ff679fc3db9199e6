"""Libraries with an `optional` dependency, built by real Maven, and used by a JVM that lacks it."""

import os
import subprocess

from tests.inputs.making import cpscan_json, dependencies, pom, write
from tests.inputs.real_builds import HTTP_CLIENT, OLD_CODEC, PARENT, PLUGINS, QUICK_JVM, errors, run
from tests.support.tools import program

HEX = "org.apache.commons.codec.binary.Hex"
MAIN = "public static void main(String[] a)"
IS_THERE = f"""static boolean has() {{
    try {{ Class.forName("{HEX}"); return true; }} catch (ClassNotFoundException e) {{ return false; }} }}"""
FAST = f"public class Fast {{ public static void run() {{ new {HEX}(); }} }}"
LIBRARIES = {
    "unguarded": {"Api": f"public class Api {{ {MAIN} {{ Fast.run(); }} }}", "Fast": FAST},
    "tested": {"Api": f"public class Api {{ {IS_THERE} {MAIN} {{ if (has()) Fast.run(); }} }}", "Fast": FAST},
    "half-tested": {
        "Api": f"public class Api {{ {IS_THERE} {MAIN} {{ if (has()) Fast.run(); Fast.run(); }} }}",
        "Fast": FAST,
    },
    "caught": {
        "Api": f"public class Api {{ {MAIN} {{ try {{ Fast.run(); }} catch (NoClassDefFoundError e) {{ }} }} }}",
        "Fast": FAST,
    },
    "opted-into": {
        "Api": f"public interface Api {{ {MAIN} {{ }} }}",
        "Adapter": f"public class Adapter {{ public Adapter({HEX} hex) {{ hex.getCharsetName(); }} }}",
        "Extended": f"public class Extended extends {HEX} {{ }}",
        "Maker": "public class Maker { public Extended make() { return new Extended(); } }",
        "PlugIn": f"public class PlugIn implements Api {{ private Object hex = new {HEX}(); }}",
    },
    "passed-on": {"Api": f"public class Api {{ {MAIN} {{ Fast.run(); }} }}", "Fast": FAST},
}


def test_only_an_unguarded_use_fails(monkeypatch):
    monkeypatch.setenv("MAVEN_OPTS", f"{os.environ.get('MAVEN_OPTS', '')} {QUICK_JVM}")
    modules = "".join(f"<module>{name}</module>" for name in LIBRARIES)
    write("pom.xml", pom("demo:parent", f"<packaging>pom</packaging><modules>{modules}</modules>{PLUGINS}"))
    for name, classes in LIBRARIES.items():
        needs = dependencies(OLD_CODEC, *([HTTP_CLIENT] if name == "passed-on" else []))
        needs = needs.replace("</dependency>", "<optional>true</optional></dependency>", 1)
        write(f"{name}/pom.xml", pom(f"demo:{name}", PARENT + needs))
        for class_name, source in classes.items():
            write(f"{name}/src/main/java/lib/{class_name}.java", f"package lib; {source}")
    run(program("mvn"), "-B", "-q", "compile")

    def crashes(name):
        done = subprocess.run([program("java"), "-cp", f"{name}/target/classes", "lib.Api"], capture_output=True)
        return b"NoClassDefFoundError" in done.stderr

    broken = sorted(name for name in LIBRARIES if name != "passed-on" and crashes(name))
    assert broken == ["half-tested", "unguarded"]
    report = cpscan_json("scan")
    failing = [x["name"] for x in report["classpaths"] if errors({"classpaths": [x]})]
    assert failing == [f"demo:{name} (without optional dependencies)" for name in broken]
    assert {(x["throws"], HEX in x["classes"]) for x in errors(report)} == {("NoClassDefFoundError", True)}
