"""The ways in which running code arrives at a broken call, and those in which it only seems to."""

from functools import partial

from tests.jvm.programs import program

reaches = partial(program, culprit="lib.Text")
TRIM = "lib.Text.trim();"
STEP = "class mid.Step { public void apply() { lib.Text.trim(); } }"
DEFAULT = "interface mid.Step { default void apply() { lib.Text.trim(); } }"
IMPL = "class mid.Impl implements Step { }"
JOB = "class mid.Job { public Job() { lib.Text.trim(); } }"
BOOT = "class mid.Boot { public static int count; static { lib.Text.trim(); } public static void go() {} }"
MAKE = "static Object make() { lib.Text.trim(); return null; }"
NAME = 'class mid.Name { public String toString() { lib.Text.trim(); return ""; } }'

# Calls

reaches("reach.default_method", "new mid.Impl().apply();", DEFAULT, IMPL)
reaches(
    "reach.static_interface_method", "mid.Step.go();", "interface mid.Step { static void go() { lib.Text.trim(); } }"
)
reaches("reach.inherited_method", "new mid.Sub().apply();", STEP, "class mid.Sub extends Step { }")
reaches(
    "reach.super_call",
    "new mid.Sub().apply();",
    STEP,
    "class mid.Sub extends Step { public void apply() { super.apply(); } }",
)
reaches(
    "reach.interface_super_call",
    "new mid.Impl().apply();",
    DEFAULT,
    "class mid.Impl implements Step { public void apply() { Step.super.apply(); } }",
)
reaches(
    "reach.superclass_method_that_implements_the_subclass_interface",
    "api.Task task = new mid.Sub(); task.apply();",
    STEP,
    "interface api.Task { void apply(); }",
    "class mid.Sub extends Step implements api.Task { }",
)
reaches(
    "reach.default_method_of_a_lambda",
    "mid.Step step = () -> {}; step.apply();",
    "interface mid.Step { void run(); default void apply() { lib.Text.trim(); } }",
)
reaches(
    "reach.private_interface_method",
    "new mid.Impl().apply();",
    "interface mid.Step { default void apply() { go(); } private void go() { lib.Text.trim(); } }",
    IMPL,
    since=11,
)
reaches(
    "reach.bridge_method",
    'java.util.function.Consumer<String> sink = new mid.Sink(); sink.accept("");',
    """class mid.Sink implements java.util.function.Consumer<String> { public void accept(String x) {
        lib.Text.trim(); } }""",
)
reaches("reach.superclass_constructor", "new mid.Sub();", JOB, "class mid.Sub extends Job { }")
reaches("reach.constructor_reference", "java.util.function.Supplier<Object> s = mid.Job::new; s.get();", JOB)
reaches(
    "reach.method_reference_to_an_override",
    "java.util.function.Consumer<mid.Base> c = mid.Base::apply; c.accept(new mid.Sub());",
    "class mid.Base { public void apply() {} }",
    "class mid.Sub extends Base { public void apply() { lib.Text.trim(); } }",
)
reaches("reach.serializable_lambda", "((Runnable & java.io.Serializable) () -> lib.Text.trim()).run();")
reaches("reach.anonymous_class", "new Runnable() { public void run() { lib.Text.trim(); } }.run();")
for since in (8, 11):
    reaches(
        f"reach.private_method_of_an_inner_class_of_{since}",
        "new mid.Outer().go();",
        "class mid.Outer { class In { private void go() { lib.Text.trim(); } } public void go() { new In().go(); } }",
        since=since,
    )
reaches(
    "reach.enum_constant_body",
    "mid.Op.A.go();",
    "enum mid.Op { A { public void go() { lib.Text.trim(); } }; public void go() {} }",
)
reaches(
    "reach.record_constructor",
    "new mid.Point(1);",
    "record mid.Point(int x) { public Point { lib.Text.trim(); } }",
    since=17,
)
reaches(
    "reach.record_to_string", "new mid.Box(new mid.Name()).toString();", NAME, "record mid.Box(Name name) { }", since=17
)
reaches("reach.string_concatenation", 'String text = "a" + new mid.Name();', NAME, since=11)
reaches("reach.string_switch", 'switch ("a" + args.length) { case "a0": lib.Text.trim(); }')
reaches(
    "reach.pattern_switch", "Object x = 1; switch (x) { case Integer n -> lib.Text.trim(); default -> {} }", since=21
)
reaches("reach.finally_block", "try { System.out.flush(); } finally { lib.Text.trim(); }")
reaches("reach.catch_block", 'try { Integer.parseInt("x"); } catch (NumberFormatException e) { lib.Text.trim(); }')
reaches("reach.old_class_files", "new mid.Step().apply();", STEP, major=49)

