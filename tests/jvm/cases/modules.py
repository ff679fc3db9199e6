"""Named modules: what they may use, and module paths that will not resolve."""

import zipfile

from tests.jvm.judging import LAUNCH
from tests.jvm.kit import Run, Stub, case, main
from tests.jvm.programs import CODEC, LINKS, OPTIONAL, PLAIN, TEXT, TEXT_WITHOUT_TRIM, USE_CODECS, only, with_version

ARGS = ["-p", "mods", "-m", "app/app.Main"]
TRIM = "lib.Text.trim();"


def module(w, name, directives, *sources, against=()):
    built = w.compile(f"module {name} {{ {directives} }}", *sources, against=against, release=9)
    return w.jar(f"mods/{name}.jar", built)


def app(w, body=TRIM, directives="requires lib;"):
    module(w, "app", f"exports app; {directives}", main(body), against=[module(w, "lib", "exports lib;", TEXT)])


@case(since=9)
def sound_modules_have_no_findings(w):
    app(w)
    return Run(ARGS, findings=LINKS | {"split-package": None, "unreachable-jar": None})


@case(since=9)
def method_is_gone_from_a_module(w):
    app(w)
    module(w, "lib", "exports lib;", TEXT_WITHOUT_TRIM)
    return Run(ARGS, culprit="lib.Text")


@case(since=9)
def package_is_no_longer_exported(w):
    app(w)
    module(w, "lib", "", TEXT)
    return Run(ARGS, culprit="lib.Text", findings={"illegal-access": "error"})


@case(since=9)
def package_is_exported_to_another_module(w):
    app(w)
    module(w, "lib", "exports lib to java.sql;", TEXT)
    return Run(ARGS, culprit="lib.Text")


@case(since=9)
def add_exports_grants_a_package_to_a_module(w):
    app(w)
    module(w, "lib", "", TEXT)
    return Run(["--add-exports", "lib/lib=app", *ARGS], findings=LINKS)


def unread(w):
    w.jar(
        "mods/app.jar",
        w.compile("module app { exports app; }", main(""), release=9) | only(w.compile(main(TRIM), TEXT), "app/"),
    )


@case(since=9)
def module_does_not_read_the_other(w):
    unread(w)
    module(w, "lib", "exports lib;", TEXT)
    return Run(["--add-modules", "lib", *ARGS], culprit="lib.Text")


@case(since=9)
def module_does_not_read_the_class_path(w):
    unread(w)
    w.jar("lib.jar", w.compile(TEXT))
    return Run(["-cp", "lib.jar", *ARGS], culprit="lib.Text")


@case(since=9)
def add_reads_opens_the_class_path(w):
    unread(w)
    w.jar("lib.jar", w.compile(TEXT))
    return Run(["--add-reads", "app=java.logging,ALL-UNNAMED", "-cp", "lib.jar", *ARGS], findings=LINKS)


@case(since=9)
def statically_required_module_is_not_resolved(w):
    app(w, directives="requires static lib;")
    return Run(ARGS, culprit="lib.Text")


@case(since=9)
def required_module_is_absent(w):
    app(w)
    (w.root / "mods/lib.jar").unlink()
    return Run(ARGS, culprit=LAUNCH)


@case(since=9)
def added_module_is_absent(w):
    app(w)
    return Run(["--add-modules", "java.xml.bind.gone", *ARGS], culprit=LAUNCH)


@case(since=9)
def two_versions_of_a_module_in_one_folder(w):
    app(w)
    w.write("mods/lib-2.jar", (w.root / "mods/lib.jar").read_bytes())
    return Run(ARGS, culprit=LAUNCH)


@case(since=9)
def file_name_makes_no_module_name(w):
    app(w)
    w.jar("mods/native-utils_2.12-1.0.jar", "p.A")
    return Run(ARGS, culprit=LAUNCH)


@case(since=9)
def automatic_module_has_a_class_without_a_package(w):
    app(w)
    w.jar("mods/top.jar", "Top")
    return Run(ARGS, culprit=LAUNCH)


@case(since=9)
def automatic_module_lists_a_foreign_provider(w):
    app(w)
    w.jar("mods/spi.jar", "p.A", {"META-INF/services/api.Codec": "impl.Plain"})
    return Run(ARGS, culprit=LAUNCH)


@case(since=9)
def module_is_not_a_zip(w):
    app(w)
    w.write("mods/page.jar", "<html></html>")
    return Run(ARGS, culprit=LAUNCH)


