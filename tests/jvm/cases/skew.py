"""A library in the wrong version is not an absent one, and the POMs tell who chose the version."""

from tests.jvm.kit import Run, case, main
from tests.jvm.programs import OPTIONAL, java, only, program
from tests.jvm.repository import publish

FAR = "if (System.nanoTime() != 1) "  # a branch that is taken, though no analysis can know it


def chain_to(use, members=""):
    """`mid.User.a` gets to this statement through four branches."""
    methods = "".join(f"public static void {x}() {{ {FAR} {y}(); }}" for x, y in ["ab", "bc", "cd"])
    return java(f"class mid.User {{ {methods} static void d() {{ {FAR} {use} }} {members} }}")


def launch(w, built, *jars, **expected):
    w.jar("app.jar", only(built, "app/"))
    return Run(["-cp", ":".join(["app.jar", *jars])], **expected)


@case()
def old_version_lacks_a_whole_package(w):
    sources = java("class lib.Core { }"), java("class lib.enums.Entries { }"), chain_to("new lib.enums.Entries();")
    built = w.compile(main("mid.User.a();"), *sources)
    user = publish(w, "org.mid:mid:1", only(built, "mid/"), "org.lib:lib:1.9:provided")
    return launch(w, built, user, publish(w, "org.lib:lib:1.6", only(built, "lib/Core")), culprit="lib.enums.Entries")


@case()
def package_of_an_optional_part_is_absent_beside_the_right_version(w):
    user = chain_to("if (System.nanoTime() == 1) new lib.extras.More();")
    built = w.compile(main("mid.User.a();"), java("class lib.Core { }"), java("class lib.extras.More { }"), user)
    user = publish(w, "org.mid:mid:1", only(built, "mid/"), "org.lib:lib:1.9")
    library = publish(w, "org.lib:lib:1.9", only(built, "lib/Core"))
    return launch(w, built, user, library, findings={"missing-class": "info"})


@case()
def absent_part_that_the_pom_lists_is_no_fault_of_an_old_core(w):
    user = chain_to("if (System.nanoTime() == 1) new lib.health.Check();")
    built = w.compile(main("mid.User.a();"), java("class lib.Core { }"), java("class lib.health.Check { }"), user)
    needs = "org.lib:lib:1.9:provided", "org.lib:lib-healthchecks:1.9:provided"
    user = publish(w, "org.mid:mid:1", only(built, "mid/"), *needs)
    library = publish(w, "org.lib:lib:1.6", only(built, "lib/Core"))
    return launch(w, built, user, library, findings={"missing-class": "info"})


@case()
def guest_under_the_prefix_of_another_publisher_is_not_blamed(w):
    user = chain_to("if (System.nanoTime() == 1) new host.absent.Client();")
    classes = [java(f"class {name} {{ }}") for name in ("host.Core", "host.guest.Api", "host.absent.Client")]
    built = w.compile(main("mid.User.a();"), *classes, user)
    user = publish(w, "org.mid:mid:1", only(built, "mid/"), "org.guest:api:1.9")
    host = publish(w, "org.host:core:1", only(built, "host/Core"))
    guest = publish(w, "org.guest:api:1.6", only(built, "host/guest/"))
    return launch(w, built, user, host, guest, findings={"missing-class": "info"})


@case()
def artifact_moved_from_javax_to_jakarta(w):
    apis = java("class javax.rule.Rule { }"), java("class jakarta.rule.Rule { }")
    built = w.compile(main("mid.User.a();"), chain_to("new jakarta.rule.Rule();"), *apis)
    user = publish(w, "org.mid:mid:1", only(built, "mid/"), "org.rules:api:3.0:provided")
    return launch(w, built, user, publish(w, "org.rules:api:2.0", only(built, "javax/")), culprit="jakarta.rule.Rule")


@case()
def moved_artifact_whose_wanted_version_no_pom_gives(w):
    """Only a guess at reflection leads to the use, and the version is in a parent POM that is not here."""
    apis = java("class javax.rule.Rule { }"), java("class jakarta.rule.Rule { }")
    body = "Class.forName(mid.Names.user()).newInstance();"
    names = java('class mid.Names { public static String user() { return "mid.User"; } }')
    built = w.compile(main(body), names, chain_to("new jakarta.rule.Rule();", "public User() { a(); }"), *apis)
    user = publish(w, "org.mid:mid:1", only(built, "mid/"), "jakarta.rule:jakarta.rule-api")
    api = publish(w, "jakarta.rule:jakarta.rule-api:1.3", only(built, "javax/"))
    return launch(w, built, user, api, culprit="jakarta.rule.Rule")


