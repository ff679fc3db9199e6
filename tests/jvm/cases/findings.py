"""The default severities of the structural rules. Every program here runs clean."""

from tests.jvm.kit import Loader, Run, Stub, case, main
from tests.jvm.programs import CODEC, PLAIN, RULES, USE_CODECS, only, pom, ship

TEXT = "package lib; public class Text { public static int width() { return 1; } }"


def two_libraries(w, first=(), second=(), manifest=None):
    """An application that uses a class from each of two jars, which also hold `first` and `second`."""
    built = w.compile(
        main("new one.A(); new two.B();"), "package one; public class A { }", "package two; public class B { }"
    )
    w.jar("app.jar", only(built, "app/"))
    w.jar("one.jar", only(built, "one/"), *first, manifest=manifest)
    w.jar("two.jar", only(built, "two/"), *second)
    return ["-cp", "app.jar:one.jar:two.jar"]


@case()
def healthy_classpath_has_no_findings(w):
    args = two_libraries(w, [pom("org.example", "one", "1.0")], [pom("org.example", "two", "2.0")])
    return Run(args, findings=dict.fromkeys(RULES))


# shadowed-class


def text_twice(w, winner, hidden, severity):
    return Run(two_libraries(w, [w.compile(winner)], [w.compile(hidden)]), findings={"shadowed-class": severity})


@case()
def identical_hidden_copy_is_info(w):
    return text_twice(w, TEXT, TEXT, "info")


@case()
def hidden_copy_that_differs_only_in_debug_attributes_is_info(w):
    return text_twice(w, TEXT, "\n\n" + TEXT, "info")


@case()
def hidden_copy_that_differs_only_in_the_order_of_its_pool_is_info(w):
    """The same methods in another order: every pool index moves, and nothing else."""
    source = "package lib; public class Text { %s %s }"
    first, second = 'public String a() { return "x".trim(); }', "public Object b() { return new java.util.Date(); }"
    return text_twice(w, source % (first, second), source % (second, first), "info")


@case()
def hidden_copy_with_other_code_is_an_error(w):
    return text_twice(w, TEXT, TEXT.replace("return 1", "return 2"), "error")


@case()
def hidden_copy_with_the_same_constants_in_other_places_is_an_error(w):
    source = 'package lib; public class Text { public String a() { return "%s"; } public String b() { return "%s"; } }'
    return text_twice(w, source % ("x", "y"), source % ("y", "x"), "error")


@case()
def hidden_copy_with_more_api_is_an_error(w):
    return text_twice(w, "package lib; public class Text { }", TEXT, "error")


@case()
def hidden_copy_with_less_api_is_an_error(w):
    return text_twice(w, TEXT, "package lib; public class Text { }", "error")


@case()
def copy_overridden_by_the_projects_own_class_is_a_warning(w):
    w.folder("classes", w.compile(main("lib.Text.width();"), TEXT))
    w.jar("lib.jar", w.compile(TEXT.replace("return 1", "return 2")))
    return Run(["-cp", "classes:lib.jar"], findings={"shadowed-class": "warning"})


@case()
def jar_named_twice_through_a_link_is_silent(w):
    args = two_libraries(w)
    (w.root / "link.jar").symlink_to("one.jar")
    return Run(["-cp", f"{args[1]}:link.jar"], findings={"shadowed-class": None, "unreachable-jar": None})


@case()
def copy_hidden_by_the_jdk_is_a_warning(w):
    copy = w.compile("package javax.xml.parsers; public class ParserConfigurationException extends Exception { }")
    return Run(two_libraries(w, [copy]), findings={"shadowed-class": "warning"})


@case()
def repeated_module_info_is_silent(w):
    one, two = (w.compile(f"module {name} {{ }}", release=9) for name in ("one", "two"))
    return Run(two_libraries(w, [one], [two]), findings=dict.fromkeys(RULES))


@case()
def repeated_package_info_is_silent(w):
    args = two_libraries(w, ["lib.package-info"], ["lib.package-info"])
    return Run(args, findings={"shadowed-class": None, "shadowed-resource": None})


@case()
def multi_release_copies_within_a_jar_are_silent(w):
    variants = {f"META-INF/versions/{n}/one/Clock.class": Stub("one.Clock", major=n + 44) for n in (9, 11, 21)}
    args = two_libraries(w, ["one.Clock", variants], manifest={"Multi-Release": "true"})
    return Run(args, findings=dict.fromkeys(RULES))


