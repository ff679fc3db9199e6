"""A library changed after its user was compiled."""

from functools import partial

from tests.jvm.programs import LINKS, program

breaks = partial(program, culprit="lib.Base")
harmless = partial(program, findings=LINKS)
BASE = "class lib.Base { public int size; public static int count; public void go() {} public static void run() {} }"
FACE = "interface lib.Base { void go(); }"
CHILD = "class mid.Child extends lib.Base { }"
IMPL = "class mid.Impl implements lib.Base { public void go() {} }"
FAULT = "class lib.Base extends RuntimeException { }"


def base(old, new):
    return [BASE.replace(old, new)]


# Members

breaks("hierarchies.field_changed_type", "int n = new lib.Base().size;", BASE, to=base("int size", "long size"))
breaks("hierarchies.static_field_became_an_instance_field", "lib.Base.count++;", BASE, to=base("static int", "int"))
breaks("hierarchies.instance_method_became_static", "new lib.Base().go();", BASE, to=base("void go", "static void go"))
breaks("hierarchies.field_became_final", "new lib.Base().size = 1;", BASE, to=base("int size", "final int size = 0"))
breaks(
    "hierarchies.static_field_became_final", "lib.Base.count = 1;", BASE, to=base("int count", "final int count = 0")
)
harmless(
    "hierarchies.final_field_is_only_read", "int n = lib.Base.count;", BASE, to=base("int count", "final int count = 0")
)
breaks(
    "hierarchies.inherited_method_is_gone",
    "new lib.Sub().go();",
    BASE,
    "class lib.Sub extends Base { }",
    to=base("go", "went"),
    culprit="lib.Sub",
)
breaks(
    "hierarchies.super_constructor_is_gone",
    "new mid.Child();",
    BASE,
    CHILD,
    to=["class lib.Base { public Base(int n) {} }"],
)
breaks(
    "hierarchies.referenced_constructor_is_gone",
    "Runnable r = lib.Base::new;",
    BASE,
    to=["class lib.Base { public Base(int n) {} }"],
)
breaks(
    "hierarchies.constructors_are_not_inherited",
    "new lib.Base(1);",
    "class lib.Base { public Base(int n) {} }",
    to=["class lib.Root { public Root(int n) {} }", "class lib.Base extends Root { public Base() { super(1); } }"],
)
breaks(
    "hierarchies.interface_method_is_gone",
    "lib.Base b = new mid.Impl(); b.go();",
    FACE,
    IMPL,
    to=["interface lib.Base { }"],
)
breaks(
    "hierarchies.static_interface_methods_are_not_inherited",
    "lib.Base.run();",
    BASE,
    to=["interface lib.Tools { static void run() {} }", "class lib.Base implements Tools { }"],
)
breaks(
    "hierarchies.method_with_arrays_and_nested_types_is_gone",
    "lib.Base.run(null, null, 1);",
    "class lib.Base { public static String[] run(int[][] a, java.util.Map.Entry<?, ?> b, long c) { return null; } }",
    to=["class lib.Base { }"],
)
breaks(
    "hierarchies.record_lost_a_component",
    "lib.Base.of().y();",
    "record lib.Base(int y) { public static Base of() { return new Base(1); } }",
    to=["record lib.Base() { public static Base of() { return new Base(); } }"],
    since=17,
)

# Access

for access in ("", "protected "):
    name = access.strip() or "package_private"
    breaks(
        f"hierarchies.method_became_{name}", "new lib.Base().go();", BASE, to=base("public void go", f"{access}void go")
    )
    breaks(
        f"hierarchies.field_became_{name}",
        "lib.Base.count++;",
        BASE,
        to=base("public static int", f"{access}static int"),
    )
    breaks(
        f"hierarchies.constructor_became_{name}",
        "new lib.Base();",
        BASE,
        to=[f"class lib.Base {{ {access}Base() {{}} }}"],
    )
