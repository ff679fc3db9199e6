"""Branches and handlers before a broken call. What counts is what this launch would do, not what a name suggests."""

from tests.jvm.kit import Run, case, main, register
from tests.jvm.programs import OPTIONAL, TEXT, TEXT_WITHOUT_TRIM, ship

TRIM, ZIP = "lib.Text.trim();", "opt.Zip.use();"
NO_TRIM, NO_ZIP = "lib.Text", "opt.Zip"
HAS = """static boolean has(String name) {
    try { Class.forName(name); return true; } catch (ClassNotFoundException e) { return false; } }"""


def library(name, body, members="", *, culprit=None, options=(), since=8, until=999):
    """Register a case whose `body` runs in a library. `lib.Text` has lost `trim`, and `opt.Zip` is absent."""
    core = f"package mid; public class Core {{ public static void run() throws Throwable {{ {body} }} {members} }}"

    def build(w):
        sources = main("mid.Core.run();"), core, TEXT, OPTIONAL
        args = ship(w, *sources, changed=[TEXT_WITHOUT_TRIM], dropped=["opt.Zip"], release=since if since > 9 else 8)
        return Run([*options, *args], culprit=culprit)

    register(f"conditions.{name}", build, since, until)


# Names and constants

library(
    "method_name_says_nothing",
    f"if (new Core().isConversionEnabled()) {TRIM}",
    "boolean isConversionEnabled() { return true; }",
    culprit=NO_TRIM,
)
library("static_method_that_is_true", f"if (on()) {TRIM}", "static boolean on() { return true; }", culprit=NO_TRIM)
library("static_method_that_is_false", f"if (on()) {TRIM}", "static boolean on() { return false; }")
library(
    "flag_that_another_method_sets",
    f"arm(); if (on) {TRIM}",
    "static boolean on; static void arm() { on = true; }",
    culprit=NO_TRIM,
)
library(
    "flag_that_a_loop_sets",
    f"boolean on = off(); for (int n = 0; n < 3; n++) {{ if (on) {TRIM} on = true; }}",
    "static boolean off() { return false; }",
    culprit=NO_TRIM,
)

FIND = 'static Object find(Object on) throws Exception { return String.class.getMethod("%s").invoke(on); }'
FALLBACK = 'try { find(""); %s } catch (%s e) { ' + TRIM + " }"
library("fallback_for_a_method_that_a_helper_finds", FALLBACK % ("", "NoSuchMethodException"), FIND % "length")
library(
    "fallback_for_a_method_that_a_helper_misses",
    FALLBACK % ("", "NoSuchMethodException"),
    FIND % "width",
    culprit=NO_TRIM,
)
library(
    "general_fallback_around_a_helper_that_finds_its_method",
    FALLBACK % ('Integer.parseInt(new StringBuilder("x").toString());', "Exception"),
    FIND % "length",
    culprit=NO_TRIM,
)

LOAD = 'try { System.setProperty("a", "b"); Class.forName("%s"); %s return; } catch (%s e) { } ' + TRIM
UNKNOWN_NAME = 'new StringBuilder("opt.Zip").toString()'
for outcome, loaded, more, caught, culprit in [
    ("is_there", "lib.Text", "System.gc();", "ClassNotFoundException", None),
    ("is_absent", "opt.Zip", "", "ClassNotFoundException", NO_TRIM),
    (
        "is_there_before_an_unknown_one",
        "lib.Text",
        f"Class.forName({UNKNOWN_NAME});",
        "ClassNotFoundException",
        NO_TRIM,
    ),
    ("is_there_and_for_other_faults", "lib.Text", f"Integer.parseInt({UNKNOWN_NAME});", "Exception", NO_TRIM),
]:
    library(f"fallback_for_a_class_that_{outcome}", LOAD % (loaded, more, caught), culprit=culprit)

# System properties

DRY = 'static final boolean DRY = Boolean.getBoolean("dry");'
MODE = f'if ("fast".equals(System.getProperty("mode", "safe"))) {TRIM}'
library("property_is_unset_so_the_branch_runs", f"if (!DRY) {TRIM}", DRY, culprit=NO_TRIM)
library("property_is_set_so_the_branch_is_skipped", f"if (!DRY) {TRIM}", DRY, options=["-Ddry=true"])
library("property_has_its_default", MODE)
library("property_has_the_value_that_is_tested", MODE, options=["-Dmode=fast"], culprit=NO_TRIM)
library("last_of_two_values_counts", MODE, options=["-Dmode=safe", "-Dmode=fast"], culprit=NO_TRIM)
library("program_sets_the_property_itself", f'System.setProperty("mode", "fast"); {MODE}', culprit=NO_TRIM)
library("number_in_a_property", f'if (Integer.getInteger("level", 0) > 2) {TRIM}', options=["-Dlevel=2"])

# Version tests

OLD = 'static final boolean OLD = System.getProperty("java.specification.version").startsWith("1.");'
MAJOR = r"""static int major() {
    String[] parts = System.getProperty("java.version").split("\\.");
    return Integer.parseInt(parts[0].equals("1") ? parts[1] : parts[0]); }"""
library("version_test_that_holds", f"if (OLD) {TRIM}", OLD, culprit=NO_TRIM, until=8)
library("version_test_that_fails", f"if (OLD) {TRIM}", OLD, since=9)
library("parsed_version_is_too_low", f"if (major() >= 9) {TRIM}", MAJOR, until=8)
library("parsed_version_is_high_enough", f"if (major() >= 9) {TRIM}", MAJOR, culprit=NO_TRIM, since=9)
library("runtime_version_is_too_high", f"if (Runtime.version().feature() < 11) {TRIM}", since=11)
library("probe_for_a_class_of_a_later_jdk_fails", f'if (has("java.lang.Module")) {TRIM}', HAS, until=8)
library("probe_for_a_class_of_a_later_jdk_holds", f'if (has("java.lang.Module")) {TRIM}', HAS, culprit=NO_TRIM, since=9)

