"""Guards around optional code, and things that only look like guards."""

from functools import partial

from tests.jvm.programs import program

no_zip = partial(program, culprit="opt.Zip")
no_trim = partial(program, culprit="lib.Text")
HAS = """static boolean has(String name) {
    try { Class.forName(name); return true; } catch (ClassNotFoundException e) { return false; } }"""
FLAG = f'static final boolean ZIP = has("opt.Zip"); {HAS}'
EXTRAS = (
    "class mid.Extras { public static void a() { b(); } static void b() { c(); } static void c() { opt.Zip.use(); } }"
)
EAGER = "class mid.Eager { static { opt.Zip.use(); } public static void go() {} }"
HERE = "class mid.Here { }"

# Handlers

for caught in ("Error", "Throwable", "RuntimeException | LinkageError"):
    program(
        f"guards.catching_{caught.split()[0]}", f"try {{ opt.Zip.use(); lib.Text.trim(); }} catch ({caught} e) {{ }}"
    )
for caught in ("NoSuchMethodError", "IncompatibleClassChangeError"):
    program(f"guards.catching_{caught}", f"try {{ lib.Text.trim(); }} catch ({caught} e) {{ }}")
for caught in ("NoSuchFieldError", "NoClassDefFoundError", "AssertionError"):
    no_trim(f"guards.wrong_handler_{caught}", f"try {{ lib.Text.trim(); }} catch ({caught} e) {{ }}")
no_zip(
    "guards.class_not_found_handler_misses",
    'try { opt.Zip.use(); Class.forName("app.Main"); } catch (ClassNotFoundException e) { }',
)
no_zip("guards.wrong_handler_in_the_caller", "try { mid.Extras.a(); } catch (NoSuchMethodError e) { }", EXTRAS)
program("guards.handler_three_calls_up", "try { mid.Extras.a(); } catch (NoClassDefFoundError e) { }", EXTRAS)
program(
    "guards.outer_handler",
    "try { try { opt.Zip.use(); } catch (Exception e) { } finally { System.out.flush(); } } catch (LinkageError e) { }",
)
program("guards.handler_around_an_initialiser", "try { mid.Eager.go(); } catch (NoClassDefFoundError e) { }", EAGER)
no_zip(
    "guards.initialiser_error_handler_misses",
    "try { mid.Eager.go(); } catch (ExceptionInInitializerError e) { }",
    EAGER,
)
program(
    "guards.handler_around_a_lambda_call",
    "Runnable job = () -> opt.Zip.use(); try { job.run(); } catch (LinkageError e) { }",
)
program(
    "guards.handler_inside_a_lambda",
    "Runnable job = () -> { try { opt.Zip.use(); } catch (LinkageError e) { } }; job.run();",
)
program(
    "guards.handler_around_a_virtual_call",
    "mid.Step step = new mid.Zipper(); try { step.go(); } catch (LinkageError e) { }",
    "interface mid.Step { void go(); }",
    "class mid.Zipper implements Step { public void go() { opt.Zip.use(); } }",
)
program(
    "guards.handler_around_a_class_that_will_not_load",
    "try { new mid.Adapter(); } catch (NoClassDefFoundError e) { }",
    "class mid.Adapter extends opt.Zip { }",
)
no_zip(
    "guards.lambda_made_under_a_handler_runs_outside",
    "Runnable job = null; try { job = () -> opt.Zip.use(); } catch (LinkageError e) { } job.run();",
)
no_zip("guards.use_after_the_handler", "try { System.out.flush(); } catch (LinkageError e) { } opt.Zip.use();")
no_zip("guards.use_in_the_handler", "try { lib.Text.trim(); } catch (LinkageError e) { opt.Zip.use(); }")
no_zip(
    "guards.one_call_guarded_and_one_not", "try { mid.Extras.a(); } catch (LinkageError e) { } mid.Extras.a();", EXTRAS
)
no_trim("guards.handler_rethrows", "try { lib.Text.trim(); } catch (Throwable e) { System.out.flush(); throw e; }")
no_zip("guards.handler_in_the_caller_rethrows", "try { mid.Extras.a(); } catch (LinkageError e) { throw e; }", EXTRAS)
no_trim(
    "guards.try_with_resources_rethrows", 'try (java.io.Reader in = new java.io.StringReader("")) { lib.Text.trim(); }'
)
no_trim("guards.synchronized_rethrows", "synchronized (Main.class) { lib.Text.trim(); }")
no_trim(
    "guards.first_handler_rethrows", "try { lib.Text.trim(); } catch (Error e) { throw e; } catch (Throwable e) { }"
)
program(
    "guards.handler_rethrows_only_other_errors",
    "try { opt.Zip.use(); } catch (Throwable e) { if (e instanceof ThreadDeath) throw e; }",
)
program(
    "guards.handler_does_not_cover_the_verifier",
    "mid.Jobs.go();",
    """class mid.Jobs { public static void go() { try {
        Thread t = new opt.Worker(); take(t); } catch (LinkageError e) { } } static void take(Thread t) {} }""",
    "class opt.Worker extends Thread { }",
    drop=["opt.Worker"],
    culprit="opt.Worker",
)

