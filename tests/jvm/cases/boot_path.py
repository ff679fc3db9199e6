"""What comes before the class path: the boot path, Java 8's extension and endorsed folders, and agents."""

from tests.jvm.kit import MARK, Lookup, Stub, Workspace, case

AGENT = "package agent; public class Agent { public static void premain(String options) {} }"


def jre_lib(w: Workspace):
    return w.jdk.home / "jre/lib" if (w.jdk.home / "jre").is_dir() else w.jdk.home / "lib"


@case()
def appended_boot_path_beats_the_class_path_but_not_the_jdk(w):
    w.jar("one.jar", "p.A", "java.acme.Tool", "java.util.List", "java.util.Extra", MARK)
    w.folder("two", "p.A", "p.B", MARK)
    w.jar("three.jar", "p.B", "p.C", MARK)
    w.jar("app.jar", "p.A", "p.B", "p.C", "p.D", MARK)
    args = ["-Xbootclasspath/a:one.jar:two", "-Xbootclasspath/a:three.jar", "-cp", "app.jar"]
    names = ["p.A", "p.B", "p.C", "p.D", "java.acme.Tool", "java.util.List", "java.util.Extra"]
    return Lookup(args, names, ["where.txt"])


@case()
def boot_path_reads_manifests_for_resources_but_not_for_classes(w):
    versioned = {"META-INF/versions/9/p/A.class": Stub("p.A")}
    w.jar("boot.jar", "p.A", versioned, MARK, manifest={"Class-Path": "dep.jar", "Multi-Release": "true"})
    w.jar("dep.jar", "p.B", MARK)
    return Lookup(["-Xbootclasspath/a:boot.jar", "-cp", "none"], ["p.A", "p.B"], ["where.txt"])


@case(until=8)
def prepended_boot_path_beats_the_jdk_and_the_last_option_leads(w):
    w.jar("one.jar", "java.sql.Date", "p.A", MARK)
    w.jar("two.jar", "javax.sql.DataSource", "p.A", MARK)
    args = ["-Xbootclasspath/p:one.jar", "-Xbootclasspath/p:two.jar", "-cp", "none"]
    return Lookup(args, ["java.sql.Date", "javax.sql.DataSource", "p.A", "java.sql.Time"], ["where.txt"])


@case(until=8)
def replaced_boot_path_holds_only_what_it_names(w):
    w.jar("boot.jar", "p.A")
    w.jar("app.jar", "p.A", "javax.crypto.Cipher")
    args = [f"-Xbootclasspath:{jre_lib(w)}/rt.jar:boot.jar", "-cp", "app.jar"]
    return Lookup(args, ["p.A", "java.util.List", "javax.crypto.Cipher", "javax.crypto.Mac"])


@case(until=8)
def extension_folder_serves_every_file_and_subfolder(w):
    w.jar("ext/a.jar", "p.Jar", MARK, manifest={"Class-Path": "../dep.jar"})
    w.jar("ext/b.jar.disabled", "p.Disabled", MARK)
    w.jar("ext/.hidden", "p.Hidden", MARK)
    w.folder("ext/classes", "p.Subfolder", MARK)
    w.jar("ext/classes/deep.jar", "p.Deep", MARK)
    w.folder("ext", "p.Loose", MARK)
    w.jar("dep.jar", "p.Dep", MARK)
    w.jar("app.jar", "p.Jar", MARK)
    names = ["p.Jar", "p.Disabled", "p.Hidden", "p.Subfolder", "p.Deep", "p.Loose", "p.Dep"]
    return Lookup(["-Djava.ext.dirs=ext", "-cp", "app.jar"], names, ["where.txt"])


@case(until=8)
def extension_folders_keep_their_order_and_replace_the_jdks_own(w):
    w.jar("z/a.jar", "p.A", "java.sql.Date", MARK)
    w.jar("y/a.jar", "p.A", "p.B", MARK)
    names = ["p.A", "p.B", "java.sql.Date", "com.sun.nio.zipfs.ZipPath"]
    return Lookup(["-Djava.ext.dirs=z:absent:y", "-cp", "none"], names, ["where.txt"])


@case(until=8)
def endorsed_jars_and_zips_beat_the_jdk(w):
    w.jar("endorsed/a.jar", "org.w3c.dom.Node", "p.Jar")
    w.jar("endorsed/b.zip", "p.Zip", "java.sql.Date")
    w.jar("endorsed/c.JAR", "p.Upper")
    w.jar("endorsed/d.jar.disabled", "p.Disabled")
    w.folder("endorsed/classes", "p.Subfolder")
    names = ["org.w3c.dom.Node", "java.sql.Date", "p.Jar", "p.Zip", "p.Upper", "p.Disabled", "p.Subfolder"]
    return Lookup(["-Djava.endorsed.dirs=endorsed", "-cp", "none"], names)


@case(until=8)
def meta_index_hides_what_it_does_not_list(w):
    w.jar("ext/listed.jar", "p.A", "q.B", {"p/r.txt": "", "q/r.txt": ""})
    w.jar("ext/unlisted.jar", "r.C")
    w.write("ext/meta-index", "% VERSION 2\n# listed.jar\np/\n")
    w.jar("app.jar", "p.A", "q.B", "r.C")
    return Lookup(["-Djava.ext.dirs=ext", "-cp", "app.jar"], ["p.A", "q.B", "r.C"], ["p/r.txt", "q/r.txt"])


@case()
def agent_jar_joins_the_end_of_the_class_path(w):
    manifest = {"Premain-Class": "agent.Agent", "Class-Path": "dep.jar"}
    w.jar("agent/agent.jar", w.compile(AGENT), "p.A", "p.B", MARK, manifest=manifest)
    w.jar("agent/dep.jar", "p.B", "p.C", MARK)
    w.jar("app.jar", "p.A", MARK)
    return Lookup(["-javaagent:agent/agent.jar=verbose", "-cp", "app.jar"], ["p.A", "p.B", "p.C"], ["where.txt"])


@case()
def agents_boot_class_path_is_relative_to_the_agent(w):
    manifest = {"Premain-Class": "agent.Agent", "Boot-Class-Path": "boot.jar absent.jar classes"}
    w.jar("agent/agent.jar", w.compile(AGENT), manifest=manifest)
    w.jar("agent/boot.jar", "p.A", "p.B")
    w.folder("agent/classes", "p.C")
    w.jar("boot.jar", "p.A", "p.D")
    w.jar("appended.jar", "p.B")
    w.jar("app.jar", "p.A", "p.B", "p.C", "p.D")
    args = ["-javaagent:agent/agent.jar", "-Xbootclasspath/a:appended.jar", "-cp", "app.jar"]
    return Lookup(args, ["p.A", "p.B", "p.C", "p.D"])