# Probes

IS_PRESENT = """
    static Class<?> forName(String name, ClassLoader loader) throws ClassNotFoundException {
        if (name.endsWith("[]")) return Object[].class;
        try { return Class.forName(name, false, loader); } catch (ClassNotFoundException e) {
            int dot = name.lastIndexOf('.');
            if (dot != -1) {
                try { return Class.forName(name.substring(0, dot) + '$' + name.substring(dot + 1), false, loader); }
                catch (ClassNotFoundException again) { } }
            throw e; } }
    static boolean isPresent(String name, ClassLoader loader) {
        try { forName(name, loader); return true; }
        catch (IllegalAccessError e) { throw new IllegalStateException(e); }
        catch (Throwable e) { return false; } }"""
PRIVILEGED = "java.security.AccessController.doPrivileged"
ACTION = "java.security.PrivilegedAction<Boolean>"
library(
    "use_where_the_probe_failed",
    f"if (!FOUND) {TRIM}",
    f'static final boolean FOUND = has("opt.Zip"); {HAS}',
    culprit=NO_TRIM,
)
library("probe_for_one_library_does_not_guard_another", f'if (has("lib.Text")) {ZIP}', HAS, culprit=NO_ZIP)
for method, outcome, culprit in [("isEmpty", "succeeds", None), ("isHollow", "fails", NO_TRIM)]:
    probe = f'try {{ String.class.getMethod("{method}"); return; }} catch (NoSuchMethodException e) {{ }}'
    library(f"fallback_of_a_method_probe_that_{outcome}", f"{probe} {TRIM}", culprit=culprit)
    call = f'((Boolean) String.class.getMethod("{method}").invoke("")).toString();'
    for shape, caught in {
        "everything": "Exception",
        "each": "NoSuchMethodException | IllegalAccessException | java.lang.reflect.InvocationTargetException",
    }.items():
        body = f"try {{ {call} }} catch ({caught} e) {{ {TRIM} }}"
        library(f"fallback_that_catches_{shape}_of_a_reflective_call_that_{outcome}", body, culprit=culprit)
for field, outcome, culprit in [("MAX_VALUE", "succeeds", None), ("MOST", "fails", NO_TRIM)]:
    body = f'try {{ Integer.class.getField("{field}").get(null); }} catch (Exception e) {{ {TRIM} }}'
    library(f"fallback_of_a_field_probe_that_{outcome}", body, culprit=culprit)
for probed, outcome, culprit in [("opt.Zip", "fails", None), ("lib.Text", "succeeds", NO_TRIM)]:
    run = f'public Boolean run() {{ return has("{probed}"); }}'
    for shape, probe in {
        "is_present": f'isPresent("{probed}", Core.class.getClassLoader()); {IS_PRESENT}',
        "privileged_lambda": f'{PRIVILEGED}(({ACTION}) () -> has("{probed}")); {HAS}',
        "privileged_class": f"{PRIVILEGED}(new {ACTION}() {{ {run} }}); {HAS}",
    }.items():
        library(f"{shape}_{outcome}", f"if (FOUND) {TRIM}", f"static final boolean FOUND = {probe}", culprit=culprit)

# A cast of null loads no class.

library("null_is_cast_to_an_absent_class", "opt.Zip zip = (opt.Zip) null;")
library("null_in_a_local_is_cast_to_an_absent_class", "Object none = null; opt.Zip zip = (opt.Zip) none;")
library(
    "object_is_cast_to_an_absent_class", "Object some = new Object(); opt.Zip zip = (opt.Zip) some;", culprit=NO_ZIP
)

# Handlers

library(
    "second_call_has_the_wrong_handler",
    "try { go(); } catch (NoSuchMethodError e) { } try { go(); } catch (NoClassDefFoundError e) { }",
    f"static void go() {{ {TRIM} }}",
    culprit=NO_TRIM,
)
library(
    "handler_ends_the_program_through_a_helper",
    f"try {{ {TRIM} }} catch (Throwable t) {{ die(t); }}",
    "static void die(Throwable t) { throw new ExceptionInInitializerError(t); }",
    culprit=NO_TRIM,
)
library(
    "handler_exits_only_if_a_property_says_so",
    f'try {{ {TRIM} }} catch (LinkageError e) {{ if (Boolean.getBoolean("strict")) System.exit(3); }}',
)
library(
    "handler_rethrows_since_a_property_says_so",
    f'try {{ {TRIM} }} catch (LinkageError e) {{ if (Boolean.getBoolean("strict")) throw e; }}',
    options=["-Dstrict=true"],
    culprit=NO_TRIM,
)

# Size and neighbours


@case()
def verify_error_in_a_large_class(w):
    padding = "".join(f"static void pad{n}() {{ {'Thread.yield();' * 200} }}" for n in range(40))
    core = f"package mid; public class Core {{ public static Thread make() {{ return new lib.Worker(); }} {padding} }}"
    worker = "package lib; public class Worker extends Thread { }"
    args = ship(w, main("mid.Core.make();"), core, worker, changed=["package lib; public class Worker { }"])
    return Run(args, culprit="lib.Worker")


@case()
def unrelated_jar_in_front_changes_nothing(w):
    other = 'package a; public class Last { public String name() { return "com.example.Widget"; } }'
    first = main(f"if (on(1)) {TRIM}", "static boolean on(int x) { return true; }")
    return Run(ship(w, other, first, TEXT, changed=[TEXT_WITHOUT_TRIM]), culprit=NO_TRIM)