# Probes

program("guards.probe_and_early_return", 'if (!has("opt.Zip")) return; opt.Zip.use();', members=HAS)
program(
    "guards.probe_in_a_local", 'boolean zip = has("opt.Zip"); System.out.flush(); if (zip) opt.Zip.use();', members=HAS
)
program("guards.probe_three_calls_up", 'if (has("opt.Zip")) mid.Extras.a();', EXTRAS, members=HAS)
program("guards.probe_and_another_condition", "if (args.length == 0 && ZIP) opt.Zip.use();", members=FLAG)
program(
    "guards.probe_in_the_same_try",
    'try { Class.forName("opt.Zip"); opt.Zip.use(); } catch (ClassNotFoundException e) { }',
)
program(
    "guards.probe_whose_handler_returns",
    'try { Class.forName("opt.Zip"); } catch (ClassNotFoundException e) { return; } opt.Zip.use();',
)
program(
    "guards.probe_of_a_sibling_class",
    'if (has("opt.Marker")) opt.Zip.use();',
    "class opt.Marker { }",
    members=HAS,
    drop=["opt.Marker"],
)
program(
    "guards.flag_behind_a_getter_in_another_class",
    "if (mid.Env.hasZip()) opt.Zip.use();",
    f"class mid.Env {{ {FLAG} public static boolean hasZip() {{ return ZIP; }} }}",
)
program(
    "guards.flag_in_an_instance_field",
    "new mid.Env().go();",
    f'class mid.Env {{ final boolean zip = has("opt.Zip"); {HAS} public void go() {{ if (zip) opt.Zip.use(); }} }}',
)
program(
    "guards.probe_that_keeps_the_class",
    "if (TYPE != null) opt.Zip.use();",
    members="""static final Class<?> TYPE = find();
        static Class<?> find() { try { return Class.forName("opt.Zip"); } catch (Exception e) { return null; } }""",
)
program(
    "guards.probe_by_a_class_literal",
    "if (has()) opt.Zip.use();",
    members="""static boolean has() {
        try { opt.Zip.class.getName(); return true; } catch (LinkageError e) { return false; } }""",
)
program(
    "guards.probe_by_load_class",
    "if (has()) opt.Zip.use();",
    members="""static boolean has() {
        try { Main.class.getClassLoader().loadClass("opt.Zip"); return true; }
        catch (Exception e) { return false; } }""",
)
program("guards.probe_by_a_resource", 'if (Main.class.getResource("/opt/Zip.class") != null) opt.Zip.use();')
program(
    "guards.probe_for_a_method",
    "if (has()) lib.Text.trim();",
    members="""static boolean has() {
        try { lib.Text.class.getMethod("trim"); return true; } catch (NoSuchMethodException e) { return false; } }""",
)
program(
    "guards.probe_chooses_an_implementation",
    'mid.Step step = has("opt.Zip") ? new mid.Zipper() : () -> {}; step.go();',
    "interface mid.Step { void go(); }",
    "class mid.Zipper implements Step { public void go() { opt.Zip.use(); } }",
    members=HAS,
)
no_trim("guards.probe_succeeds_and_a_method_is_gone", 'if (has("lib.Text")) lib.Text.trim();', members=HAS)
no_zip("guards.probe_of_another_library_succeeds", 'if (has("mid.Here")) opt.Zip.use();', HERE, members=HAS)
no_zip("guards.probe_whose_answer_is_ignored", 'has("opt.Zip"); opt.Zip.use();', members=HAS)
no_zip(
    "guards.probe_whose_handler_falls_through",
    'try { Class.forName("opt.Zip"); } catch (ClassNotFoundException e) { } opt.Zip.use();',
)
no_zip("guards.use_after_the_probed_branch", "if (ZIP) System.out.flush(); opt.Zip.use();", members=FLAG)
no_zip("guards.use_where_the_probe_failed", "if (!ZIP) opt.Zip.use();", members=FLAG)
no_trim("guards.fallback_of_a_failed_probe", "if (ZIP) opt.Zip.use(); else lib.Text.trim();", members=FLAG)
no_zip("guards.flag_that_is_no_probe", "if (enabled) opt.Zip.use();", members="static boolean enabled = true;")
no_zip("guards.condition_that_is_no_probe", "if (args.length == 0) mid.Extras.a();", EXTRAS)
no_zip("guards.loop_is_no_probe", "for (int n = 0; n < 2; n++) opt.Zip.use();")
no_zip(
    "guards.flag_in_a_library_that_is_no_probe",
    "mid.Env.go();",
    "class mid.Env { static boolean on = true; public static void go() { if (on) opt.Zip.use(); } }",
)
no_trim(
    "guards.early_return_in_a_library_that_is_no_probe",
    "mid.Env.go(args);",
    "class mid.Env { public static void go(Object x) { if (x == null) return; lib.Text.trim(); } }",
)

