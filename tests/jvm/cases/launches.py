"""Entry points, damaged classes, seals, signers and the JDK's own changes."""

import zipfile

from tests.jvm.kit import Run, case, main, render_manifest
from tests.jvm.programs import LINKS, TEXT, TEXT_WITHOUT_TRIM, java, only, program, ship, sign, with_version

AGENT = "class agent.Agent { public static void premain(String options) { %s } }"


def broken_call(w, *sources):
    w.jar("lib.jar", w.compile(TEXT_WITHOUT_TRIM))
    return only(w.compile(*map(java, sources), TEXT), "a")


# Entry points


@case()
def own_code_in_a_folder(w):
    w.folder("classes", broken_call(w, main("lib.Text.trim();")))
    return Run(["-cp", "classes:lib.jar"], culprit="lib.Text")


@case()
def main_class_of_a_runnable_jar(w):
    manifest = {"Main-Class": "app.Main", "Class-Path": "lib.jar"}
    w.jar("app.jar", broken_call(w, main("lib.Text.trim();")), manifest=manifest)
    return Run(["-jar", "app.jar"], culprit="lib.Text")


@case()
def main_class_of_another_jar_is_no_entry_point(w):
    built = broken_call(w, main(""), "class admin.Tool { public static void main(String[] x) { lib.Text.trim(); } }")
    w.jar("app.jar", only(built, "app/"))
    w.jar("admin.jar", only(built, "admin/"), manifest={"Main-Class": "admin.Tool"})
    return Run(["-cp", "admin.jar:app.jar:lib.jar"], findings={"missing-member": "info"})


@case()
def main_method_is_inherited(w):
    base = "class app.Base { public static void main(String[] x) { lib.Text.trim(); } }"
    w.jar("app.jar", broken_call(w, base, "class app.Main extends Base { }"))
    return Run(["-cp", "app.jar:lib.jar"], culprit="lib.Text")


@case()
def agent_is_an_entry_point(w):
    built = broken_call(w, main(""), AGENT % "lib.Text.trim();")
    w.jar("app.jar", only(built, "app/"))
    w.jar("agent.jar", only(built, "agent/"), manifest={"Premain-Class": "agent.Agent"})
    return Run(["-XX:+SuppressFatalErrorMessage", "-javaagent:agent.jar", "-cp", "app.jar:lib.jar"], culprit="lib.Text")


@case()
def agent_brings_an_old_copy_to_the_boot_path(w):
    args = ship(w, main("lib.Text.trim();"), TEXT)
    w.jar("old.jar", w.compile(TEXT_WITHOUT_TRIM))
    w.jar(
        "agent.jar",
        w.compile(java(AGENT % "")),
        manifest={"Premain-Class": "agent.Agent", "Boot-Class-Path": "old.jar"},
    )
    return Run(["-javaagent:agent.jar", *args], culprit="lib.Text")


@case()
def class_on_the_boot_path_cannot_see_the_class_path(w):
    ship(w, main("mid.Step.go();"), java("class mid.Step { public static void go() { lib.Text.trim(); } }"), TEXT)
    return Run(["-Xbootclasspath/a:mid.jar", "-cp", "app.jar:lib.jar"], culprit="lib.Text")


# Class files


def text_as(w, change, *options, culprit="lib.Text", **findings):
    built = w.compile(main("lib.Text.trim();"), TEXT)
    w.jar("app.jar", only(built, "app/"))
    w.jar("lib.jar", {"lib/Text.class": change(built["lib/Text.class"])})
    return Run([*options, "-cp", "app.jar:lib.jar"], culprit=culprit, findings=findings)


@case()
def class_file_is_cut_short(w):
    return text_as(w, lambda data: data[:-9], **{"invalid-class": "error"})


@case()
def class_file_is_junk(w):
    return text_as(w, lambda data: b"<html>not found</html>")


@case(since=17)
def preview_class_needs_its_option(w):
    return text_as(w, lambda data: with_version(data, w.jdk.release + 44, 0xFFFF))


@case(since=17)
def preview_class_has_its_option(w):
    return text_as(w, lambda data: with_version(data, w.jdk.release + 44, 0xFFFF), "--enable-preview", culprit=None)


@case()
def main_class_is_too_new(w):
    w.jar("app.jar", {"app/Main.class": with_version(w.compile(main(""))["app/Main.class"], 200)})
    return Run(["-cp", "app.jar"], culprit="app.Main")


@case()
def two_versions_make_a_superclass_cycle(w):
    w.jar(
        "app.jar",
        only(
            w.compile(main("new lib.A();"), java("class lib.A extends B { }"), java("class lib.B { }")), "app/", "lib/A"
        ),
    )
    w.jar("other.jar", only(w.compile(java("class lib.B extends A { }"), java("class lib.A { }")), "lib/B"))
    return Run(["-cp", "app.jar:other.jar"], culprit="lib.A")


@case()
def malformed_manifest_hides_a_used_class(w):
    args = ship(w, main("lib.Text.trim();"), TEXT)
    w.jar("lib.jar", w.compile(TEXT), manifest=b"Manifest-Version: 1.0\nBuilt-By:nobody\n\n")
    return Run(args, culprit="lib.Text", findings={"broken-entry": "error"})


@case(since=11)
def only_the_multi_release_variant_is_broken(w):
    args = ship(w, main("lib.Text.trim();"), TEXT)
    variant = {"META-INF/versions/9/lib/Text.class": w.compile(TEXT_WITHOUT_TRIM)["lib/Text.class"]}
    w.jar("lib.jar", w.compile(TEXT), variant, manifest={"Multi-Release": "true"})
    return Run(args, culprit="lib.Text")


