"""The description of a launch: loaders, their paths, entry points and the build that made them."""

from typing import Literal

from msgspec import Struct

from cpscan.model.coordinate import Coordinate
from cpscan.model.gap import Gap
from cpscan.model.merge import Merge

NESTED = "!/"

# A `webapp` loader is Tomcat's: the JDK's classes, then its own path, then its parent.
Delegation = Literal["parent-first", "child-first", "webapp"]

# How a class is started: by `java`, as a -javaagent, as a jar's Launcher-Agent-Class, or by Spring Boot's launcher.
Role = Literal["main", "premain", "agentmain", "spring-boot"]
PROVIDED = "provided"  # the loader of what --provided names


class PathElement(Struct, frozen=True):
    """One element of a path, with wildcards expanded. It need not exist."""

    path: str  # absolute, links resolved; nested: /a.war!/WEB-INF/lib/b.jar or /a.war!/WEB-INF/classes
    coordinate: Coordinate | None = None  # as the build report gives it
    own: bool = False  # the application's own code: every class in it is an entry point
    build_output: bool = False  # absent until the project is built
    unordered: str | None = None  # elements with the same label (`lib/*`) have no guaranteed order among them
    node: str | None = None  # its node in `Build.dependencies`
    rewritten_in: str | None = None  # a jar in which the build put new versions of some of this one's classes


class LoaderSpec(Struct, frozen=True):
    """The app loader or a custom one."""

    name: str
    parent: str  # boot, platform (ext on Java 8), app or another custom loader
    path: tuple[PathElement, ...] = ()
    delegation: Delegation = "parent-first"
    main: tuple[str, ...] = ()  # binary names of classes whose `main` the launcher calls
    components: tuple[str, ...] = ()  # binary names of classes that a container or the JVM instantiates and calls
    web_classes: tuple[str, ...] = ()  # binary names of the servlets, filters and listeners in its web.xml
    follows_class_path: bool = True  # whether a manifest's Class-Path counts
    # Package prefixes (`jakarta/servlet/`) that go to the parent first (True) or do not (False); the longest decides.
    parent_first: tuple[tuple[str, bool], ...] = ()


class VmOptions(Struct, frozen=True, kw_only=True):
    """The options that shape the built-in loaders. Paths are absolute; None stands for the JDK's default."""

    boot_prepend: tuple[str, ...] = ()  # in search order
    boot_replace: tuple[str, ...] | None = None
    boot_append: tuple[str, ...] = ()  # with each agent's Boot-Class-Path
    endorsed_dirs: tuple[str, ...] | None = None
    ext_dirs: tuple[str, ...] | None = None
    module_path: tuple[str, ...] = ()
    upgrade_module_path: tuple[str, ...] = ()
    main_module: str | None = None
    add_modules: tuple[str, ...] = ()  # with java.instrument if there is an agent
    limit_modules: tuple[str, ...] = ()
    patch_modules: tuple[tuple[str, tuple[str, ...]], ...] = ()
    add_exports: tuple[str, ...] = ()  # MODULE/PACKAGE=TARGET, one target each; --add-opens too
    add_opens: tuple[str, ...] = ()  # MODULE/PACKAGE=TARGET, one target each
    add_reads: tuple[str, ...] = ()  # MODULE=TARGET, one target each
    enable_preview: bool = False
    verify: bool = True
    # Each -D property once, with the value that wins. A value may be a secret: never show or store one.
    properties: tuple[tuple[str, str], ...] = ()


class Start(Struct, frozen=True):
    """A class that a launcher insists on, with the method of its role. `--main` is none: it may name any class."""

    role: Role
    name: str | None = None  # a binary name; None if the manifest of `jar` should give one and does not
    jar: str | None = None


class Location(Struct, frozen=True):
    """A line of a build file."""

    path: str
    line: int


class Dependency(Struct, frozen=True):
    """An edge of the build's graph. A node is a selected coordinate as text, or a project's name."""

    source: str
    target: str
    requested: str | None = None  # the version that `source` asked for, if it lost mediation
    requested_path: str | None = None  # that version's jar, if it is on disk
    in_scope: bool = True  # false if `source` is not on the scanned classpath, as a test library is not at run time


class Build(Struct, frozen=True):
    """What a build tool says of one module."""

    language: Literal["maven", "groovy", "kotlin"]
    root: str
    dependencies: tuple[Dependency, ...] = ()
    file: str | None = None  # the module's pom.xml or build.gradle(.kts), if it was found
    # Gradle names a module only by its path (`:app`), so these tell one build from another.
    title: str | None = None  # the root project's name, if the build states one
    folder: str | None = None  # the root project's folder
    is_whole: bool = False  # Maven itself gave every edge, which its reports do not


class Launch(Struct, frozen=True, kw_only=True):
    """One classpath: a launch line, a build's module or a deployed application."""

    name: str
    loaders: tuple[LoaderSpec, ...]  # parents first; one of them is `app`
    application: str = "app"  # the application's own loader
    vm: VmOptions = VmOptions()
    starts: tuple[Start, ...] = ()
    loaded: tuple[str, ...] = ()  # binary names of the classes that a real run loaded
    java_home: str | None = None  # None: no JDK is at hand, or `release` names one that is not installed
    release: int | None = None
    declared_release: int | None = None  # the Java release that the project says it is built for
    compile_only: tuple[PathElement, ...] = ()  # these satisfy references and raise no finding
    container_unknown: bool = False  # a container or platform supplies classes, and no input says which
    misplaced: tuple[tuple[str, str], ...] = ()  # jars shipped where no loader looks, each with the reason
    changed: tuple[str, ...] = ()  # entries changed or deleted since the running JVM started
    removed: tuple[str, ...] = ()  # jars that a manifest names and a fix takes away
    build: Build | None = None
    merge: Merge | None = None  # if the application is shipped as one merged jar
    gaps: tuple[Gap, ...] = ()  # what the input cannot show
