"""One reactor of jars that the real maven-shade-plugin merges. A real JVM runs each."""

import os
import re
import zipfile

import pytest

from cpscan.core.classfile import ClassFile, Tag
from cpscan.formats.archive import Archives
from cpscan.inputs import describe
from cpscan.model.request import Request
from tests.inputs.making import cpscan, cpscan_json, dependencies, loader, pom, release_of, write
from tests.inputs.real_builds import PARENT, PLUGINS, QUICK_JVM, run
from tests.shading.projects import (
    BOTH_FORMATS,
    BOTH_SETTINGS,
    CONFIG,
    ENCODES,
    NEW_CODEC,
    PLATFORMS_CODEC,
    crash,
    findings_of,
    write_libraries,
    write_main,
)
from tests.support.published import artifact
from tests.support.tools import program

FORMATS = ("demo:csv:1.0", "demo:json:1.0")
SIGNED = "org.eclipse.jdt:org.eclipse.jdt.annotation:2.2.800"
MULTI_RELEASE = "org.apache.logging.log4j:log4j-api:2.17.2"
SHADE = "org.apache.maven.plugins.shade.resource"
SERVICES = f'<transformer implementation="{SHADE}.ServicesResourceTransformer"/>'
APPENDING = f"""<transformer implementation="{SHADE}.AppendingTransformer">
  <resource>reference.conf</resource>
</transformer>"""


def relocation(package, more=""):
    patterns = f"<pattern>{package}</pattern><shadedPattern>hid.{package}</shadedPattern>"
    return f"<relocations><x>{patterns}{more}</x></relocations>"


def without(artifact_pattern, files):
    return f"<filters><x><artifact>{artifact_pattern}</artifact><excludes><x>{files}</x></excludes></x></filters>"


CODEC = "org.apache.commons.codec"
ATTACHED = "<shadedArtifactAttached>true</shadedArtifactAttached>"
ONLY_OWN_CODE = "<artifactSet><includes><x>demo:variant</x></includes></artifactSet>"
# Each module: its code, its dependencies, and the plugin's configuration.
MODULES = {
    "loses-provider": (BOTH_FORMATS, FORMATS, ""),
    "loses-unused": ("", FORMATS, ""),
    "loses-settings": (BOTH_SETTINGS, (*FORMATS, CONFIG), f"<transformers>{SERVICES}</transformers>"),
    "moves-service": (BOTH_FORMATS, FORMATS, relocation("text")),
    "moves-provider": (BOTH_FORMATS, FORMATS, relocation("csv")),
    "mended": (
        BOTH_FORMATS + BOTH_SETTINGS,
        (*FORMATS, CONFIG),
        f"<transformers>{SERVICES}{APPENDING}</transformers>{relocation('text')}",
    ),
    "signed": ("", (SIGNED,), ""),
    "unsigned": ("", (SIGNED,), without("*:*", "META-INF/*.SF")),
    "versioned": ("", (MULTI_RELEASE,), ""),
    "filtered": (ENCODES, (NEW_CODEC,), without("commons-codec", "**/BaseN*")),
    "minimized": (ENCODES, (NEW_CODEC,), "<minimizeJar>true</minimizeJar>"),
    "job": (ENCODES, (NEW_CODEC,), ""),
    "relocated-job": (ENCODES, (NEW_CODEC,), relocation(CODEC)),
    "partly-relocated": ("", (NEW_CODEC,), relocation(CODEC, f"<excludes><x>{CODEC}.net.*</x></excludes>")),
    "relocates-provided": (ENCODES, (f"{NEW_CODEC}:provided",), relocation(CODEC)),
    "leaves-out": (ENCODES, (NEW_CODEC,), "<artifactSet><excludes><x>commons-*</x></excludes></artifactSet>"),
    "variant": (ENCODES, (NEW_CODEC,), f"{ATTACHED}{ONLY_OWN_CODE}{relocation(CODEC)}"),
}