@case(until=8)
def verification_is_switched_off(w):
    sources = main("", "static void unused() { throw new lib.Fault(); }"), java("class lib.Fault extends Error { }")
    return Run(["-Xverify:none", *ship(w, *sources, dropped=["lib.Fault"])])


program(
    "launches.package_under_java_is_prohibited",
    "new java.acme.Tool();",
    "class java.acme.Tool { }",
    culprit="java.acme.Tool",
)

# The JDK changes

program("launches.method_left_the_jdk", "new Thread().destroy();", culprit="java.lang.Thread", since=11, release=8)
program(
    "launches.class_left_the_jdk",
    "java.util.jar.Pack200.newPacker();",
    culprit="java.util.jar.Pack200",
    since=14,
    release=8,
)
program(
    "launches.unsafe_stays_exported",
    "Object type = sun.misc.Unsafe.class;",
    "class sun.misc.Unsafe { }",
    drop=["sun.misc.Unsafe"],
    release=8,
    findings=LINKS,
)


def newer_library(w, body):
    w.jar("app.jar", {name: with_version(data, 52) for name, data in w.compile(main(body), release=11).items()})
    return ["-cp", "app.jar"]


@case(until=8)
def method_of_a_newer_jdk(w):
    return Run(newer_library(w, "java.util.List.of();"), culprit="java.util.List")


@case(until=8)
def class_of_a_newer_jdk(w):
    return Run(newer_library(w, "ProcessHandle.current();"), culprit="java.lang.ProcessHandle")


@case(until=8)
def newer_jdk_behind_a_version_check(w):
    return Run(newer_library(w, 'if (!System.getProperty("java.version").startsWith("1.")) java.util.List.of();'))


def internals(w):
    name = "sun.security.x509.X500Name"
    return ship(
        w, main(f'new {name}("CN=a");'), java(f"class {name} {{ public X500Name(String x) {{}} }}"), dropped=[name]
    )


@case(since=16)
def add_opens_grants_a_jdk_package(w):
    return Run(["--add-opens=java.base/sun.security.x509=ALL-UNNAMED", *internals(w)], findings=LINKS)


@case(since=16)
def export_of_another_package_grants_nothing(w):
    args = ["--add-exports", "java.base/sun.security.util=ALL-UNNAMED", *internals(w)]
    return Run(args, culprit="sun.security.x509.X500Name")


@case(since=9)
def limit_modules_takes_a_used_module_away(w):
    args = ["--limit-modules", "java.base,java.instrument", *ship(w, main("new java.sql.Date(0);"))]
    return Run(args, culprit="java.sql.Date")


# Seals and signers


def split(w, first=None, second=None, body="new lib.First(); new lib.Second();", culprit=None, **findings):
    built = w.compile(main(body), java("class lib.First { }"), java("class lib.Second { }"))
    w.jar("app.jar", only(built, "app/"))
    w.jar("first.jar", only(built, "lib/First"), manifest=first)
    w.jar("second.jar", only(built, "lib/Second"), manifest=second)
    return Run(["-cp", "app.jar:first.jar:second.jar"], culprit=culprit, findings=findings)


def section(package, sealed, **main_section):
    return render_manifest(main_section) + f"Name: {package}/\r\nSealed: {sealed}\r\n\r\n".encode()


@case()
def package_is_sealed_by_its_own_section(w):
    return split(w, section("lib", "TRUE"), culprit="lib.Second")


@case()
def package_is_sealed_by_the_second_jar(w):
    return split(w, second={"Sealed": "true"}, culprit="lib.Second")


@case()
def sealed_package_loads_in_the_other_order(w):
    return split(w, {"Sealed": "true"}, body="new lib.Second(); new lib.First();", culprit="lib.First")


@case()
def section_unseals_its_package(w):
    return split(w, section("lib", "false", Sealed="true"), **{"split-package": "info"})


@case()
def another_package_is_sealed(w):
    return split(w, section("other", "true"), **{"split-package": "info"})


@case()
def only_one_half_of_a_sealed_package_loads(w):
    return split(w, {"Sealed": "true"}, body="new lib.First();")


@case()
def sealed_jar_wholly_hides_its_twin(w):
    args = ship(w, main("lib.Text.trim();"), TEXT)
    w.jar("sealed.jar", w.compile(TEXT), manifest={"Sealed": "true"})
    return Run(["-cp", f"sealed.jar:{args[1]}"])


@case()
def halves_have_two_signers(w):
    run = split(w, culprit="lib.Second")
    sign(w, "first.jar")
    sign(w, "second.jar", "rival")
    return run


@case()
def halves_have_one_signer(w):
    run = split(w, **{"split-package": "info"})
    sign(w, "first.jar")
    sign(w, "second.jar")
    return run


def repack(w, change):
    args = ship(w, main("lib.Text.trim();"), TEXT)
    sign(w, "lib.jar")
    with zipfile.ZipFile(w.root / "lib.jar") as signed:
        members = {name: signed.read(name) for name in signed.namelist()}
    w.jar("lib.jar", members | change)
    return Run(args, culprit="lib.Text")


@case()
def merged_jar_keeps_a_stale_signature(w):
    return repack(w, {"META-INF/MANIFEST.MF": render_manifest({"Built-By": "shade"})})


@case()
def class_was_patched_in_a_signed_jar(w):
    return repack(w, w.compile("\n" + TEXT))