# Initialisers

reaches("reach.initialiser_by_a_static_call", "mid.Boot.go();", BOOT)
reaches("reach.initialiser_by_a_field_write", "mid.Boot.count = 1;", BOOT)
reaches("reach.initialiser_of_the_superclass", "new mid.Sub();", BOOT, "class mid.Sub extends Boot { }")
reaches("reach.initialiser_of_the_main_class", "", members="static { lib.Text.trim(); }")
reaches("reach.initialiser_of_an_enum", "mid.Op.values();", "enum mid.Op { A; Op() { lib.Text.trim(); } }")
reaches(
    "reach.initialiser_of_an_enum_by_enum_set",
    "java.util.EnumSet.allOf(mid.Op.class);",
    "enum mid.Op { A; Op() { lib.Text.trim(); } }",
)
reaches(
    "reach.initialiser_of_an_interface", "Object x = mid.Step.X;", f"interface mid.Step {{ Object X = make(); {MAKE} }}"
)
reaches(
    "reach.initialiser_of_an_interface_with_a_default",
    "new mid.Impl();",
    f"interface mid.Step {{ Object X = make(); {MAKE} default void go() {{}} }}",
    IMPL,
)
program(
    "reach.not_the_initialiser_of_a_plain_interface",
    "new mid.Impl();",
    f"interface mid.Step {{ Object X = make(); {MAKE} }}",
    IMPL,
)
program(
    "reach.not_the_initialiser_of_a_subclass_that_names_an_inherited_member",
    "mid.Sub.go(); mid.Sub.count++;",
    "class mid.Base { public static int count; public static void go() {} }",
    "class mid.Sub extends Base { static { lib.Text.trim(); } }",
)
program(
    "reach.not_the_initialiser_of_an_array_element_or_a_cast",
    "Object x = new mid.Boot[1]; boolean is = x instanceof mid.Boot;",
    BOOT,
)

# The JDK calls back

reaches(
    "reach.hash_code_by_a_map",
    "new java.util.HashSet<Object>().add(new mid.Key());",
    "class mid.Key { public int hashCode() { lib.Text.trim(); return 1; } }",
)
reaches(
    "reach.compare_to_by_a_sort",
    "java.util.Arrays.sort(new mid.Key[] { new mid.Key(), new mid.Key() });",
    "class mid.Key implements Comparable<Key> { public int compareTo(Key k) { lib.Text.trim(); return 0; } }",
)
reaches(
    "reach.protected_hook_of_a_jdk_superclass",
    "new ThreadLocal<Object>() { protected Object initialValue() { lib.Text.trim(); return null; } }.get();",
)
reaches(
    "reach.close_by_try_with_resources",
    "try (AutoCloseable x = new mid.File()) { }",
    "class mid.File implements java.io.Closeable { public void close() { lib.Text.trim(); } }",
)
reaches("reach.lambda_in_a_stream", "java.util.stream.Stream.of(1).forEach(x -> lib.Text.trim());")
reaches(
    "reach.serialization_hook",
    "new java.io.ObjectOutputStream(new java.io.ByteArrayOutputStream()).writeObject(new mid.Data());",
    """class mid.Data implements java.io.Serializable {
        private void writeObject(java.io.ObjectOutputStream o) { lib.Text.trim(); } }""",
)
reaches(
    "reach.handler_of_a_proxy",
    """((Runnable) java.lang.reflect.Proxy.newProxyInstance(null, new Class<?>[] {
        Runnable.class }, new mid.Hook())).run();""",
    """class mid.Hook implements java.lang.reflect.InvocationHandler {
        public Object invoke(Object x, java.lang.reflect.Method m, Object[] a) { lib.Text.trim(); return null; } }""",
)

# Reflection on constants