@case()
def string_that_shares_a_package_excuses_no_skew(w):
    user = chain_to("new lib.Fresh();", 'static String other() { return "lib.Other"; }')
    built = w.compile(main("mid.User.a();"), user, java("class lib.Core { }"), java("class lib.Fresh { }"))
    user = publish(w, "org.mid:mid:1", only(built, "mid/"), "org.lib:lib:2")
    return launch(w, built, user, publish(w, "org.lib:lib:1", only(built, "lib/Core")), culprit="lib.Fresh")


def with_removed_method(w, body, *sources):
    """The compiled program, and a `lib:1` that lacks `Text.trim`."""
    built = w.compile(main(body), java("class lib.Text { public static void trim() {} }"), *sources)
    return built, publish(w, "org.lib:lib:1", w.compile(java("class lib.Text { }")))


SHELL = """class shell.Cli { public static Throwable failed;
    public static void run() { try { mid.User.a(); } catch (Throwable e) { failed = e; } } }"""
IN_A_SHELL = "shell.Cli.run(); if (shell.Cli.failed != null) throw shell.Cli.failed;"


@case()
def general_handler_of_a_third_jar_saves_no_skew(w):
    built, library = with_removed_method(w, IN_A_SHELL, java(SHELL), chain_to("lib.Text.trim();"))
    user = publish(w, "org.mid:mid:1", only(built, "mid/"), "org.lib:lib:2")
    return launch(w, built, publish(w, "org.shell:shell:1", only(built, "shell/")), user, library, culprit="lib.Text")


@case()
def general_handler_of_the_user_guards_skew(w):
    user = chain_to("lib.Text.trim();", "public static void go() { try { a(); } catch (Throwable e) { } }")
    built, library = with_removed_method(w, "mid.User.go();", user)
    return launch(w, built, publish(w, "org.mid:mid:1", only(built, "mid/"), "org.lib:lib:2"), library)


@case()
def guessed_skew_that_a_publisher_shipped_is_info(w):
    plugin = java("class mid.Plugin { public Plugin() { lib.Text.trim(); } }")
    body = 'String[] names = {"mid.Plugin"}; for (String x : args) Class.forName(names[x.length()]).newInstance();'
    built, library = with_removed_method(w, body, plugin)
    user = publish(w, "org.mid:mid:1", only(built, "mid/"), "org.lib:lib:2")
    bundle = publish(w, "org.suite:suite:1", {"suite.txt": ""}, "org.mid:mid:1", "org.lib:lib:1")
    return launch(w, built, user, library, bundle, findings={"missing-member": "info"})


program(
    "skew.fault_in_a_class_that_nothing_loads_is_info",
    "new mid.Used();",
    "class mid.Used { }",
    "class mid.Unused { void go() { lib.Text.trim(); } }",
    findings={"missing-member": "info"},
)


@case()
def broken_provider_that_nothing_looks_up_is_info(w):
    sources = (
        "interface api.Codec { }",
        "class opt.Base { }",
        "class impl.Zip extends opt.Base implements api.Codec { }",
    )
    built = w.compile(main("Object type = api.Codec.class;"), *map(java, sources))
    w.jar("codecs.jar", only(built, "api/", "impl/"), {"META-INF/services/api.Codec": "impl.Zip\n"})
    return launch(w, built, "codecs.jar", findings={"service-provider": "info"})


@case()
def jar_that_registers_itself_in_a_merged_file_is_in_use(w):
    built = w.compile(main("new core.System();"), java("class core.System { }"), java("class part.Extension { }"))
    w.jar("core.jar", only(built, "core/"), {"reference.conf": "extensions = []\n"})
    w.jar("part.jar", only(built, "part/"), {"reference.conf": 'extensions += "part.Extension"\n'})
    return launch(w, built, "core.jar", "part.jar", findings={"unreachable-jar": None})


program(
    "skew.probe_kept_in_a_field_that_changes",
    "mid.Logs.get();",
    """class mid.Logs { static int state;
        static void bind() { try { Class.forName("opt.Zip"); state = 1; } catch (ClassNotFoundException e) { } }
        public static void get() { bind(); if (state == 1) opt.Zip.use(); } }""",
)
program(
    "skew.string_does_not_excuse_a_use_that_is_sure",
    "mid.Step step = new mid.Zipper(); step.go();",
    "interface mid.Step { void go(); }",
    'class mid.Zipper implements Step { public void go() { System.out.println("opt.Zip"); opt.Zip.use(); } }',
    culprit="opt.Zip",
)


