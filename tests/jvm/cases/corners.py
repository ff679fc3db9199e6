"""Rarer rules of the launcher, the search path and the module path."""

import zipfile

from tests.jvm.kit import MARK, Loader, Lookup, Stub, case, render_manifest

AGENT = "package agent; public class Agent { public static void premain(String options) {} }"


@case()
def cycle_of_superclasses(w):
    w.jar("a.jar", Stub("p.A", "p.B"), Stub("p.B", "p.A"), Stub("p.Below", "p.A"), Stub("p.Self", "p.Self"))
    return Lookup(["-cp", "a.jar"], ["p.A", "p.B", "p.Below", "p.Self"])


@case()
def superclass_is_final_or_an_interface_or_hidden(w):
    parents = {"p.A": "java.lang.String", "p.B": "java.lang.Runnable", "p.C": "java.lang.AbstractStringBuilder"}
    parents |= {"p.D": "sun.security.x509.X500Name", "p.E": "java.sql.Date"}
    w.jar("a.jar", *[Stub(name, parent) for name, parent in parents.items()])
    return Lookup(["-cp", "a.jar"], list(parents))


@case()
def wholly_empty_path_is_the_working_directory(w):
    w.folder(".", "p.A", MARK)
    return Lookup(["-cp", ""], ["p.A"], ["where.txt"])


@case()
def wildcard_means_nothing_on_the_boot_path(w):
    w.jar("lib/a.jar", "p.A", MARK)
    return Lookup(["-Xbootclasspath/a:lib/*", "-cp", "none"], ["p.A"], ["where.txt"])


@case(since=9)
def argument_file_in_jdk_java_options(w):
    w.jar("lib/a.jar", "p.A", MARK)
    w.write("args", "-cp\r\n'lib/*'\r\n")
    return Lookup([], ["p.A"], ["where.txt"], env={"JDK_JAVA_OPTIONS": "@args"})


@case()
def boot_class_path_of_an_agent_is_percent_encoded(w):
    manifest = {"Premain-Class": "agent.Agent", "Boot-Class-Path": f"my%20boot.jar {w.root}/far.jar"}
    w.jar("agent/agent.jar", w.compile(AGENT), manifest=manifest)
    w.jar("agent/my boot.jar", "p.A")
    w.jar("far.jar", "p.B")
    return Lookup(["-javaagent:agent/agent.jar", "-cp", "none"], ["p.A", "p.B"])


@case()
def link_and_its_target_are_two_entries_of_a_manifest(w):
    w.jar("a.jar", manifest={"Class-Path": "link.jar real.jar deep/../other.jar"})
    w.jar("real.jar", "p.A", MARK)
    w.jar("other.jar", "p.B", MARK)
    w.jar("far/other.jar", "p.C", MARK)
    (w.root / "link.jar").symlink_to("real.jar")
    (w.root / "deep").symlink_to(w.folder("far/below"))
    return Lookup(["-cp", "a.jar"], ["p.A", "p.B", "p.C"], ["where.txt"])


@case()
def last_of_two_manifests_wins(w):
    first, last = ({"META-INF/MANIFEST.MF": render_manifest({"Class-Path": f"{x}.jar"})} for x in ("first", "last"))
    w.jar("a.jar", first, last)
    w.jar("first.jar", "p.First")
    w.jar("last.jar", "p.Last")
    return Lookup(["-cp", "a.jar"], ["p.First", "p.Last"])


@case()
def multi_release_header_needs_only_a_sound_main_section(w):
    manifest = b"Multi-Release: true\n\nnot a section\n\n"
    w.jar("a.jar", "Top", "p.A", {"META-INF/versions/9/Top.class": Stub("Top")}, MARK, manifest=manifest)
    return Lookup(["-cp", "a.jar"], ["Top", "p.A"], ["where.txt"])


@case()
def malformed_manifest_in_a_parent_leaves_the_child_its_turn(w):
    w.jar("bad.jar", "p.A", manifest=b"Built-By:nobody\n\n")
    w.jar("good.jar", "p.A")
    return Lookup(["-cp", "bad.jar"], ["p.A"], [], [Loader("plugin", ["good.jar"])], "plugin")


@case()
def malformed_manifest_in_a_child_first_loader_leaves_the_parent_its_turn(w):
    w.jar("bad.jar", "p.A", manifest=b"Built-By:nobody\n\n")
    w.jar("good.jar", "p.A")
    return Lookup(["-cp", "good.jar"], ["p.A"], [], [Loader("plugin", ["bad.jar"], "app", "child-first")], "plugin")


