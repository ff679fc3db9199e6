"""Programs that run clean although something in them looks broken. The scan must predict no failure as an error."""

from tests.jvm.kit import Run, Stub, case, main
from tests.jvm.programs import (
    LINKS,
    OPTIONAL,
    TEXT,
    TEXT_WITHOUT_TRIM,
    only,
    ship,
)

# The broken reference is never reached


@case()
def broken_class_is_never_loaded(w):
    args = ship(
        w,
        main("new mid.Core();"),
        "package mid; public class Core { }",
        "package mid; public class Adapter extends opt.Zip { static { lib.Text.trim(); } }",
        TEXT,
        OPTIONAL,
        changed=[TEXT_WITHOUT_TRIM],
        dropped=["opt.Zip"],
    )
    return Run(args)


@case()
def broken_method_of_a_used_class_is_never_called(w):
    args = ship(
        w,
        main("new mid.Core().used();"),
        """package mid; public class Core {
            public void used() {}
            public void unused() { lib.Text.trim(); opt.Zip.use(); } }""",
        TEXT,
        OPTIONAL,
        changed=[TEXT_WITHOUT_TRIM],
        dropped=["opt.Zip"],
    )
    return Run(args)


@case()
def broken_override_is_in_a_class_never_instantiated(w):
    args = ship(
        w,
        main("mid.Trim.register(); new mid.Step().apply();"),
        "package mid; public class Step { public void apply() {} }",
        """package mid; public class Trim extends Step {
            public static void register() {}
            public void apply() { lib.Text.trim(); } }""",
        TEXT,
        changed=[TEXT_WITHOUT_TRIM],
    )
    return Run(args)


@case()
def class_literal_neither_verifies_nor_initialises(w):
    args = ship(
        w,
        main("Object type = mid.Store.class;"),
        "package mid; public class Store { static { try { lib.Text.trim(); } catch (opt.Timeout e) { } } }",
        "package opt; public class Timeout extends RuntimeException { }",
        TEXT,
        changed=[TEXT_WITHOUT_TRIM],
        dropped=["opt.Timeout"],
    )
    return Run(args)


@case()
def unimplemented_interface_method_is_never_called(w):
    args = ship(
        w,
        main("api.Sink sink = new impl.FileSink(); sink.write();"),
        "package api; public interface Sink { void write(); }",
        "package impl; public class FileSink implements api.Sink { public void write() {} }",
        changed=["package api; public interface Sink { void write(); void flush(); }"],
    )
    return Run(args)


@case()
def winning_copy_lacks_a_method_that_nobody_calls(w):
    built = w.compile(main("new lib.Text();"), TEXT)
    w.jar("app.jar", only(built, "app/"))
    w.jar("old.jar", w.compile(TEXT_WITHOUT_TRIM))
    w.jar("new.jar", only(built, "lib/"))
    return Run(["-cp", "app.jar:old.jar:new.jar"], findings={"missing-member": None})


@case()
def too_new_class_is_never_loaded(w):
    built = w.compile(main("lib.Text.trim();"), TEXT)
    w.jar("app.jar", only(built, "app/"))
    w.jar("lib.jar", only(built, "lib/"), Stub("lib.Modern", major=w.jdk.release + 45))
    return Run(["-cp", "app.jar:lib.jar"])


# The broken reference is guarded


@case()
def guarded_by_catching_no_class_def_found_error(w):
    body = "try { opt.Zip.use(); } catch (NoClassDefFoundError e) { }"
    return Run(ship(w, main(body), OPTIONAL, dropped=["opt.Zip"]))


@case()
def guarded_by_catching_linkage_error(w):
    body = "try { lib.Text.trim(); } catch (LinkageError e) { }"
    return Run(ship(w, main(body), TEXT, changed=[TEXT_WITHOUT_TRIM]))


@case()
def guarded_by_catching_throwable_in_the_caller(w):
    args = ship(
        w,
        main("try { mid.Extras.enable(); } catch (Throwable e) { }"),
        "package mid; public class Extras { public static void enable() { opt.Zip.use(); } }",
        OPTIONAL,
        dropped=["opt.Zip"],
    )
    return Run(args)