# duplicate-definition


def host_and_plugin(w, delegation):
    """Both use a `Text`, and neither passes one to the other."""
    built = w.compile(
        main("lib.Text.width(); host.Host.work();"),
        "package host; public class Host { public static void work() { lib.Text.width(); } }",
        TEXT,
    )
    w.jar("host.jar", only(built, "host/", "lib/"))
    w.jar("plugin.jar", only(built, "app/", "lib/"))
    return [Loader("plugin", ["plugin.jar"], delegation=delegation)]


@case()
def parent_and_child_each_defining_a_class_is_a_warning(w):
    loaders = host_and_plugin(w, "child-first")
    return Run(["-cp", "host.jar"], findings={"duplicate-definition": "warning"}, loaders=loaders, start="plugin")


@case()
def parent_first_child_is_shadowed_and_defines_no_duplicate(w):
    findings = {"duplicate-definition": None, "shadowed-class": "info"}
    return Run(["-cp", "host.jar"], findings=findings, loaders=host_and_plugin(w, "parent-first"), start="plugin")


@case()
def siblings_each_defining_a_class_is_info(w):
    built = w.compile(main("lib.Text.width();"), TEXT)
    w.jar("host.jar", "host.Host")
    w.jar("left.jar", built)
    w.jar("right.jar", only(built, "lib/"), "right.Plugin")
    loaders = [Loader("left", ["left.jar"]), Loader("right", ["right.jar"])]
    findings = {"duplicate-definition": "info", "shadowed-class": None}
    return Run(["-cp", "host.jar"], findings=findings, loaders=loaders, start="left")


# unreachable-jar


@case()
def wholly_shadowed_jar_is_a_warning(w):
    built = w.compile(main("lib.Text.width();"), TEXT)
    w.jar("app.jar", only(built, "app/"))
    w.jar("text.jar", only(built, "lib/"))
    w.jar("text-copy.jar", only(built, "lib/"))
    return Run(["-cp", "app.jar:text.jar:text-copy.jar"], findings={"unreachable-jar": "warning"})


@case()
def unreferenced_jar_is_info(w):
    return Run(ship(w, main(""), TEXT), findings={"unreachable-jar": "info"})


@case()
def jar_reached_only_by_service_loader_is_silent(w):
    args = ship(w, main(USE_CODECS), CODEC, PLAIN, extra={"impl": {"META-INF/services/api.Codec": "impl.Plain\n"}})
    return Run(args, findings={"unreachable-jar": None, "service-provider": None})


@case()
def jar_reached_only_by_for_name_is_silent(w):
    return Run(ship(w, main('Class.forName("lib.Text");'), TEXT), findings={"unreachable-jar": None})


@case()
def jar_reached_only_by_an_annotation_is_silent(w):
    args = ship(
        w,
        "package app; @lib.Managed public class Main { public static void main(String[] args) {} }",
        "package lib; import java.lang.annotation.*; @Retention(RetentionPolicy.RUNTIME) public @interface Managed { }",
    )
    return Run(args, findings={"unreachable-jar": None})


@case()
def jar_reached_only_by_a_descriptor_is_silent(w):
    args = ship(w, main("accept(null);", "static void accept(lib.Text text) {}"), TEXT)
    return Run(args, findings={"unreachable-jar": None})


@case()
def jar_of_resources_is_silent(w):
    w.jar("app.jar", w.compile(main("")))
    w.jar("icons.jar", {"icons/open.svg": "<svg/>"}, manifest={})
    return Run(["-cp", "app.jar:icons.jar"], findings={"unreachable-jar": None})


# version-conflict


def two_cores(w, second_group):
    w.jar("app.jar", w.compile(main("")))
    w.jar("core-1.0.jar", "old.Core", pom("org.example", "core", "1.0"))
    w.jar("core-2.0.jar", "fresh.Core", pom(second_group, "core", "2.0"))
    return ["-cp", "app.jar:core-1.0.jar:core-2.0.jar"]


@case()
def two_versions_of_an_artifact_are_an_error(w):
    """No class is shared; only the coordinates give it away."""
    return Run(two_cores(w, "org.example"), findings={"version-conflict": "error"})