RUNNABLE = "class mid.Job implements Runnable { public void run() { lib.Text.trim(); } }"
reaches("reach.new_instance_of_a_name", 'Class.forName("mid.Job").getDeclaredConstructor().newInstance();', JOB)
reaches("reach.new_instance_of_a_literal", "mid.Job.class.newInstance();", JOB)
reaches("reach.method_of_a_named_class", '((Runnable) Class.forName("mid.Job").newInstance()).run();', RUNNABLE)
reaches(
    "reach.load_class_of_a_name",
    '((Runnable) Main.class.getClassLoader().loadClass("mid.Job").newInstance()).run();',
    RUNNABLE,
)
reaches("reach.for_name_with_a_loader", 'Class.forName("mid.Boot", true, Main.class.getClassLoader());', BOOT)
reaches("reach.name_in_a_local", 'String name = "mid.Boot"; Class.forName(name);', BOOT)
reaches(
    "reach.name_passed_to_a_helper",
    'load("mid.Boot");',
    BOOT,
    members="static void load(String x) throws Exception { Class.forName(x); }",
)
reaches("reach.method_invoked_by_name", 'mid.Step.class.getMethod("apply").invoke(new mid.Step());', STEP)
program("reach.not_by_load_class_alone", 'Main.class.getClassLoader().loadClass("mid.Boot");', BOOT)
program(
    "reach.not_by_for_name_that_does_not_initialise",
    'Class.forName("mid.Boot", false, Main.class.getClassLoader());',
    BOOT,
)
program("reach.not_by_a_name_that_is_only_text", 'System.out.println("mid.Boot");', BOOT)
program("reach.not_the_constructor_by_for_name_alone", 'Class.forName("mid.Job");', JOB)

# Not reached

program(
    "reach.not_an_overridden_method",
    "mid.Step s = new mid.Sub(); s.apply();",
    STEP,
    "class mid.Sub extends Step { public void apply() {} }",
)
program(
    "reach.not_an_overridden_default",
    "mid.Step s = new mid.Impl(); s.apply();",
    DEFAULT,
    "class mid.Impl implements Step { public void apply() {} }",
)
program(
    "reach.not_an_overload",
    "mid.Two.go(1);",
    "class mid.Two { public static void go(int x) {} public static void go(long x) { lib.Text.trim(); } }",
)
program(
    "reach.not_a_namesake_in_an_unrelated_class",
    "new mid.Step(); new mid.Other().apply();",
    STEP,
    "class mid.Other { public void apply() {} }",
)
program(
    "reach.not_a_lambda_that_is_never_made",
    "mid.Two.go();",
    "class mid.Two { public static void go() {} static Runnable job() { return () -> lib.Text.trim(); } }",
)
program(
    "reach.not_a_lambda_that_is_never_run",
    "mid.Task unused = () -> lib.Text.trim();",
    "interface mid.Task { void go(); }",
)
program(
    "reach.not_the_main_method_of_a_library",
    "new mid.Tool();",
    "class mid.Tool { public static void main(String[] x) { lib.Text.trim(); } }",
)
program(
    "reach.not_a_package_private_namesake_in_another_package",
    "mid.Base.go(new sub.Sub());",
    "class mid.Base { void apply() {} public static void go(Base base) { base.apply(); } }",
    "class sub.Sub extends mid.Base { void apply() { lib.Text.trim(); } }",
)

# Further from the entry point