@case(since=9)
def module_descriptor_is_too_new(w):
    app(w)
    built = w.compile("module lib { exports lib; }", TEXT, release=9)
    w.jar("mods/lib.jar", built | {"module-info.class": with_version(built["module-info.class"], 200)})
    return Run(ARGS, culprit=LAUNCH)


@case(since=9)
def two_automatic_modules_share_a_package(w):
    app(w)
    w.jar("mods/one.jar", "p.A")
    w.jar("mods/two.jar", "p.B")
    return Run(["--add-modules", "one", *ARGS], culprit=LAUNCH, findings={"split-package": "error"})


@case(since=9)
def two_modules_export_a_package_that_no_module_reads_twice(w):
    app(w)
    module(w, "other", "exports lib;", "package lib; public class Other { }")
    return Run(["--add-modules", "other", *ARGS], culprit=LAUNCH, findings={"split-package": "error"})


@case(since=9)
def module_holds_a_package_that_it_also_reads(w):
    app(w)
    w.jar("patch.jar", "lib.Extra")
    return Run(["--patch-module", "app=patch.jar", *ARGS], culprit=LAUNCH)


@case(since=9)
def automatic_module_has_a_package_of_the_jdk(w):
    w.jar("app.jar", w.compile(main("")))
    w.jar("mods/xml-apis.jar", "org.w3c.dom.Node")
    return Run(["-p", "mods", "--add-modules", "ALL-MODULE-PATH", "-cp", "app.jar"], culprit=LAUNCH)


@case(since=9)
def unresolved_modules_may_share_a_package(w):
    app(w)
    w.jar("mods/one.jar", "lib.A")
    return Run(ARGS)


@case(since=9)
def modules_require_each_other(w):
    w.jar("old/app.jar", w.compile("module app { }", release=9))
    app(w)
    module(w, "lib", "exports lib; requires app;", TEXT, against=[w.root / "old/app.jar"])
    return Run(ARGS, culprit=LAUNCH)


def codecs(w, provider=PLAIN):
    api = module(w, "api", "exports api;", CODEC)
    module(w, "app", "exports app; requires api; uses api.Codec;", main(USE_CODECS), against=[api])
    module(w, "impl", "requires api; provides api.Codec with impl.Plain;", provider, TEXT, against=[api])
    return api


def replace_in(w, jar, members, without=()):
    with zipfile.ZipFile(w.root / jar) as archive:
        kept = {name: archive.read(name) for name in archive.namelist() if name not in without}
    w.jar(jar, kept | members)


@case(since=9)
def provider_of_a_module_is_reached(w):
    codecs(w, PLAIN.replace("{}", f"{{ {TRIM} }}"))
    replace_in(w, "mods/impl.jar", w.compile(TEXT_WITHOUT_TRIM))
    return Run(ARGS, culprit="lib.Text")


@case(since=9)
def provider_of_a_module_is_missing(w):
    codecs(w)
    replace_in(w, "mods/impl.jar", {"impl/Other.class": Stub("impl.Other")}, without=["impl/Plain.class"])
    return Run(ARGS, culprit="impl.Plain")


@case(since=9)
def provider_of_a_module_may_be_a_factory(w):
    codecs(
        w,
        """package impl; public class Plain { private Plain() {} public static api.Codec provider() {
            return () -> {}; } }""",
    )
    return Run(ARGS, findings={"service-provider": None})


@case(since=9)
def service_file_of_an_explicit_module_is_read_too(w):
    codecs(w)
    replace_in(w, "mods/impl.jar", {"META-INF/services/api.Codec": "impl.Gone"})
    return Run(ARGS, culprit="impl.Gone")


@case(since=9)
def used_service_is_no_longer_exported(w):
    codecs(w)
    module(w, "api", "", CODEC)
    return Run(ARGS, culprit=LAUNCH)


@case(since=9)
def exported_package_is_gone(w):
    app(w)
    module(w, "lib", "exports lib; exports opt;", TEXT, OPTIONAL)
    replace_in(w, "mods/lib.jar", {}, without=["opt/Zip.class"])
    return Run(ARGS, culprit=LAUNCH)


@case(since=9)
def module_has_a_package_under_java(w):
    app(w)
    w.jar("mods/tools.jar", "java.acme.Tool")
    return Run(["--add-modules", "tools", *ARGS], culprit=LAUNCH)