@case()
def pom_of_a_library_that_a_jar_bundles_is_not_its_identity(w):
    w.jar("app.jar", w.compile(main("")))
    w.jar("core-2.0.jar", "lib.Core", pom("org.example", "core", "2.0"))
    w.jar("client-3.1.jar", "shaded.lib.Core", pom("org.example", "client", "3.1"), pom("org.example", "core", "1.0"))
    w.jar("compiler-2.12.jar", "vendored.lib.Core", pom("org.example", "core", "1.5"))
    return Run(["-cp", "app.jar:core-2.0.jar:client-3.1.jar:compiler-2.12.jar"], findings={"version-conflict": None})


@case()
def one_artifact_name_in_two_groups_is_no_conflict(w):
    return Run(two_cores(w, "net.example"), findings={"version-conflict": None})


@case()
def two_versions_in_sibling_loaders_are_no_conflict(w):
    w.jar("app.jar", w.compile(main("")))
    w.jar("core-1.0.jar", "lib.Core", pom("org.example", "core", "1.0"))
    w.jar("core-2.0.jar", "lib.Core", pom("org.example", "core", "2.0"))
    loaders = [Loader("left", ["core-1.0.jar"]), Loader("right", ["core-2.0.jar"])]
    return Run(["-cp", "app.jar"], findings={"version-conflict": None}, loaders=loaders)


# broken-entry


@case()
def missing_jar_is_an_error(w):
    w.jar("app.jar", w.compile(main("")))
    return Run(["-cp", "app.jar:absent.jar"], findings={"broken-entry": "error"})


@case()
def truncated_jar_is_an_error(w):
    w.jar("app.jar", w.compile(main("")))
    w.write("cut.jar", w.jar("cut.jar", "lib.Text").read_bytes()[:100])
    return Run(["-cp", "app.jar:cut.jar"], findings={"broken-entry": "error"})


@case()
def dangling_manifest_class_path_is_info(w):
    return Run(two_libraries(w, manifest={"Class-Path": "absent.jar"}), findings={"broken-entry": "info"})


# split-package (the errors are in breaks.py)


@case()
def package_in_two_plain_jars_is_info(w):
    args = two_libraries(w, ["lib.First"], ["lib.Second"])
    return Run(args, findings={"split-package": "info", "shadowed-class": None})


# shadowed-resource


@case()
def differing_copies_of_a_resource_are_a_warning(w):
    args = two_libraries(w, [{"logging.properties": "level=INFO\n"}], [{"logging.properties": "level=FINE\n"}])
    return Run(args, findings={"shadowed-resource": "warning"})


@case()
def identical_resources_and_differing_licences_are_silent(w):
    def files(owner):
        notices = dict.fromkeys(["LICENSE", "META-INF/LICENSE.txt", "META-INF/NOTICE"], f"Copyright {owner}\n")
        return [{"logging.properties": "level=INFO\n"}, notices]

    return Run(two_libraries(w, files("One"), files("Two")), findings={"shadowed-resource": None})


@case()
def descriptors_that_every_jar_is_meant_to_have_are_silent(w):
    names = ["reference.conf", "META-INF/spring.factories", "META-INF/sisu/javax.inject.Named"]
    args = two_libraries(w, [dict.fromkeys(names, "# one\n")], [dict.fromkeys(names, "# two\n")])
    return Run(args, findings={"shadowed-resource": None})


# service-provider (the error is in breaks.py)


@case()
def missing_provider_that_nobody_looks_up_is_a_warning(w):
    extra = {"api": {"META-INF/services/api.Codec": "impl.Plain\n"}}
    args = ship(w, main("Object type = api.Codec.class;"), CODEC, extra=extra)
    return Run(args, findings={"service-provider": "warning"})


@case()
def rival_providers_of_a_single_factory_are_a_warning(w):
    """JAXP takes the first `SAXParserFactory` that it finds, so the order of the jars decides."""
    factory = """package %s; public class Factory extends javax.xml.parsers.SAXParserFactory {
        public javax.xml.parsers.SAXParser newSAXParser() { return null; }
        public void setFeature(String name, boolean value) {}
        public boolean getFeature(String name) { return false; } }"""
    names = ("fast", "strict")
    extra = {name: {"META-INF/services/javax.xml.parsers.SAXParserFactory": f"{name}.Factory\n"} for name in names}
    sources = [main("javax.xml.parsers.SAXParserFactory.newInstance();"), *(factory % name for name in names)]
    args = ship(w, *sources, extra=extra)
    return Run(args, findings={"service-provider": "warning"})
