"""Sources that the Maven and the Gradle tests share, and the JVM that judges what is built from them."""

import os
import subprocess

from tests.inputs.making import write
from tests.inputs.real_builds import QUICK_JVM
from tests.support.tools import program

CONFIG = "com.typesafe:config:1.4.3"
NEW_CODEC = "commons-codec:commons-codec:1.10"
PLATFORMS_CODEC = "commons-codec:commons-codec:1.3"

BOTH_FORMATS = """int found = 0;
for (Object format : java.util.ServiceLoader.load(text.Format.class)) found++;
if (found != 2) throw new IllegalStateException("formats: " + found);"""
BOTH_SETTINGS = """com.typesafe.config.Config config = com.typesafe.config.ConfigFactory.load();
config.getString(new csv.Provider().toString()); config.getString(new json.Provider().toString());"""
ENCODES = "org.apache.commons.codec.binary.Base64.encodeBase64String(new byte[1]);"


def write_libraries(root):
    """The service `text.Format`, and two libraries that each have a provider of it and a reference.conf."""
    write(root / "text/src/main/java/text/Format.java", "package text; public interface Format {}")
    for name in ("csv", "json"):
        write(
            root / f"{name}/src/main/java/{name}/Provider.java",
            f"package {name}; public class Provider implements text.Format {{"
            f' public String toString() {{ return "{name[0]}"; }} }}',
        )
        write(root / f"{name}/src/main/resources/META-INF/services/text.Format", f"# {name}\n{name}.Provider\n")
        write(root / f"{name}/src/main/resources/reference.conf", f"{name[0]} = on\n")


def write_main(folder, body):
    source = f"package app; public class Main {{ public static void main(String[] a) {{ {body} }} }}"
    write(folder / "src/main/java/app/Main.java", source)


def crash(*class_path):
    """What the program prints as it fails; empty if it runs."""
    command = [program("java"), *QUICK_JVM.split(), "-cp", os.pathsep.join(map(str, class_path)), "app.Main"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    return done.stderr if done.returncode else ""


def findings_of(report, name, severity="error"):
    (classpath,) = [x for x in report["classpaths"] if x["name"].endswith(f":{name}")]
    return [x for x in classpath["findings"] if x["severity"] == severity]