HIDDEN = ["package lib; class Base { public Base() {} public static void run() {} }"]
breaks("hierarchies.class_became_package_private", "lib.Base.run();", BASE, to=HIDDEN)
breaks("hierarchies.literal_of_a_package_private_class", "Object type = lib.Base[].class;", BASE, to=HIDDEN)
breaks("hierarchies.superclass_became_package_private", "new mid.Child();", BASE, CHILD, to=HIDDEN)
breaks(
    "hierarchies.interface_became_package_private",
    "new mid.Impl();",
    FACE,
    IMPL,
    to=["package lib; interface Base { }"],
)
breaks(
    "hierarchies.super_constructor_became_private",
    "new mid.Child();",
    BASE,
    CHILD,
    to=["class lib.Base { private Base() {} }"],
)
harmless(
    "hierarchies.public_method_of_a_hidden_superclass",
    "lib.Sub.run();",
    BASE,
    "class lib.Sub extends Base { }",
    to=HIDDEN,
)
harmless(
    "hierarchies.method_became_protected_and_the_subclass_calls_its_own",
    "new mid.Child().work();",
    BASE,
    "class mid.Child extends lib.Base { public void work() { go(); super.go(); lib.Base.run(); } }",
    to=["class lib.Base { protected void go() {} protected static void run() {} }"],
)
breaks(
    "hierarchies.method_became_protected_and_the_subclass_calls_anothers",
    "new mid.Child().work(new lib.Base());",
    BASE,
    "class mid.Child extends lib.Base { public void work(lib.Base other) { other.go(); } }",
    to=base("public void go", "protected void go"),
)
breaks(
    "hierarchies.implementation_is_not_public",
    "lib.Base b = new mid.Impl(); b.go();",
    FACE,
    "class lib.Root { public void go() {} }",
    "class mid.Impl extends lib.Root implements lib.Base { }",
    to=["class lib.Root { void go() {} }"],
    culprit="mid.Impl",
)

# Supertypes

OVERRIDER = "class mid.Child extends lib.Base { public void go() {} }"
breaks(
    "hierarchies.overridden_method_became_final",
    "new mid.Child();",
    BASE,
    OVERRIDER,
    to=base("void go", "final void go"),
)
breaks(
    "hierarchies.method_two_levels_up_became_final",
    "new mid.Child();",
    BASE,
    "class lib.Sub extends Base { }",
    OVERRIDER.replace("Base", "Sub"),
    to=base("void go", "final void go"),
)
harmless(
    "hierarchies.private_final_method_is_not_overridden",
    "new mid.Child().go();",
    BASE,
    OVERRIDER,
    to=base("public void go", "private final void go"),
)
harmless(
    "hierarchies.package_final_method_is_not_overridden",
    "new mid.Child().go();",
    BASE,
    OVERRIDER,
    to=base("public void go", "final void go"),
)
breaks("hierarchies.superclass_became_an_interface", "new mid.Child();", BASE, CHILD, to=[FACE])
breaks("hierarchies.instantiated_class_became_an_interface", "new lib.Base();", BASE, to=[FACE])
breaks(
    "hierarchies.class_with_a_static_method_became_an_interface",
    "lib.Base.run();",
    BASE,
    to=["interface lib.Base { static void run() {} }"],
    since=11,
)
breaks(
    "hierarchies.interface_became_a_class",
    "lib.Bases.of().go();",
    FACE,
    "class lib.Bases { public static Base of() { return () -> {}; } }",
    to=[BASE, "class lib.Bases { public static Base of() { return new Base(); } }"],
)
breaks(
    "hierarchies.superclass_became_sealed",
    "new mid.Child();",
    BASE,
    CHILD,
    to=["sealed class lib.Base { final class In extends Base { } }"],
    since=17,
)
breaks("hierarchies.interface_is_missing", "new mid.Impl();", FACE, IMPL, drop=["lib.Base"])
breaks("hierarchies.interface_of_a_lambda_is_missing", "lib.Base b = () -> {};", FACE, drop=["lib.Base"])
breaks(
    "hierarchies.grandparent_is_missing",
    "new mid.Leaf();",
    BASE,
    CHILD,
    "class mid.Leaf extends Child { }",
    drop=["lib.Base"],
)
breaks(
    "hierarchies.class_lost_an_interface",
    "lib.Base b = new mid.Impl(); b.go();",
    FACE,
    IMPL,
    to=["class mid.Impl { public void go() {} }"],
    culprit="mid.Impl",
)
harmless(
    "hierarchies.lost_interface_is_never_called", "lib.Base b = new mid.Impl();", FACE, IMPL, to=["class mid.Impl { }"]
)

# Dispatch

