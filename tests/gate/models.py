"""Small classpaths in memory, for testing the gate and the formats without jars."""

import re
from pathlib import Path

from cpscan.gate.judging import judge
from cpscan.gate.policy import Policy
from cpscan.model.finding import Finding
from cpscan.model.report import Classpath, LoaderInfo, ReportedEntry
from cpscan.model.verdict import Settings


def entry(path):
    """`/lib/guava-14.jar` is `org:guava:14`."""
    if path.startswith(("jrt:", "/jdk")):
        return ReportedEntry(path=path, artifact=path.rpartition("/")[2], jdk=True)
    name, version = re.fullmatch(r"(?s).*?/lib/(.*?)(?:-([\d.]+))?\.jar", path).groups()
    return ReportedEntry(
        path=path, artifact=f"org:{name}", version=version, coordinate=f"org:{name}:{version}", classes=2
    )


def finding(rule, kind, jars, folder="", **fields):
    names = jars.split() if isinstance(jars, str) else jars
    entries = tuple(name if name.startswith(("jrt:", "/")) else f"{folder}/lib/{name}.jar" for name in names)
    message = f"{rule} in {' and '.join(path.rpartition('/')[2] for path in entries)}"
    return Finding(**{"rule": rule, "kind": kind, "message": message, "fix": "mend it", "entries": entries} | fields)


def shadowed(jars, kind="differs", **fields):
    return finding("shadowed-class", kind, jars, **fields)


def missing(jars, *members, kind="reached", **fields):
    classes = ("app.Main", *sorted({member.rpartition(".")[0] for member in members}))
    fields = {"members": members, "classes": classes, "throws": "NoSuchMethodError"} | fields
    return finding("missing-member", kind, jars, **fields)


def unread(jar="cut"):
    return finding("broken-entry", "broken", jar)


def classpath(*findings, name="app", gaps=()):
    entries = [entry(path) for path in dict.fromkeys(path for found in findings for path in found.entries)]
    loaders = (
        LoaderInfo("boot", None, "parent-first", tuple(one for one in entries if one.jdk)),
        LoaderInfo("app", "boot", "parent-first", tuple(one for one in entries if not one.jdk), ("boot", "app")),
    )
    return Classpath(name=name, release=17, java_home="/jdk", loaders=loaders, findings=findings, gaps=gaps)


def policy(config=None, **settings):
    """The policy in the current folder, which the tests make an empty one."""
    if config is not None:
        Path("cpscan.toml").write_text(config, encoding="utf-8")
    return Policy(Settings(**settings))


def judged(*findings, config=None, **settings):
    classpaths = findings if findings and isinstance(findings[0], Classpath) else [classpath(*findings)]
    return judge(classpaths, policy(config, **settings))
