from functools import reduce

import pytest

from cpscan.analysis.edits import edited
from cpscan.fixes.advice import Advisor
from cpscan.fixes.edits import rearrangement
from cpscan.graph.dependencies import dependency_paths, lost_versions
from cpscan.model.finding import Finding, Remedy
from cpscan.model.plan import Change
from tests.inputs.making import dependencies, install, jar, launch, loader, pom, write
from tests.inputs.samples import REPORTS, cached, lay_out, write_bank_poms

COLLECTIONS = "com.example.util:collections"


def entry(launch, artifact):
    return next(x.path for x in loader(launch).path if x.coordinate and x.coordinate.artifact == artifact)


def artifacts(launch):
    return [x.coordinate.artifact for x in loader(launch).path if x.coordinate]


def advised(launch, action, artifact, other=""):
    path = entry(launch, artifact)
    remedies = (Remedy(action, path, other),)
    return Advisor(launch).advise(Finding(rule="r", kind="k", message="m", fix="f", entries=(path,), remedies=remedies))


def apply_remedy(launch, remedy):
    change = Change(action=remedy.action, artifact="", entry=remedy.entry, new=remedy.other)
    edits = rearrangement(change, launch, Advisor(launch).whole_graph)
    return reduce(edited, edits, launch) if edits else None


def compact(snippet):
    return "".join(snippet.split())


@pytest.fixture
def shop(home, work):
    lay_out("maven-tree-extended-file.txt", home, work)
    install(home / ".m2/repository", f"{COLLECTIONS}:31.1-jre")
    declared = [
        "com.example.cloud:storage-sdk:${sdk}",
        "com.example.rpc:rpc-client:3.1",
        "com.example.log:log-simple:2.0.9:runtime",
    ]
    write("pom.xml", pom("com.example.app:shop", dependencies(*declared), "1.0.0"))
    return launch(REPORTS / "maven-tree-extended-file.txt")


def test_paths_show_the_version_that_lost(shop):
    assert list(map(str, dependency_paths(shop.build, f"{COLLECTIONS}:20.0"))) == [
        "shop -> storage-sdk:1.12.0 -> collections:20.0",
        "shop -> rpc-client:3.1 -> collections:31.1-jre (lost to 20.0)",
    ]
    (lost,) = lost_versions(shop.build, f"{COLLECTIONS}:20.0")
    assert lost.requested_path.endswith("collections-31.1-jre.jar")
    assert dependency_paths(shop.build, "no:such:1") == []


def test_maven_exclusion_is_on_every_dependency_that_brings_the_jar(shop, work):
    finding = advised(shop, "remove", "collections")
    assert finding.fix == f"exclude {COLLECTIONS} from storage-sdk and rpc-client in pom.xml"
    assert (finding.location.path, finding.location.line) == (str(work / "pom.xml"), 5)
    assert finding.snippet.count("<exclusion>") == 2
    assert compact(finding.snippet).startswith(
        "<dependency><groupId>com.example.cloud</groupId><artifactId>storage-sdk</artifactId><version>${sdk}</version>"
        "<exclusions><exclusion><groupId>com.example.util</groupId><artifactId>collections</artifactId>"
    )
    assert [label for label, _ in finding.details] == ["via", "via"]
    assert [(path.steps[-1], path.lost_to) for path in finding.dependency_paths] == [
        ("collections:20.0", None),
        ("collections:31.1-jre", "20.0"),
    ]


def test_maven_direct_dependency(shop):
    removed = advised(shop, "remove", "log-simple")
    assert (removed.fix, removed.snippet) == ("delete the dependency on com.example.log:log-simple from pom.xml", None)


def test_remedies_applied_to_the_model(shop):
    without = apply_remedy(shop, Remedy("remove", entry(shop, "sdk-core")))
    assert set(artifacts(shop)) - set(artifacts(without)) == {
        "sdk-core",
        "http-client",
        "http-core",
        "old-logging",
        "codec",
    }
    assert (
        artifacts(apply_remedy(shop, Remedy("move-first", entry(shop, "buffer"), entry(shop, "codec"))))[0] == "buffer"
    )


def test_remedies_without_a_build():
    a, b = str(jar("a.jar")), str(jar("b.jar"))
    plain = launch(a, b)
    assert [x.path for x in loader(apply_remedy(plain, Remedy("move-first", b, a))).path] == [b, a]
    assert [x.path for x in loader(apply_remedy(plain, Remedy("remove", a))).path] == [b]
    assert apply_remedy(plain, Remedy("remove", "/named/by/a/manifest.jar")) is None


def test_poms_show_the_dependents_that_a_plain_tree_leaves_out(home):
    for name in "ab":
        install(home / ".m2/repository", f"g:{name}:1", dependencies("g:c:1"))
    install(home / ".m2/repository", "g:c:1")
    found = launch(
        write("t.txt", "g:app:jar:1\n+- g:a:jar:1:compile\n|  \\- g:c:jar:1:compile\n\\- g:b:jar:1:compile\n")
    )
    assert advised(found, "remove", "c").fix == "exclude g:c from a and b in pom.xml"
    assert artifacts(apply_remedy(found, Remedy("remove", entry(found, "a")))) == ["c", "b"]


def test_fix_goes_into_the_sibling_that_declares_the_dependency(home, work):
    lay_out("maven-tree-reactor.txt", home, work)
    write_bank_poms(work)
    write(
        "core/pom.xml",
        pom("com.example.bank:bank-core", dependencies("com.example.json:json-databind:2.12.3"), "1.0-SNAPSHOT"),
    )
    finding = advised(launch(REPORTS / "maven-tree-reactor.txt", project="bank-app"), "remove", "json-core")
    assert finding.fix == "exclude com.example.json:json-core from json-databind in core/pom.xml"
    assert finding.location.path == str(work / "core/pom.xml")


def test_gradle_fixes_in_kotlin_with_a_version_catalog(home, work):
    lay_out("gradle-all-configurations.txt", home, work)
    jar(cached(home, f"{COLLECTIONS}:20.0", "collections-20.0.jar"))
    write(
        "build.gradle.kts",
        'dependencies {\n    implementation(libs.rpc)\n    runtimeOnly("com.example.log:log-simple:2.0.9")\n}',
    )
    write("gradle/libs.versions.toml", '[libraries]\nrpc = { group = "com.example.rpc", name = "rpc-client" }\n')
    found = launch(REPORTS / "gradle-all-configurations.txt")
    excluded = advised(found, "remove", "buffer")
    assert 'exclude(group = "com.example.net", module = "buffer")' in excluded.snippet
    assert (excluded.location.path, excluded.location.line) == (str(work / "gradle/libs.versions.toml"), 2)
    assert advised(found, "remove", "log-simple").location.line == 3
    assert apply_remedy(found, Remedy("move-first", entry(found, "buffer"), entry(found, "transport"))) is None


def test_a_path_does_not_lead_through_a_test_library(home):
    """Maven prints a jar under its nearest dependent, whatever the scope of that one."""
    for name, needs in {"mock": ["g:c:1"], "a": ["g:b:1"], "b": ["g:c:1"], "c": []}.items():
        install(home / ".m2/repository", f"g:{name}:1", dependencies(*needs))
    tree = (
        "g:app:jar:1\n+- g:mock:jar:1:test\n|  \\- g:c:jar:1:compile\n\\- g:a:jar:1:compile\n   \\- g:b:jar:1:compile\n"
    )
    (path,) = advised(launch(write("t.txt", tree)), "remove", "c").dependency_paths
    assert path.steps[1:] == ("a:1", "b:1", "c:1")