BOTH = [
    "interface lib.Base { default void go() {} }",
    "interface lib.Other { }",
    "class mid.Impl implements lib.Base, lib.Other { }",
]
RIVAL = ["interface lib.Other { default void go() {} }"]
program("hierarchies.defaults_conflict", "new mid.Impl().go();", *BOTH, to=RIVAL, culprit="mid.Impl")
program(
    "hierarchies.defaults_conflict_through_the_interface",
    "lib.Base b = new mid.Impl(); b.go();",
    *BOTH,
    to=RIVAL,
    culprit="mid.Impl",
)
program("hierarchies.conflicting_defaults_are_never_called", "new mid.Impl();", *BOTH, to=RIVAL)
harmless(
    "hierarchies.more_specific_default_wins",
    "new mid.Impl().go();",
    *BOTH,
    to=["interface lib.Other extends Base { default void go() {} }"],
)
harmless(
    "hierarchies.default_beats_an_unrelated_abstract",
    "new mid.Impl().go();",
    *BOTH,
    to=["interface lib.Other { void go(); }"],
)
program("hierarchies.default_became_abstract", "new mid.Impl().go();", *BOTH, to=[FACE], culprit="mid.Impl")
ABSTRACT = ["abstract class lib.Base { public abstract void go(); }"]
program(
    "hierarchies.method_became_abstract",
    "lib.Base b = new mid.Child(); b.go();",
    BASE,
    CHILD,
    to=ABSTRACT,
    culprit="mid.Child",
)
breaks(
    "hierarchies.super_call_of_an_abstract_method",
    "new mid.Child().go();",
    BASE,
    "class mid.Child extends lib.Base { public void go() { super.go(); } }",
    to=ABSTRACT,
)
program(
    "hierarchies.library_calls_its_new_abstract_method",
    "new mid.Child().go();",
    BASE,
    CHILD,
    to=["abstract class lib.Base { protected abstract void hook(); public void go() { hook(); } }"],
    culprit="mid.Child",
)
breaks(
    "hierarchies.lambda_lacks_a_new_interface_method",
    "lib.Base.use(() -> {});",
    "interface lib.Base { void go(); static void use(Base b) { b.go(); } }",
    to=["interface lib.Base { void go(); void stop(); static void use(Base b) { b.stop(); } }"],
)

# The verifier

NO_FAULT = ["class lib.Base { }"]
breaks("hierarchies.thrown_class_is_no_throwable", "if (args == null) throw new lib.Base();", FAULT, to=NO_FAULT)
breaks(
    "hierarchies.caught_class_is_no_throwable", "try { System.out.flush(); } catch (lib.Base e) { }", FAULT, to=NO_FAULT
)
for major in (None, 50, 49):
    LOST = partial(breaks, to=NO_FAULT, major=major)
    LOST(
        f"hierarchies.argument_lost_its_superclass_{major}",
        "take(new lib.Base());",
        FAULT,
        members="static void take(Exception e) {}",
    )
    LOST(
        f"hierarchies.field_value_lost_its_superclass_{major}",
        "last = new lib.Base();",
        FAULT,
        members="static Exception last;",
    )
    breaks(
        f"hierarchies.thrown_class_is_missing_{major}",
        "",
        FAULT,
        members="static void unused() { throw new lib.Base(); }",
        drop=["lib.Base"],
        major=major,
    )
    program(
        f"hierarchies.missing_class_is_only_assigned_to_object_{major}",
        "",
        FAULT,
        members="static Object unused() { return new lib.Base(); }",
        drop=["lib.Base"],
        major=major,
    )
breaks("hierarchies.receiver_lost_its_superclass", "Exception e = new lib.Base(); e.getMessage();", FAULT, to=NO_FAULT)
breaks(
    "hierarchies.array_element_lost_its_superclass",
    "take(new lib.Base[0]);",
    FAULT,
    members="static void take(Exception[] e) {}",
    to=NO_FAULT,
)
breaks(
    "hierarchies.branch_merges_a_missing_class",
    "",
    FAULT,
    members="static void unused(boolean b) { Exception e = b ? new lib.Base() : new Exception(); e.getMessage(); }",
    drop=["lib.Base"],
)
breaks(
    "hierarchies.superclass_is_verified_too",
    "new mid.Leaf();",
    FAULT,
    "class mid.Root { void unused() { throw new lib.Base(); } }",
    "class mid.Leaf extends Root { }",
    drop=["lib.Base"],
)
breaks(
    "hierarchies.interface_is_verified_too",
    "new mid.Leaf();",
    FAULT,
    "interface mid.Root { static void unused() { throw new lib.Base(); } }",
    "class mid.Leaf implements Root { }",
    drop=["lib.Base"],
)