@case()
def guarded_by_a_flag_that_a_for_name_probe_sets(w):
    args = ship(
        w,
        main("mid.Extras.enable();"),
        """package mid; public class Extras {
            private static final boolean PRESENT;
            static {
                boolean found;
                try { Class.forName("opt.Zip"); found = true; } catch (ClassNotFoundException e) { found = false; }
                PRESENT = found;
            }
            public static void enable() { if (PRESENT) opt.Zip.use(); } }""",
        OPTIONAL,
        dropped=["opt.Zip"],
    )
    return Run(args)


@case()
def guarded_by_a_probe_method_that_takes_the_name(w):
    probe = """static boolean has(String name) {
        try { Class.forName(name); return true; } catch (ClassNotFoundException e) { return false; } }"""
    return Run(ship(w, main('if (has("opt.Zip")) opt.Zip.use();', probe), OPTIONAL, dropped=["opt.Zip"]))


@case()
def enum_switch_tolerates_a_removed_constant(w):
    """javac wraps each entry of its switch map in a handler for NoSuchFieldError."""
    args = ship(
        w,
        main("switch (lib.Mode.LENIENT) { case LENIENT: case STRICT: System.out.flush(); }"),
        "package lib; public enum Mode { LENIENT, STRICT }",
        changed=["package lib; public enum Mode { LENIENT }"],
    )
    return Run(args)


# The missing class is named where the JVM does not resolve it


@case()
def missing_annotation_is_ignored(w):
    args = ship(
        w,
        main("mid.Bean.class.getAnnotations(); new mid.Bean().set(1);"),
        "package mid; @opt.Managed public class Bean { @opt.Managed public void set(@opt.Managed int value) {} }",
        "package opt; import java.lang.annotation.*; @Retention(RetentionPolicy.RUNTIME) public @interface Managed { }",
        dropped=["opt.Managed"],
    )
    return Run(args)


@case()
def missing_class_is_only_in_inner_classes_and_signatures(w):
    args = ship(
        w,
        main("new mid.Core().all();"),
        """package mid; public class Core extends java.util.ArrayList<opt.Zip> {
            public static class Builder { }
            public java.util.List<opt.Zip> all() { return this; } }""",
        OPTIONAL,
        dropped=["opt.Zip", "mid.Core$Builder"],
    )
    return Run(args)


@case()
def missing_class_is_only_in_a_throws_clause(w):
    args = ship(
        w,
        main("mid.Store.open();"),
        "package mid; public class Store { public static void open() throws opt.Failure {} }",
        "package opt; public class Failure extends Exception { }",
        dropped=["opt.Failure"],
    )
    return Run(args)


@case()
def missing_class_only_gave_an_inlined_constant(w):
    """javac still writes the class into the constant pool, where no instruction uses it."""
    args = ship(
        w,
        main("String.valueOf(opt.Limits.MAX);"),
        "package opt; public class Limits { public static final int MAX = 3; }",
        dropped=["opt.Limits"],
    )
    return Run(args)


@case()
def missing_class_is_only_in_descriptors(w):
    args = ship(
        w,
        main("mid.Core core = new mid.Core(); core.set(core.zip);"),
        "package mid; public class Core { public opt.Zip zip; public void set(opt.Zip value) { zip = value; } }",
        OPTIONAL,
        dropped=["opt.Zip"],
    )
    return Run(args)


@case()
def verifier_spares_a_class_assigned_to_an_interface_or_object(w):
    args = ship(
        w,
        main("mid.Jobs.start();"),
        """package mid; public class Jobs {
            public static void start() {}
            public static Runnable task() { return new opt.Worker(); }
            public static Object any() { return new opt.Worker(); } }""",
        "package opt; public class Worker extends Thread { }",
        dropped=["opt.Worker"],
    )
    return Run(args)


# The reference resolves, though not in the class that it names


@case()
def methods_moved_up_to_a_superclass(w):
    args = ship(
        w,
        main("lib.Text.trim(); new lib.Text().pad();"),
        "package lib; public class Text { public static void trim() {} public void pad() {} }",
        changed=[
            "package lib; public class Text extends Chars { }",
            "package lib; public class Chars { public static void trim() {} public void pad() {} }",
        ],
    )
    return Run(args, findings=LINKS)


