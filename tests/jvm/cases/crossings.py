"""A host and a child-first plugin that each have a `Token`."""

from tests.jvm.kit import Loader, Run, case, main, register
from tests.jvm.programs import CODEC, PLAIN, TEXT, TEXT_WITHOUT_TRIM, USE_CODECS, java, only

TOKEN = "class lib.Token { public void use() {} }"


def plugin(w, *sources, host=("host/", "lib/"), own=("app/", "lib/"), delegation="child-first", extra=(), **how):
    built = w.compile(*map(java, sources))
    w.jar("host.jar", only(built, *host), *extra)
    w.jar("plugin.jar", only(built, *own))
    return Run(
        ["-cp", "host.jar"], loaders=[Loader("plugin", ["plugin.jar"], delegation=delegation)], start="plugin", **how
    )


def crossing(name, body, host, *sources, culprit="lib.Token", **how):
    everything = [main(body), f"class host.Host {{ {host} }}", TOKEN, *sources]
    findings = {"duplicate-definition": "error"} if culprit else {}
    register(f"crossings.{name}", lambda w: plugin(w, *everything, culprit=culprit, findings=findings, **how))


TAKE = "public static void take(lib.Token token) { token.use(); }"
MAKE = "public static Object make() { return new lib.Token(); }"
crossing("through_a_parameter", "host.Host.take(new lib.Token());", TAKE)
crossing(
    "through_an_array",
    "host.Host.take(new lib.Token[1]);",
    "public static void take(lib.Token[] x) { new lib.Token(); }",
)
crossing("through_a_constructor", "new host.Host(new lib.Token());", "public Host(lib.Token x) { x.use(); }")
crossing("through_a_field", "host.Host.token.use();", "public static lib.Token token = new lib.Token();")
crossing(
    "through_an_override",
    "new lib.Token(); new Sub().go();",
    "public void take(lib.Token x) {} public void go() { take(new lib.Token()); }",
    "class app.Sub extends host.Host { public void take(lib.Token x) { x.use(); } }",
)
crossing(
    "through_an_interface",
    "new lib.Token(); host.Host.go(new Sub());",
    "public interface Sink { void take(lib.Token x); } public static void go(Sink s) { s.take(new lib.Token()); }",
    "class app.Sub implements host.Host.Sink { public void take(lib.Token x) { x.use(); } }",
)
crossing(
    "cast_in_the_host",
    "host.Host.take(new lib.Token());",
    "public static void take(Object x) { ((lib.Token) x).use(); }",
)
crossing(
    "cast_of_a_list_element",
    "host.Host.all().get(0).use();",
    "public static java.util.List<lib.Token> all() { return java.util.Arrays.asList(new lib.Token()); }",
)
crossing(
    "cast_of_a_subclass",
    "((lib.Token) host.Host.make()).use();",
    "public static Object make() { return new lib.Token() { }; }",
)
crossing("not_when_parent_first", "host.Host.take(new lib.Token());", TAKE, culprit=None, delegation="parent-first")
crossing("not_when_only_the_host_has_it", "host.Host.take(new lib.Token());", TAKE, culprit=None, own=("app/",))
crossing("not_as_an_object", "host.Host.make().toString(); new lib.Token().use();", MAKE, culprit=None)
crossing(
    "not_by_a_cast_of_its_own_copy",
    "host.Host.make(); Object x = new lib.Token(); ((lib.Token) x).use();",
    MAKE,
    culprit=None,
)
crossing(
    "not_by_a_tested_cast",
    "Object x = host.Host.make(); if (x instanceof lib.Token) ((lib.Token) x).use();",
    MAKE,
    culprit=None,
)
crossing("not_by_an_uncalled_method", "host.Host.make(); new lib.Token();", MAKE + TAKE, culprit=None)
crossing(
    "not_when_the_host_never_loads_it",
    "host.Host.take(new lib.Token());",
    "public static void take(lib.Token x) {}",
    culprit=None,
)
crossing(
    "not_under_a_handler",
    "try { host.Host.take(new lib.Token()); } catch (LinkageError e) { }",
    f"static {{ new lib.Token(); }} {TAKE}",
    culprit=None,
)


@case()
def host_cannot_see_the_plugins_library(w):
    host = "class host.Host { public static void go() { lib.Text.trim(); } }"
    return plugin(w, main("host.Host.go();"), host, TEXT, host=("host/",), culprit="lib.Text")


@case()
def parents_old_copy_wins(w):
    old = [w.compile(TEXT_WITHOUT_TRIM)]
    return plugin(w, main("lib.Text.trim();"), TEXT, host=(), extra=old, delegation="parent-first", culprit="lib.Text")


@case()
def child_first_escapes_the_parents_old_copy(w):
    return plugin(w, main("lib.Text.trim();"), TEXT, host=(), extra=[w.compile(TEXT_WITHOUT_TRIM)])


@case()
def provider_implements_the_other_loaders_service(w):
    listing = [{"META-INF/services/api.Codec": "impl.Plain"}]
    sources = main(USE_CODECS), CODEC, PLAIN
    return plugin(w, *sources, host=("api/", "impl/"), own=("app/", "api/"), extra=listing, culprit="impl.Plain")


@case()
def package_private_superclass_does_not_cross_loaders(w):
    sources = main("new Sub();"), "class app.Sub extends Base { }", "package app; class Base { }"
    return plugin(w, *sources, host=("app/Base",), own=("app/Main", "app/Sub"), culprit="app.Base")
