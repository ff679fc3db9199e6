"""A finding points at the line of the build that the user wrote."""

from pathlib import Path

import cpscan
from tests.inputs.making import dependencies, pom, write
from tests.support.published import artifact

USER, OLD = "com.fasterxml.jackson.core:jackson-databind:2.17.2", "com.fasterxml.jackson.core:jackson-core:2.9.10"


def test_a_pin_is_blamed_and_not_the_dependency_that_brings_the_jar(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for coordinate in (USER, OLD):
        group, name, version = coordinate.split(":")
        folder = Path("repository", *group.split("."), name, version)
        write(folder / f"{name}-{version}.pom", pom(f"{group}:{name}", version=version))
        (folder / f"{name}-{version}.jar").write_bytes(artifact(coordinate).read_bytes())
    pin = f"<dependencyManagement>{dependencies(OLD)}</dependencyManagement>"
    write("pom.xml", pom("g:app", f"{dependencies(USER)}\n{pin}"))
    nodes = [coordinate.replace(":2.", ":jar:2.") + ":compile" for coordinate in (USER, OLD)]
    write("tree.txt", f"g:app:jar:1.0\n\\- {nodes[0]}\n   \\- {nodes[1]}\n")
    report = cpscan.scan(cpscan.Request(inputs=("tree.txt",), maven_repo="repository"))
    (line,) = {finding.location.line for finding in report.findings if finding.rule == "missing-member"}
    assert "2.9.10" in Path("pom.xml").read_text().splitlines()[line - 1]
