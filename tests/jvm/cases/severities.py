"""More of the default severities. Every program here runs clean."""

from tests.jvm.kit import Loader, Run, Stub, case, main
from tests.jvm.programs import TEXT, java, only, pom, program, ship

BASE = "class lib.Base { public static void run() {} }"
USER = "class mid.User { public static void used() {} static void unused() { lib.Base.run(); } }"

for rule, changed in {
    "missing-member": "class lib.Base { }",
    "incompatible-change": BASE.replace("static ", ""),
    "illegal-access": BASE.replace("public", "private"),
}.items():
    name = f"severities.unreached_{rule.replace('-', '_')}_is_a_warning"
    program(name, "mid.User.used();", BASE, USER, to=[changed], findings={rule: "warning"})
program(
    "severities.absent_library_is_info",
    "mid.User.used();",
    BASE,
    USER,
    drop=["lib.Base"],
    findings={"missing-class": "info"},
)
program(
    "severities.class_missing_from_a_present_library_is_a_warning",
    "mid.User.used(); new lib.Other();",
    *(BASE, USER, "class lib.Other { }"),
    drop=["lib.Base"],
    findings={"missing-class": "warning"},
)
program(
    "severities.unverifiable_class_that_nothing_loads_is_info",
    "new mid.Used();",
    "class mid.Used { }",
    "class mid.Job { static Thread make() { return new lib.Worker(); } }",
    "class lib.Worker extends Thread { }",
    to=["class lib.Worker { }"],
    findings={"incompatible-change": "info"},
)


def with_jar(w, *items, **findings):
    args = ship(w, main("lib.Text.trim();"), TEXT)
    w.jar("more.jar", *items)
    return Run(["-cp", f"{args[1]}:more.jar"], findings={k.replace("_", "-"): v for k, v in findings.items()})


@case(since=9)
def class_in_a_package_of_a_jdk_module_is_a_warning(w):
    return with_jar(w, "org.w3c.dom.Extra", shadowed_class="warning", unreachable_jar="warning")


@case()
def differing_resource_in_a_package_is_info(w):
    w.jar("app.jar", w.compile(main("")), {"lib/notes.txt": "one"})
    w.jar("more.jar", {"lib/notes.txt": "two"})
    return Run(["-cp", "app.jar:more.jar"], findings={"shadowed-resource": "info"})


@case()
def differing_resource_that_code_reads_is_a_warning(w):
    w.jar("app.jar", w.compile(main('Main.class.getResource("/lib/notes.txt");')), {"lib/notes.txt": "one"})
    w.jar("more.jar", {"lib/notes.txt": "two"})
    return Run(["-cp", "app.jar:more.jar"], findings={"shadowed-resource": "warning"})


@case()
def third_copy_that_differs_is_an_error(w):
    run = with_jar(w, w.compile(TEXT), shadowed_class="error")
    w.jar("third.jar", w.compile(TEXT.replace("{}", "{ System.gc(); }")))
    return Run(["-cp", f"{run.args[1]}:third.jar"], findings=run.findings)


@case()
def hard_link_is_no_duplicate(w):
    args = ship(w, main("lib.Text.trim();"), TEXT)
    (w.root / "link.jar").hardlink_to(w.root / "lib.jar")
    return Run(["-cp", f"{args[1]}:link.jar"], findings={"shadowed-class": None})


@case()
def jar_reached_only_as_a_supertype_is_silent(w):
    sources = main("new mid.Child();"), java("class mid.Child implements lib.Mark { }"), java("interface lib.Mark { }")
    return Run(ship(w, *sources), findings={"unreachable-jar": None})


@case()
def jar_that_only_an_unreached_jar_uses_is_info(w):
    return Run(ship(w, main(""), java(BASE), java(USER)), findings={"unreachable-jar": "info"})


@case(since=9)
def unresolved_module_is_a_warning(w):
    w.jar("mods/lib.jar", "lib.A")
    return Run(["-p", "mods", *ship(w, main(""))], findings={"unreachable-jar": "warning"})


@case()
def jar_dropped_for_its_manifest_is_an_error(w):
    w.jar("bad.jar", "p.A", manifest=b"Class-Path: a.jar\nb.jar\n\n")
    return Run(["-cp", f"{ship(w, main(''))[1]}:bad.jar"], findings={"broken-entry": "error"})


def core_in_parent_and_child(w, delegation, severity):
    built = w.compile(main("lib.Text.trim();"), TEXT)
    w.jar("core-1.0.jar", only(built, "lib/"), pom("org.example", "core", "1.0"))
    w.jar("core-2.0.jar", only(built, "lib/"), Stub("lib.Fresh"), pom("org.example", "core", "2.0"))
    w.jar("app.jar", only(built, "app/"))
    loaders = [Loader("plugin", ["app.jar", "core-2.0.jar"], delegation=delegation)]
    return Run(["-cp", "core-1.0.jar"], findings={"version-conflict": severity}, loaders=loaders, start="plugin")


@case()
def version_hidden_by_the_parents_is_an_error(w):
    return core_in_parent_and_child(w, "parent-first", "error")


@case()
def version_of_a_child_first_loader_is_no_conflict(w):
    return core_in_parent_and_child(w, "child-first", None)
