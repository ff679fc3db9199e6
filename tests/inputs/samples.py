"""The sample reports, and the disk that each speaks of."""

import hashlib
import json
from pathlib import Path

from tests.inputs.making import install, jar, pom, write

REPORTS = Path(__file__).parent / "reports"
SAMPLES = {x["sample"]: x for x in json.loads((REPORTS / "expected.json").read_text())["samples"]}
# The plain build-classpath log also names these, unmarked.
UNMARKED = ["com.example.web:servlet-api:4.0.1", "com.example.test:unit:4.13.2", "com.example.test:matchers:1.3"]


def cached(home, coordinate, file):
    folder = hashlib.sha1(file.encode()).hexdigest().lstrip("0")
    return Path(home, ".gradle/caches/modules-2/files-2.1", *coordinate.split(":")[:3], folder, file)


def lay_out(name, home, project):
    """Put a sample's jars where its tool would have, and return each module's files in their true order."""
    sample, expected = SAMPLES[name], {}
    for module in sample["modules"]:
        expected[module["name"]] = [str(_place(entry, sample["tool"], home, project)) for entry in module["runtime"]]
    for entry in sample["metadata"]:
        write(cached(home, entry["coordinate"], entry["file"]), (REPORTS / entry["file"]).read_bytes())
    for coordinate in UNMARKED if sample["tool"] == "maven" else []:
        install(home / ".m2/repository", coordinate)
    return expected


def _place(entry, tool, home, project):
    if entry["file"] == "classes":
        return write(project / entry["path"] / "resource.txt").parent
    if "path" in entry:
        return jar(project / entry["path"])
    if tool == "maven":
        return install(home / ".m2/repository", entry["coordinate"])
    return jar(cached(home, entry["coordinate"], entry["file"]))


def write_bank_poms(project):
    names = ["api", "core", "app", "batch"]
    modules = "".join(f"<module>{name}</module>" for name in names)
    write(project / "pom.xml", pom("com.example.bank:bank-parent", f"<modules>{modules}</modules>", "1.0-SNAPSHOT"))
    for name in names:
        write(project / name / "pom.xml", pom(f"com.example.bank:bank-{name}", version="1.0-SNAPSHOT"))