@case()
def indexed_jar_loses_its_own_later_place(w):
    w.jar("a.jar", "p.A", {"META-INF/INDEX.LIST": "JarIndex-Version: 1.0\n\na.jar\np\n\nindexed.jar\nq\n\n"})
    w.jar("between.jar", "q.B")
    w.jar("indexed.jar", "q.B", "r.Unlisted")
    return Lookup(["-cp", "a.jar:between.jar:indexed.jar"], ["q.B", "r.Unlisted"])


@case()
def one_member_of_another_method_drops_the_archive(w):
    with zipfile.ZipFile(w.jar("a.jar", "p.A"), "a") as archive:
        archive.writestr("notes.txt", "a", zipfile.ZIP_BZIP2)
    w.jar("b.jar", "p.A")
    return Lookup(["-cp", "a.jar:b.jar"], ["p.A"])


@case()
def custom_loader_reads_versions_and_class_path(w):
    manifest = {"Multi-Release": "true", "Class-Path": "dep.jar"}
    w.jar(
        "a.jar", "p.A", {f"META-INF/versions/{n}/p/A.class": Stub("p.A") for n in ("9", "011", "x")}, manifest=manifest
    )
    w.jar("dep.jar", "p.B")
    return Lookup(["-cp", "none"], ["p.A", "p.B"], [], [Loader("plugin", ["a.jar"])], "plugin")


@case(until=8)
def meta_index_cancels_class_path_and_tells_classes_from_resources(w):
    w.jar("ext/a.jar", "p.A", {"p/r.txt": ""}, manifest={"Class-Path": "../dep.jar"})
    w.jar("ext/b.jar", "q.B", {"q/r.txt": ""})
    w.jar("dep.jar", "p.Dep")
    w.write("ext/meta-index", "% VERSION 2\n! a.jar\np/\n@ b.jar\nq/\n")
    return Lookup(["-Djava.ext.dirs=ext", "-cp", "none"], ["p.A", "q.B", "p.Dep"], ["p/r.txt", "q/r.txt"])


@case(since=9)
def last_module_path_counts(w):
    w.jar("first/lib.jar", "p.A", "p.B")
    w.jar("last/lib.jar", "p.A")
    return Lookup(["-p", "first", "-p", "last", "--add-modules", "lib", "-cp", "none"], ["p.A", "p.B"])


@case(since=9)
def names_of_automatic_modules(w):
    named = {"a-b_c-1.0-SNAPSHOT": "a.b.c", "d-2": "d", "..f..g-3.jar": "f.g", "h2-1.4": "h2"}
    for n, file in enumerate(named):
        w.jar(f"mods/{file}.jar", f"p{n}.A")
    args = ["-p", "mods", "--add-modules", ",".join(named.values()), "-cp", "none"]
    return Lookup(args, [f"p{n}.A" for n in range(len(named))])


@case(since=11)
def packages_of_automatic_and_explicit_modules(w):
    versioned = {"META-INF/versions/9/v/A.class": Stub("v.A"), "data/r.txt": ""}
    w.jar("mods/auto.jar", versioned, manifest={"Multi-Release": "true"})
    w.folder("mods/plain", w.compile("module plain { }", release=9), {"conf/r.txt": "", "not-legal/r.txt": ""})
    w.jar("app.jar", "v.Extra", "data.Extra", "conf.Extra")
    args = ["-p", "mods", "--add-modules", "auto,plain", "-cp", "app.jar"]
    return Lookup(args, ["v.A", "v.Extra", "data.Extra", "conf.Extra"], ["data/r.txt", "conf/r.txt", "not-legal/r.txt"])


@case(since=11)
def descriptor_under_versions_makes_a_module_explicit(w):
    built = w.compile("module named { exports p; }", "package p; public class B { }", release=9)
    descriptor = {"META-INF/versions/9/module-info.class": built["module-info.class"]}
    w.jar("mods/file.jar", "p.A", descriptor, {"p/r.txt": ""}, manifest={"Multi-Release": "true"})
    return Lookup(["-p", "mods", "--add-modules", "named", "-cp", "none"], ["p.A"], ["p/r.txt"])


@case(since=11)
def modules_outside_the_default_roots(w):
    names = ["sun.tools.jcmd.JCmd", "sun.jvm.hotspot.HotSpotAgent", "sun.tools.jar.Main", "jdk.jshell.JShell"]
    w.jar("a.jar", *names)
    return Lookup(["-cp", "a.jar"], names)
