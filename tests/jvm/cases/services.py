"""Providers that ServiceLoader refuses, and those that it never meets."""

from tests.jvm.kit import Run, case, main
from tests.jvm.programs import CODEC, PLAIN, USE_CODECS, only, program, ship, with_version

FILE = "META-INF/services/api.Codec"
LOAD = "java.util.ServiceLoader.load(api.Codec.class)"


def provider(name, *sources, listing="impl.Plain\n", body=USE_CODECS, culprit="impl.Plain", **how):
    program(f"services.{name}", body, CODEC, *sources, extra={"api": {FILE: listing}}, culprit=culprit, **how)


def plain(members):
    return f"class impl.Plain implements api.Codec {{ public void encode() {{}} {members} }}"


provider("provider_is_not_a_subtype", PLAIN, to=["class impl.Plain { }"], findings={"service-provider": "error"})
provider("provider_has_no_plain_constructor", PLAIN, to=[plain("public Plain(int level) {}")])
provider("provider_has_a_private_constructor", PLAIN, to=[plain("private Plain() {}")])
provider("provider_is_abstract", PLAIN, to=[f"abstract {plain('')}"])
provider("provider_is_not_public", PLAIN, to=[PLAIN.replace("public class", "class")])
provider(
    "provider_method_counts_only_in_a_module",
    plain("private Plain() {} public static Plain provider() { return null; }"),
)
provider("initialiser_of_the_provider_fails", plain("static { lib.Text.trim(); }"), culprit="lib.Text")
provider("constructor_of_the_provider_fails", plain("public Plain() { opt.Zip.use(); }"), culprit="opt.Zip")
provider(
    "superclass_of_the_provider_is_missing",
    "class impl.Plain extends opt.Zip implements api.Codec { public void encode() {} }",
    culprit="opt.Zip",
)
provider(
    "other_constructor_names_a_missing_class",
    plain("public Plain() {} public Plain(opt.Zip zip) {}"),
    culprit="opt.Zip",
)
provider("second_provider_is_missing", PLAIN, listing="impl.Plain\nimpl.Gone\n", culprit="impl.Gone")
provider("listing_has_a_byte_order_mark", PLAIN, listing="\ufeffimpl.Plain\n", culprit="api.Codec")
provider("listing_has_slashes", PLAIN, listing="impl/Plain\n", culprit="api.Codec")
provider("listing_has_two_names_on_a_line", PLAIN, listing="impl.Plain impl.Plain\n", culprit="api.Codec")
provider(
    "looked_up_with_a_loader",
    body="java.util.ServiceLoader.load(api.Codec.class, Main.class.getClassLoader()).iterator().next();",
)
provider("looked_up_as_a_stream", body=f"{LOAD}.stream().forEach(x -> x.get());", since=11)
provider(
    "looked_up_by_a_helper",
    """class mid.Spi { public static void all(Class<?> type) {
        for (Object x : java.util.ServiceLoader.load(type)) { } } }""",
    body="mid.Spi.all(api.Codec.class);",
)
provider("wrong_handler", body=f"try {{ {USE_CODECS} }} catch (Exception | LinkageError e) {{ }}")
provider(
    "guarded_lookup", body=f"try {{ {USE_CODECS} }} catch (java.util.ServiceConfigurationError e) {{ }}", culprit=None
)
provider(
    "listing_has_comments_and_blanks",
    PLAIN,
    listing="# ours\r\n\r\n\timpl.Plain  # one\r\nimpl.Plain",
    culprit=None,
    findings={"service-provider": None},
)
provider(
    "nested_provider",
    "class impl.Outer { public static class In implements api.Codec { public void encode() {} } }",
    listing="impl.Outer$In",
    culprit=None,
)
provider("uncalled_method_of_a_provider", plain("public void extra() { lib.Text.trim(); }"), culprit=None)
provider("provider_of_a_service_that_nobody_looks_up", plain("static { lib.Text.trim(); }"), body="", culprit=None)
provider(
    "another_service_is_looked_up",
    body="for (Runnable x : java.util.ServiceLoader.load(Runnable.class)) { }",
    culprit=None,
)


@case()
def provider_is_too_new(w):
    built = w.compile(main(USE_CODECS), CODEC, PLAIN)
    w.jar("app.jar", only(built, "a"))
    w.jar("impl.jar", {"impl/Plain.class": with_version(built["impl/Plain.class"], 200), FILE: "impl.Plain"})
    return Run(["-cp", "app.jar:impl.jar"], culprit="impl.Plain")


@case()
def provider_of_an_absent_service_is_info(w):
    args = ship(w, main(""), CODEC, PLAIN, dropped=["api.Codec"], extra={"impl": {FILE: "impl.Plain"}})
    return Run(args, findings={"service-provider": "info"})


@case()
def driver_manager_runs_a_listed_driver(w):
    """It swallows a provider's failure."""
    extra = {"app": {"META-INF/services/java.sql.Driver": "db.Gone"}}
    return Run(ship(w, main("java.sql.DriverManager.getDrivers();"), extra=extra))