WALK = "class mid.Walk { public static void go(int n) { if (n == 0) end(); else go(n - 1); } static void end() { %s } }"
reaches("reach.end_of_a_recursion", "mid.Walk.go(2);", WALK % TRIM)
program("reach.absent_library_at_the_end_of_a_recursion", "mid.Walk.go(2);", WALK % "opt.Zip.use();", culprit="opt.Zip")
CHAIN = [f"class hop{n}.Hop {{ public void go() {{ new hop{n + 1}.Hop().go(); }} }}" for n in range(6)]
program(
    "reach.absent_library_six_jars_down",
    "new hop0.Hop().go();",
    *CHAIN,
    "class hop6.Hop { public void go() { opt.Zip.use(); } }",
    culprit="opt.Zip",
)
program(
    "reach.absent_library_behind_an_interface",
    "mid.Steps.create().go();",
    "interface mid.Step { void go(); }",
    "class mid.Steps { public static Step create() { return new impl.Zipper(); } }",
    "class impl.Zipper implements mid.Step { public void go() { opt.Zip.use(); } }",
    culprit="opt.Zip",
)
program(
    "reach.absent_library_in_a_callback",
    "java.util.concurrent.Executors.callable(new mid.Job()).call();",
    "class mid.Job implements Runnable { public void run() { opt.Zip.use(); } }",
    culprit="opt.Zip",
)
program(
    "reach.absent_library_in_a_named_class",
    'Class.forName("db.Driver");',
    "class db.Driver { static { opt.Zip.use(); } }",
    culprit="opt.Zip",
)
program(
    "reach.absent_superclass_of_a_named_class",
    'Class.forName("db.Driver");',
    "class db.Driver extends opt.Zip { }",
    culprit="opt.Zip",
)
reaches(
    "reach.lambda_that_a_library_runs",
    "mid.Runner.run(() -> lib.Text.trim());",
    "class mid.Runner { public interface Task { void go(); } public static void run(Task t) { t.go(); } }",
)
reaches(
    "reach.method_reference_of_a_library_interface",
    "mid.Task task = new mid.Step()::apply; task.go();",
    STEP,
    "interface mid.Task { void go(); }",
)
reaches(
    "reach.lambda_through_a_bridge",
    'mid.Sink<String> sink = (mid.Words) x -> lib.Text.trim(); sink.take("");',
    "interface mid.Sink<T> { void take(T x); }",
    "interface mid.Words extends Sink<String> { void take(String x); }",
)
reaches(
    "reach.lambda_through_a_superinterface",
    "mid.Task task = (mid.Job) () -> lib.Text.trim(); task.go();",
    "interface mid.Task { void go(); }",
    "interface mid.Job extends Task { }",
)
reaches(
    "reach.template_method",
    "new mid.Sub().go();",
    "abstract class mid.Base { protected abstract void hook(); public final void go() { hook(); } }",
    "class mid.Sub extends Base { protected void hook() { lib.Text.trim(); } }",
)
reaches(
    "reach.package_private_override",
    "new mid.Sub().go();",
    "class mid.Base { void hook() {} public void go() { hook(); } }",
    "class mid.Sub extends Base { void hook() { lib.Text.trim(); } }",
)
reaches(
    "reach.iterator_of_a_for_loop",
    "for (Object x : new mid.Rows()) { }",
    """class mid.Rows implements Iterable<Object> { public java.util.Iterator<Object> iterator() {
        lib.Text.trim(); return null; } }""",
)
reaches(
    "reach.holder_idiom",
    "mid.One.get();",
    """class mid.One { static class H { static One ONE = new One(); } One() { lib.Text.trim(); }
        public static One get() { return H.ONE; } }""",
)
reaches(
    "reach.method_handle_by_name",
    """java.lang.invoke.MethodHandles.lookup().findStatic(mid.Tool.class, "go",
        java.lang.invoke.MethodType.methodType(void.class)).invoke();""",
    "class mid.Tool { public static void go() { lib.Text.trim(); } }",
)

TAKEN = "if (System.nanoTime() != 1)"
STEPS = "".join(f"public static void s{n}() throws Exception {{ {TAKEN} s{n + 1}(); }}" for n in range(7))


def far_down(statement):
    return f"class far.Way {{ {STEPS} static void s7() throws Exception {{ {statement} }} }}"


reaches(
    "reach.method_invoked_by_name_far_down",
    "far.Way.s0();",
    far_down('mid.Step.class.getMethod("apply").invoke(new mid.Step());'),
    STEP,
)
reaches(
    "reach.read_object_far_down",
    "far.Way.s0();",
    far_down("""java.io.ByteArrayOutputStream bytes = new java.io.ByteArrayOutputStream();
        new java.io.ObjectOutputStream(bytes).writeObject(new mid.Data());
        new java.io.ObjectInputStream(new java.io.ByteArrayInputStream(bytes.toByteArray())).readObject();"""),
    """class mid.Data implements java.io.Serializable {
        private void readObject(java.io.ObjectInputStream in) { lib.Text.trim(); } }""",
)
reaches(
    "reach.registered_class_that_code_also_creates",
    "box.Registry.add(mid.Feature.class);",
    "class box.Registry { public static void add(Class<?> type) throws Exception { type.newInstance(); } }",
    "class mid.Feature { public Feature() { lib.Text.trim(); } static Feature plain() { return new Feature(); } }",
)
program(
    "reach.not_the_hook_of_an_object_that_only_dead_code_makes",
    """if (Boolean.getBoolean("unset")) new mid.Data();
    new java.io.ObjectOutputStream(new java.io.ByteArrayOutputStream()).writeObject("a");""",
    """class mid.Data implements java.io.Serializable {
        private void writeObject(java.io.ObjectOutputStream o) { lib.Text.trim(); } }""",
)