@case(until=17)
def provider_that_does_not_verify_is_found_through_two_helpers(w):
    sources = [
        "interface api.Codec { }",
        "class opt.Job extends Thread { }",
        "class impl.Zip implements api.Codec { Thread job() { return new opt.Job(); } }",
        """class api.Finder { public static void all(Class<?> type) { each(type); }
            static void each(Class<?> type) { for (Object x : java.util.ServiceLoader.load(type)) { } } }""",
        "class opt.Other { }",
    ]
    built = w.compile(main("api.Finder.all(api.Codec.class);"), *map(java, sources))
    w.jar("codecs.jar", only(built, "api/", "impl/"), {"META-INF/services/api.Codec": "impl.Zip\n"})
    w.jar("opt.jar", only(built, "opt/Other"))
    return launch(w, built, "codecs.jar", "opt.jar", culprit="opt.Job")


def with_absent_zip(w, *declared, beside=(), use="opt.Zip.use();", **expected):
    """`mid.User` uses `opt.Zip` four branches down, and names another absent class in a string."""
    user = chain_to(use, 'static String other() { return "extra.Other"; }')
    built = w.compile(main("mid.User.a();"), user, OPTIONAL)
    return launch(w, built, publish(w, "org.mid:mid:1", only(built, "mid/"), *declared), *beside, **expected)


@case()
def absent_library_that_the_pom_requires(w):
    return with_absent_zip(w, "org.opt:zip:1", culprit="opt.Zip")


@case()
def absent_library_that_comes_through_another(w):
    between = publish(w, "org.tools:tools:1", {"tools.txt": ""}, "org.opt:zip:1")
    return with_absent_zip(w, "org.tools:tools:1", beside=[between], culprit="opt.Zip")


SELDOM = "if (System.nanoTime() == 1) opt.Zip.use();"


@case()
def absent_library_that_the_pom_does_not_pass_on(w):
    return with_absent_zip(w, "org.opt:zip:1:provided", use=SELDOM, findings={"missing-class": "info"})


@case()
def present_namesake_does_not_make_an_absent_library_required(w):
    core = publish(w, "org.opt:core:1", {"core.txt": ""})
    return with_absent_zip(w, "org.opt:core:1", beside=[core], use=SELDOM, findings={"missing-class": "info"})


@case()
def required_library_that_a_publisher_excludes_is_a_warning(w):
    suite = publish(w, "org.suite:suite:1", {"suite.txt": ""}, "org.mid:mid:1", excluding="org.opt:zip")
    return with_absent_zip(w, "org.opt:zip:1", beside=[suite], use=SELDOM, findings={"missing-class": "warning"})


@case()
def exclusion_from_another_dependency_excuses_nothing(w):
    tools = publish(w, "org.tools:tools:1", {"tools.txt": ""})
    suite = publish(w, "org.suite:suite:1", {"suite.txt": ""}, "org.tools:tools:1", excluding="org.opt:zip")
    return with_absent_zip(w, "org.opt:zip:1", beside=[suite, tools], culprit="opt.Zip")


@case()
def exclusion_that_only_chooses_the_version_excuses_nothing(w):
    suite = publish(
        w, "org.suite:suite:1", {"suite.txt": ""}, "org.mid:mid:1", "org.opt:zip:2", excluding="org.opt:zip"
    )
    return with_absent_zip(w, "org.opt:zip:1", beside=[suite], culprit="opt.Zip")


@case()
def exclusion_in_a_publishers_tests_excuses_nothing(w):
    suite = publish(w, "org.suite:suite:1", {"suite.txt": ""}, "org.mid:mid:1:test", excluding="org.opt:zip")
    return with_absent_zip(w, "org.opt:zip:1", beside=[suite], culprit="opt.Zip")


@case()
def data_of_a_library_does_not_stand_for_it(w):
    data = w.jar("repository/org/opt/zip/1/zip-1-data.jar", {"tables.txt": ""})
    publish(w, "org.opt:zip:1", {"zip.txt": ""})
    return with_absent_zip(w, "org.opt:zip:1", beside=[str(data)], culprit="opt.Zip")