@case()
def method_moved_to_a_default_method(w):
    args = ship(
        w,
        main("new lib.Text().pad();"),
        "package lib; public class Text { public void pad() {} }",
        changed=[
            "package lib; public class Text implements Padded { }",
            "package lib; public interface Padded { default void pad() {} }",
        ],
    )
    return Run(args, findings=LINKS)


@case()
def field_is_found_in_an_interface_before_the_superclass(w):
    """Were the superclass searched first, its private field would be an IllegalAccessError."""
    args = ship(
        w,
        main("Object empty = lib.Text.EMPTY;"),
        'package lib; public class Text { public static Object EMPTY = ""; }',
        changed=[
            "package lib; public class Text extends Chars implements Defaults { }",
            "package lib; public class Chars { private static Object EMPTY; }",
            'package lib; public interface Defaults { Object EMPTY = ""; }',
        ],
    )
    return Run(args, findings=LINKS)


@case()
def method_handle_calls_match_any_descriptor(w):
    body = """java.lang.invoke.MethodHandle same = java.lang.invoke.MethodHandles.identity(int.class);
        int exact = (int) same.invokeExact(1);
        long widened = (long) same.invoke((short) 1);"""
    return Run(ship(w, main(body)), findings=LINKS)


@case(since=9)
def var_handle_calls_match_any_descriptor(w):
    body = """java.lang.invoke.VarHandle cell = java.lang.invoke.MethodHandles.arrayElementVarHandle(int[].class);
        int[] cells = {0};
        cell.compareAndSet(cells, 0, 0, 1);
        int seen = (int) cell.getVolatile(cells, 0);"""
    return Run(ship(w, main(body), release=9), findings=LINKS)


@case()
def arrays_have_a_public_clone(w):
    return Run(ship(w, main("new int[1].clone(); new lib.Text[1][1].clone();"), TEXT), findings=LINKS)


@case()
def interfaces_have_the_public_methods_of_object(w):
    args = ship(
        w,
        main("lib.Key key = new lib.Key() { }; key.hashCode(); key.toString();"),
        "package lib; public interface Key { int hashCode(); String toString(); }",
        changed=["package lib; public interface Key { }"],
    )
    return Run(args, findings=LINKS)


# The access is allowed


@case(since=11)
def nestmates_share_private_members(w):
    inner = "private static class Cell { private int value; private Cell() {} private void set() { value = 1; } }"
    return Run(ship(w, main("Cell cell = new Cell(); cell.set(); cell.value++;", inner), release=11), findings=LINKS)


@case()
def subclass_in_another_package_uses_protected_members(w):
    args = ship(
        w,
        main("new mid.Child().work();"),
        "package mid; public class Child extends lib.Base { public void work() { step(); count++; reset(); } }",
        """package lib; public class Base {
            protected int count; protected Base() {} protected void step() {} protected static void reset() {} }""",
    )
    return Run(args, findings=LINKS)


def use_jdk_internals(w):
    return ship(
        w,
        main('new sun.security.x509.X500Name("CN=a");'),
        "package sun.security.x509; public class X500Name { public X500Name(String name) {} }",
        dropped=["sun.security.x509.X500Name"],
    )


@case(since=9)
def add_exports_grants_a_jdk_package(w):
    return Run(["--add-exports", "java.base/sun.security.x509=ALL-UNNAMED", *use_jdk_internals(w)], findings=LINKS)


@case(until=15)
def jdk_internals_of_8_stay_accessible_until_15(w):
    return Run(use_jdk_internals(w))


# The copy that loads is the right one


@case(since=11)
def multi_release_variant_avoids_the_removed_api(w):
    built = w.compile(
        main("lib.Hex.print();"),
        """package lib; public class Hex {
            public static void print() { javax.xml.bind.DatatypeConverter.printHexBinary(new byte[1]); } }""",
    )
    variant = w.compile("package lib; public class Hex { public static void print() {} }", release=11)
    versioned = {f"META-INF/versions/11/{member}": data for member, data in variant.items()}
    w.jar("app.jar", only(built, "app/"))
    w.jar("lib.jar", only(built, "lib/"), versioned, manifest={"Multi-Release": "true"})
    return Run(["-cp", "app.jar:lib.jar"], findings=LINKS)
