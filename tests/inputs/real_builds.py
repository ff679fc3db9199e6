"""What the tests with real Maven and real Gradle share."""

import subprocess

from tests.inputs.making import app_entries

# Each brings a jar with com.google.common in it.
BRINGS_GUAVA = "org.reflections:reflections:0.9.9-RC1"
BRINGS_SISU_GUAVA = "org.sonatype.sisu:sisu-guice:3.1.0"
HTTP_CLIENT = "org.apache.httpcomponents:httpclient:4.5.13"
OLD_CODEC = "commons-codec:commons-codec:1.10"
SERVLET_API = "javax.servlet:javax.servlet-api:4.0.1"
PLUGINS = """<properties><maven.compiler.release>8</maven.compiler.release></properties><build><plugins>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.1</version></plugin>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin></plugins></build>"""
PARENT = "<parent><groupId>demo</groupId><artifactId>parent</artifactId><version>1.0</version></parent>"
SERVLET = "package core; public class Page extends javax.servlet.http.HttpServlet {}"
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def paths_by_module(report):
    return {x["name"]: [entry["path"] for entry in app_entries(x)] for x in report["classpaths"]}


def errors(report):
    return [x for classpath in report["classpaths"] for x in classpath["findings"] if x["severity"] == "error"]


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