def with_absent_class(w, name, *declared, present="mid.Other"):
    sources = chain_to(f"new {name}();"), java(f"class {name} {{ }}"), java(f"class {present} {{ }}")
    built = w.compile(main("mid.User.a();"), *sources)
    classes = only(built, "mid/User", present.replace(".", "/"))
    return launch(w, built, publish(w, "org.mid:mid:1", classes, *declared), culprit=name)


@case()
def optional_namesake_does_not_excuse_the_library_that_the_package_spells_out(w):
    return with_absent_class(w, "opt.zip.Zip", "org.opt:opt-zip:1", "org.opt:opt-zip-processor:1:provided")


@case()
def package_joins_the_words_of_its_artifact(w):
    return with_absent_class(w, "opt.zipfile.Zip", "org.opt:zip-file:1", "org.opt:codegen:1:provided")


@case()
def artifact_is_named_with_common_words_alone(w):
    return with_absent_class(w, "org.apache.commons.io.Zip", "commons-io:commons-io:1")


@case()
def one_jakarta_api_is_not_taken_for_another(w):
    user = chain_to("if (System.nanoTime() == 1) new jakarta.rule.Rule();")
    built = w.compile(main("mid.User.a();"), user, java("class jakarta.rule.Rule { }"))
    return launch(w, built, publish(w, "org.mid:mid:1", only(built, "mid/"), "jakarta.mail:jakarta.mail-api:2"))


@case()
def same_words_in_another_package_are_no_merged_copy(w):
    return with_absent_class(w, "opt.base.Zip", "org.opt:opt-base:1", present="opt.rules.base.Rule")


@case()
def package_below_the_jars_own_is_in_its_publishers_other_artifact(w):
    return with_absent_class(w, "tools.internal.Access", "org.mid:failures:1", present="tools.Tool")


@case()
def pom_of_a_jar_that_joins_the_two_tells_the_version(w):
    """The user's own POM does not name the library. Only skew is not excused by the third jar's handler."""
    built, library = with_removed_method(w, IN_A_SHELL, java(SHELL), chain_to("lib.Text.trim();"))
    shell = publish(w, "org.shell:shell:1", only(built, "shell/"), "org.mid:mid:1", "org.lib:lib:2")
    return launch(w, built, shell, publish(w, "org.mid:mid:1", only(built, "mid/")), library, culprit="lib.Text")


ASK = 'Class.forName("opt.Zip");'
ASK_OR_THROW = f"try {{ {ASK} }} catch (ClassNotFoundException e) {{ System.err.println(); throw e; }}"


def asking_by_name(w, statement, *declared, **expected):
    user = java(f"class mid.User {{ public static void go() throws Exception {{ {statement} }} }}")
    built = w.compile(main("mid.User.go();"), user)
    return launch(w, built, publish(w, "org.mid:mid:1", only(built, "mid/"), *declared), **expected)


@case()
def library_is_sure_to_ask_for_an_absent_class(w):
    return asking_by_name(w, ASK_OR_THROW, culprit="opt.Zip")


@case()
def library_asks_for_an_absent_class_and_expects_it(w):
    return asking_by_name(w, f"{FAR} {ASK}", culprit="opt.Zip")


@case()
def library_asks_for_a_class_that_its_pom_requires(w):
    return asking_by_name(w, f"{FAR} {ASK_OR_THROW}", "org.opt:zip:1", culprit="opt.Zip")


@case()
def library_checks_for_the_class_of_an_unused_feature(w):
    return asking_by_name(w, f"if (System.nanoTime() == 1) {ASK_OR_THROW}")


@case()
def library_asks_for_an_optional_class_in_an_unused_feature(w):
    return asking_by_name(w, f"if (System.nanoTime() == 1) {ASK}", "org.opt:zip:1:provided")


@case()
def own_code_asks_for_an_absent_class_behind_a_branch(w):
    w.folder("classes", w.compile(main(f"{FAR} {ASK_OR_THROW}")))
    return Run(["-cp", "classes"], culprit="opt.Zip")


@case()
def dependency_that_was_merged_in_is_not_lacking(w):
    """The POM still lists it, and its name is like that of the optional part."""
    built = w.compile(
        main("mid.User.a();"),
        chain_to(SELDOM.replace("opt.", "opt.extras.")),
        java("class opt.Core { }"),
        OPTIONAL.replace("package opt", "package opt.extras"),
    )
    merged = publish(w, "org.mid:mid:1", only(built, "mid/", "opt/Core"), "org.opt:core:1")
    return launch(w, built, merged, findings={"missing-class": "info"})