def shade(configuration):
    return (
        "<build><plugins><plugin><artifactId>maven-shade-plugin</artifactId><version>3.6.0</version>"
        "<executions><execution><goals><goal>shade</goal></goals></execution></executions>"
        f"<configuration>{configuration}</configuration></plugin></plugins></build>"
    )


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("shade").resolve()
    modules = "".join(f"<module>{name}</module>" for name in ["text", "csv", "json", *MODULES])
    write(root / "pom.xml", pom("demo:parent", f"<packaging>pom</packaging><modules>{modules}</modules>{PLUGINS}"))
    write_libraries(root)
    write(root / "text/pom.xml", pom("demo:text", PARENT))
    for name in ("csv", "json"):
        write(root / name / "pom.xml", pom(f"demo:{name}", PARENT + dependencies("demo:text:1.0")))
    for name, (body, needs, configuration) in MODULES.items():
        write_main(root / name, body)
        write(root / name / "pom.xml", pom(f"demo:{name}", PARENT + dependencies(*needs) + shade(configuration)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MAVEN_OPTS", f"{os.environ.get('MAVEN_OPTS', '')} {QUICK_JVM}")
        run(program("mvn"), "-B", "-q", "-f", root, "package", "-Dmaven.test.skip")
        yield root


@pytest.fixture(scope="module")
def report(root):
    return cpscan_json("scan", root, "--no-cache")


@pytest.fixture(scope="module")
def on_platform(root):
    """The platform has a clash of its own, as every cluster does."""
    platform = os.pathsep.join(str(artifact(x)) for x in (PLATFORMS_CODEC, "commons-codec:commons-codec:1.2"))
    return cpscan_json("scan", root, "--no-cache", "--provided", platform)


def jar(root, name):
    return root / name / f"target/{name}-1.0.jar"


@pytest.mark.parametrize(
    ("name", "thrown", "said", "snippet"),
    [
        ("loses-provider", "formats: 1", "loses 1 provider of text.Format: json.Provider", SERVICES),
        ("loses-settings", "ConfigException$Missing", "loses the reference.conf of json", APPENDING),
        ("moves-service", "formats: 0", "no provider of hid.text.Format", SERVICES),
        ("signed", "SecurityException", "SecurityException: signed-1.0.jar keeps the signature", "META-INF/*.SF"),
        ("moves-provider", "ServiceConfigurationError", "ServiceConfigurationError", SERVICES),
    ],
)
def test_what_the_merge_loses(root, report, name, thrown, said, snippet):
    assert thrown in crash(jar(root, name))
    (finding,) = [x for x in findings_of(report, name) if said in x["message"]]
    assert (finding["rule"], snippet in finding["snippet"]) == ("merged-jar", True)


@pytest.mark.parametrize("name", ["mended", "unsigned", "loses-unused", "job", "relocated-job", "partly-relocated"])
def test_healthy_jars_pass(root, report, name):
    assert (crash(jar(root, name)), findings_of(report, name)) == ("", [])


def test_losses_that_no_code_meets_are_warnings(report):
    def kinds(name):
        return [x["kind"] for x in findings_of(report, name, "warning") if x["rule"] == "merged-jar"]

    assert [kinds(name) for name in ("loses-unused", "versioned", "mended")] == [["unused"] * 2, ["multi-release"], []]


@pytest.mark.parametrize("name", ["filtered", "relocates-provided"])
def test_a_class_that_the_merge_leaves_out(root, report, name):
    platform = [artifact(NEW_CODEC)] if name == "relocates-provided" else []
    missing = re.search(r"ClassNotFoundException: (\S+)", crash(*platform, jar(root, name)))[1]
    assert any(missing in x["classes"] for x in findings_of(report, name))


@pytest.mark.parametrize("name", ["job", "leaves-out"])
def test_classes_that_are_not_relocated_lose_to_the_platforms(root, on_platform, name):
    assert "NoSuchMethodError" in crash(artifact(PLATFORMS_CODEC), jar(root, name))
    assert "NoSuchMethodError" in [x["throws"] for x in findings_of(on_platform, name)]
    advice = [x["snippet"] for x in findings_of(on_platform, name, "warning") if x["kind"] == "not-relocated"]
    assert [f"<pattern>{CODEC}</pattern>" in x for x in advice] == ([True] if name == "job" else [])


def test_relocated_classes_do_not_clash_with_the_platforms(root, on_platform):
    assert crash(artifact(PLATFORMS_CODEC), jar(root, "relocated-job")) == ""
    assert findings_of(on_platform, "relocated-job") == []


def test_a_dependency_that_is_left_out_comes_with_the_pom(report):
    assert findings_of(report, "leaves-out") == []


def test_an_extra_jar_that_only_renames_does_not_stand_for_the_module(root, report):
    assert (root / "variant/target/variant-1.0-shaded.jar").exists()
    assert findings_of(report, "variant") == []


def symbols(data):
    file = ClassFile(data)
    named = {file.named(x) for x in file.slots() if file.tag(x) in (Tag.CLASS, Tag.STRING)}
    return named | {file.name_and_type(x) for x in file.slots() if file.tag(x) in (Tag.FIELDREF, Tag.METHODREF)}


@pytest.mark.parametrize("module", ["partly-relocated", "minimized"])
def test_the_classes_are_those_that_the_plugin_wrote(root, module):
    archives = Archives()
    (launch,) = describe(Request(inputs=(str(root),), project=module), archives, release_of)
    ours = archives.open(loader(launch).path[1].path)
    with zipfile.ZipFile(jar(root, module)) as real:
        names = {name for name in real.namelist() if name.endswith(".class")} - {"app/Main.class"}
        assert {name for name in ours.names if name.endswith(".class")} == names
        assert [name for name in names if symbols(ours.read(name)) != symbols(real.read(name))] == []


def test_only_the_built_jar_tells_what_minimizing_keeps(root):
    built = jar(root, "minimized")
    built.rename(built.with_suffix(".away"))
    result = cpscan("scan", root, "--project", "minimized")
    built.with_suffix(".away").rename(built)
    assert (result.returncode, "run `mvn package`" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("moves-service", "error[merged-jar]: moves-service-1.0.jar has no provider of hid.text.Format"),
        ("moves-provider", "error[service-provider]: ServiceConfigurationError"),
        ("loses-provider", "warning[merged-jar]: loses-provider-1.0.jar does not list json.Provider"),
        ("signed", "SecurityException"),
        ("versioned", "warning[merged-jar]: versioned-1.0.jar is no multi-release jar"),
        ("mended", "PASSED"),
    ],
)
def test_the_uber_jar_alone(root, name, said):
    output = cpscan("scan", jar(root, name), "--main", "app.Main").stdout
    assert said in output
    assert name != "mended" or "warning[" not in output