# More shapes of the same

program(
    "guards.flag_that_a_handled_use_sets",
    "if (OK) opt.Zip.use();",
    members="""static final boolean OK;
    static { boolean ok = true; try { opt.Zip.use(); } catch (LinkageError e) { ok = false; } OK = ok; }""",
)
program(
    "guards.negated_flag",
    "if (!ABSENT) opt.Zip.use();",
    members=f'static final boolean ABSENT = !has("opt.Zip"); {HAS}',
)
program(
    "guards.probe_named_the_other_way",
    'if (lacks("opt.Zip")) return; opt.Zip.use();',
    members="""static boolean lacks(String x) {
    try { Class.forName(x); return false; } catch (ClassNotFoundException e) { return true; } }""",
)
program(
    "guards.flag_that_starts_true",
    "if (zip) opt.Zip.use();",
    members="""static boolean zip = true;
    static { try { Class.forName("opt.Zip"); } catch (ClassNotFoundException e) { zip = false; } }""",
)
program(
    "guards.probe_helper_in_another_jar",
    'if (util.Classes.has("opt.Zip")) mid.Extras.a();',
    EXTRAS,
    f"class util.Classes {{ public {HAS} }}",
)
program("guards.either_probe", 'if (has("opt.Zip") || has("opt.Other")) opt.Zip.use();', members=HAS)
program(
    "guards.one_probe_succeeds_and_one_fails",
    'if (has("mid.Here") && has("opt.Zip")) opt.Zip.use();',
    HERE,
    members=HAS,
)
program(
    "guards.probe_of_a_marker_for_a_newer_version",
    'if (has("lib.Modern")) lib.Text.trim();',
    "class lib.Modern { }",
    members=HAS,
    drop=["lib.Modern"],
)
program("guards.probe_around_a_lambda", "if (ZIP) { Runnable job = () -> opt.Zip.use(); job.run(); }", members=FLAG)
program(
    "guards.probe_before_a_class_that_will_not_load",
    "if (ZIP) new mid.Adapter();",
    "class mid.Adapter extends opt.Zip { }",
    members=FLAG,
)
program("guards.probe_and_continue", "for (int n = 0; n < 2; n++) { if (!ZIP) continue; opt.Zip.use(); }", members=FLAG)
program(
    "guards.probe_that_throws",
    "try { need(); opt.Zip.use(); } catch (IllegalStateException e) { }",
    members=f'{HAS} static void need() {{ if (!has("opt.Zip")) throw new IllegalStateException(); }}',
)
program(
    "guards.handler_wraps_and_the_caller_catches",
    "try { use(); } catch (IllegalStateException e) { }",
    members="""static void use() { try { opt.Zip.use(); } catch (LinkageError e) { throw new
        IllegalStateException(e); } }""",
)
program(
    "guards.handler_around_for_name_of_a_broken_class",
    'try { Class.forName("mid.Eager"); } catch (Throwable e) { }',
    EAGER,
)
program(
    "guards.reflection_wraps_the_error",
    'try { mid.Extras.class.getMethod("a").invoke(null); } catch (Exception e) { }',
    EXTRAS,
)
program(
    "guards.reflection_wraps_a_constructors_error",
    'try { Class.forName("mid.Job").getConstructor().newInstance(); } catch (Exception e) { }',
    "class mid.Job { public Job() { lib.Text.trim(); } }",
)
program(
    "guards.handler_around_a_callback",
    "try { String.valueOf(new mid.Name()); } catch (LinkageError e) { }",
    'class mid.Name { public String toString() { lib.Text.trim(); return ""; } }',
)
program(
    "guards.handler_for_a_field",
    "try { lib.Mode.count++; } catch (NoSuchFieldError e) { }",
    "class lib.Mode { public static int count; }",
    to=["class lib.Mode { }"],
)
program(
    "guards.handler_for_an_abstract_method",
    "lib.Sink s = new mid.Old(); try { s.flush(); } catch (AbstractMethodError e) { }",
    "interface lib.Sink { default void flush() {} }",
    "class mid.Old implements lib.Sink { }",
    to=["interface lib.Sink { void flush(); }"],
)
program(
    "guards.handler_for_the_verifier",
    "try { mid.Jobs.create(); } catch (VerifyError e) { }",
    "class mid.Jobs { public static Thread create() { return new lib.Worker(); } }",
    "class lib.Worker extends Thread { }",
    to=["class lib.Worker { }"],
)
no_zip(
    "guards.for_name_handler_misses_a_broken_class",
    'try { Class.forName("mid.Adapter"); } catch (ClassNotFoundException e) { }',
    "class mid.Adapter extends opt.Zip { }",
)
no_trim(
    "guards.flag_of_a_probe_that_succeeds",
    "if (OK) lib.Text.trim();",
    members=f'static final boolean OK = has("lib.Text"); {HAS}',
)
no_trim("guards.probe_of_a_jdk_class_succeeds", 'if (has("java.util.List")) lib.Text.trim();', members=HAS)