# Instructions that need a class

for name, body in {
    "literal": "Object x = lib.Base.class;",
    "array": "Object x = new lib.Base[1];",
    "matrix": "Object x = new lib.Base[1][1];",
    "instanceof": "Object x = args; boolean is = x instanceof lib.Base;",
    "static_field": "int n = lib.Base.count;",
    "lambda_parameter": "java.util.function.Consumer<lib.Base> c = x -> {};",
    "for_name": 'Class.forName("lib.Base");',
}.items():
    breaks(f"hierarchies.missing_class_in_{name}", body, BASE, drop=["lib.Base"])
breaks(
    "hierarchies.missing_class_in_a_pattern",
    "Object x = 1; switch (x) { case lib.Base b -> {} default -> {} }",
    BASE,
    drop=["lib.Base"],
    since=21,
)
breaks(
    "hierarchies.missing_class_in_a_record_component",
    "new mid.Box(null).hashCode();",
    BASE,
    "record mid.Box(lib.Base x) { }",
    drop=["lib.Base"],
    since=17,
)
breaks(
    "hierarchies.missing_class_in_reflected_methods",
    "mid.Bean.class.getDeclaredMethods();",
    BASE,
    "class mid.Bean { void set(lib.Base x) {} }",
    drop=["lib.Base"],
)
breaks(
    "hierarchies.missing_class_in_reflected_fields",
    "mid.Bean.class.getDeclaredFields();",
    BASE,
    "class mid.Bean { lib.Base x; }",
    drop=["lib.Base"],
)
program(
    "hierarchies.missing_class_in_a_private_method_of_main",
    "",
    BASE,
    members="static lib.Base field; private static void unused(lib.Base x) {}",
    drop=["lib.Base"],
)
breaks(
    "hierarchies.missing_class_thrown_by_a_public_method_of_main",
    "",
    FAULT,
    members="public static void unused() throws lib.Base {}",
    drop=["lib.Base"],
)
program(
    "hierarchies.inner_class_is_missing",
    "new lib.Base.In();",
    "class lib.Base { public static class In { } }",
    drop=["lib.Base$In"],
    culprit="lib.Base$In",
)
program(
    "hierarchies.nest_host_is_of_another_version",
    "lib.Base.In.go();",
    "class lib.Base { private static void run() {} public static class In { public static void go() { run(); } } }",
    to=["class lib.Base { private static void run() {} }"],
    culprit="lib.Base",
    since=11,
)


program(
    "hierarchies.call_on_a_jdk_interface_never_meets_the_odd_receiver",
    'new mid.Odd(); if (args.length == 0) ((Comparable<String>) "a").compareTo("b");',
    "class mid.Odd extends lib.Base implements Comparable<Object> { }",
    "class lib.Base { public int compareTo(Object x) { return 0; } }",
    to=["class lib.Base { }"],
)
SHOW = "static String show(long n, Object x) { return text(x); } static String text(Object x) { return x.toString(); }"
for how, use in {
    "object": "Object box = new mid.Box(null); box.hashCode();",
    "a_set": "new java.util.HashSet<Object>().add(mid.Box.empty());",
    "concatenation": 'String text = "a" + new mid.Box(null);',
    "two_helpers": "show(1, new mid.Box(null));",
    "a_list": "new java.util.ArrayList<Object>().add(new mid.Box(null)); show(1, args);",
    "the_value_of_a_map": 'new java.util.HashMap<Object, Object>().put("a", new mid.Box(null));',
}.items():
    program(
        f"hierarchies.record_with_a_missing_component_goes_through_{how}",
        use,
        BASE,
        "record mid.Box(lib.Base x) { public static Box empty() { return new Box(null); } }",
        members=SHOW,
        drop=["lib.Base"],
        culprit=None if how in ("a_list", "the_value_of_a_map") else "lib.Base",
        since=17,
    )
program(
    "hierarchies.record_with_a_missing_component_writes_its_own_text",
    "System.out.println(new mid.Box(null));",
    BASE,
    'record mid.Box(lib.Base x) { public String toString() { return ""; } }',
    drop=["lib.Base"],
    since=17,
)
