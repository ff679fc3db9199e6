"""What the use cases return."""

from msgspec import Struct

from cpscan.model.finding import Finding
from cpscan.model.gap import Gap
from cpscan.model.plan import Plan


class ReportedEntry(Struct, frozen=True, kw_only=True):
    """A jar or class folder as a report lists it."""

    path: str
    coordinate: str | None = None
    artifact: str = ""  # group:artifact[:classifier] or a name; with no version or folder, so the same anywhere
    version: str | None = None
    classes: int = 0
    size: int = 0
    jdk: bool = False
    own: bool = False
    named_by: str | None = None  # the entry whose manifest or index put it on the path
    unordered: str | None = None
    problem: str | None = None  # why the JVM skips it


class LoaderInfo(Struct, frozen=True):
    name: str
    parent: str | None
    delegation: str
    entries: tuple[ReportedEntry, ...]  # in search order
    search_order: tuple[str, ...] = ()  # the loaders in which a class of the application is sought, itself included


class Classpath(Struct, frozen=True, kw_only=True):
    """One build module or deployed application."""

    name: str
    release: int
    java_home: str | None  # None: the built-in table of packages stood in for a JDK
    loaders: tuple[LoaderInfo, ...]
    findings: tuple[Finding, ...] = ()
    gaps: tuple[Gap, ...] = ()
    plan: Plan | None = None  # one for the whole scan, given with each classpath that it mends


class Copy(Struct, frozen=True):
    loader: str
    entry: str


class Answer(Struct, frozen=True, kw_only=True):
    """Where a class or resource comes from."""

    name: str
    loader: str | None  # the defining loader
    entry: str | None
    member: str | None
    error: str | None = None
    reason: str | None = None  # the error's message
    shadowed: tuple[Copy, ...] = ()
    order_guaranteed: bool = True
    trace: tuple[str, ...] = ()  # the delegation steps; left out for a glob


class Provenance(Struct, frozen=True, kw_only=True):
    """Why an entry is on a classpath, and what reaches it."""

    classpath: str
    loader: str
    entry: ReportedEntry
    position: int  # from 1
    manifest_chain: tuple[str, ...] = ()  # the entries that named it, outermost first
    dependency_paths: tuple[str, ...] = ()
    reached_by: tuple[str, ...] = ()  # the entries from an entry point to it
    referrers: tuple[tuple[str, str], ...] = ()  # an entry that refers to it, and by what
    verdict: str = ""


class JarEdge(Struct, frozen=True):
    source: str
    target: str
    kind: str  # references, shadows or class-path
    classes: int = 0


class JarGraph(Struct, frozen=True):
    classpath: Classpath
    edges: tuple[JarEdge, ...]


class Explanation(Struct, frozen=True, kw_only=True):
    """The diagnosis of one pasted error. With no findings, this classpath cannot produce it."""

    error: str
    count: int = 1  # how often the log has it
    verdict: str
    findings: tuple[Finding, ...] = ()
