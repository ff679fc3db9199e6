"""Programs that really throw. The scan must predict the throwable, as an error that names the culprit."""

from tests.jvm.kit import Loader, Run, Stub, case, main
from tests.jvm.programs import TEXT, TEXT_WITHOUT_TRIM, only, ship, sign

# NoSuchMethodError: the ways a method goes missing


@case()
def old_copy_ahead_of_new_lacks_the_method(w):
    built = w.compile(main("lib.Text.trim();"), TEXT)
    w.jar("app.jar", only(built, "app/"))
    w.jar("old.jar", w.compile(TEXT_WITHOUT_TRIM))
    w.jar("new.jar", only(built, "lib/"))
    return Run(["-cp", "app.jar:old.jar:new.jar"], culprit="lib.Text")


@case()
def return_type_is_part_of_the_method(w):
    args = ship(
        w,
        main("new lib.Queue().size();"),
        "package lib; public class Queue { public int size() { return 0; } }",
        changed=["package lib; public class Queue { public long size() { return 0; } }"],
    )
    return Run(args, culprit="lib.Queue", findings={"missing-member": "error"})


@case()
def constructor_removed(w):
    args = ship(
        w,
        main("new lib.Pool(4);"),
        "package lib; public class Pool { public Pool(int size) {} }",
        changed=["package lib; public class Pool { public Pool(int size, boolean fair) {} }"],
    )
    return Run(args, culprit="lib.Pool")


@case(until=8)
def covariant_flip_does_not_exist_on_8(w):
    """What `-source 8 -target 8` makes on JDK 11: a Java 8 class file that uses the Java 11 library."""
    data = w.compile(main("java.nio.ByteBuffer.allocate(1).flip();"), release=11)["app/Main.class"]
    w.jar("app.jar", {"app/Main.class": data[:6] + (52).to_bytes(2, "big") + data[8:]})
    return Run(["-cp", "app.jar"], culprit="java.nio.ByteBuffer")


@case()
def halves_of_two_versions_do_not_fit(w):
    """Each version works alone. `Printer` is only in the second, and gets the `Buffer` of the first."""
    built = w.compile(
        main("new lib.Printer().print();"),
        "package lib; public class Printer { public void print() { new Buffer().reserve(8); } }",
        "package lib; public class Buffer { void reserve(int size) {} }",
    )
    w.jar("app.jar", only(built, "app/"))
    w.jar("lib-1.jar", w.compile("package lib; public class Buffer { }"))
    w.jar("lib-2.jar", only(built, "lib/"))
    return Run(["-cp", "app.jar:lib-1.jar:lib-2.jar"], culprit="lib.Buffer")


# NoSuchMethodError: the ways the broken call is reached


@case()
def method_reference_links_even_if_never_invoked(w):
    args = ship(w, main("Runnable unused = lib.Text::trim;"), TEXT, changed=[TEXT_WITHOUT_TRIM])
    return Run(args, culprit="lib.Text")


@case()
def reached_inside_a_lambda(w):
    args = ship(w, main("Runnable job = () -> lib.Text.trim(); job.run();"), TEXT, changed=[TEXT_WITHOUT_TRIM])
    return Run(args, culprit="lib.Text")


@case()
def reached_inside_a_static_initialiser(w):
    args = ship(
        w,
        main("int limit = mid.Settings.limit;"),
        "package mid; public class Settings { public static int limit; static { lib.Text.trim(); } }",
        TEXT,
        changed=[TEXT_WITHOUT_TRIM],
    )
    return Run(args, culprit="lib.Text")


@case()
def reached_deep_in_a_library_chain(w):
    args = ship(
        w,
        main("new web.Client().get();"),
        "package web; public class Client { public void get() { send(); } private void send() { new net.Link(); } }",
        "package net; public class Link { public Link() { codec.Headers.parse(); } }",
        "package codec; public class Headers { public static void parse() { lib.Text.trim(); } }",
        TEXT,
        changed=[TEXT_WITHOUT_TRIM],
    )
    return Run(args, culprit="lib.Text")


@case()
def reached_by_virtual_dispatch(w):
    args = ship(
        w,
        main("mid.Step.create().apply();"),
        "package mid; public class Step { public void apply() {} public static Step create() { return new Trim(); } }",
        "package mid; class Trim extends Step { public void apply() { lib.Text.trim(); } }",
        TEXT,
        changed=[TEXT_WITHOUT_TRIM],
    )
    return Run(args, culprit="lib.Text")


@case()
def reached_by_a_runnable_that_only_the_jdk_calls(w):
    args = ship(
        w,
        main("java.util.concurrent.Executors.callable(new mid.Job()).call();"),
        "package mid; public class Job implements Runnable { public void run() { lib.Text.trim(); } }",
        TEXT,
        changed=[TEXT_WITHOUT_TRIM],
    )
    return Run(args, culprit="lib.Text")


@case()
def reached_by_a_to_string_that_only_the_jdk_calls(w):
    args = ship(
        w,
        main("String.valueOf(new mid.Name());"),
        'package mid; public class Name { public String toString() { lib.Text.trim(); return ""; } }',
        TEXT,
        changed=[TEXT_WITHOUT_TRIM],
    )
    return Run(args, culprit="lib.Text")


@case()
def reached_through_a_service_provider(w):
    args = ship(
        w,
        main("for (api.Codec codec : java.util.ServiceLoader.load(api.Codec.class)) codec.encode();"),
        "package api; public interface Codec { void encode(); }",
        "package impl; public class Plain implements api.Codec { public void encode() { lib.Text.trim(); } }",
        TEXT,
        changed=[TEXT_WITHOUT_TRIM],
        extra={"impl": {"META-INF/services/api.Codec": "impl.Plain\n"}},
    )
    return Run(args, culprit="lib.Text")


@case()
def reached_through_for_name_of_a_constant(w):
    args = ship(
        w,
        main('Class.forName("db.Driver");'),
        "package db; public class Driver { static { lib.Text.trim(); } }",
        TEXT,
        changed=[TEXT_WITHOUT_TRIM],
    )
    return Run(args, culprit="lib.Text")


@case()
def handlers_that_miss_or_rethrow_do_not_guard(w):
    body = "try { lib.Text.trim(); } catch (Exception e) { } finally { System.out.flush(); }"
    return Run(ship(w, main(body), TEXT, changed=[TEXT_WITHOUT_TRIM]), culprit="lib.Text")


# NoSuchFieldError


@case()
def field_removed(w):
    args = ship(
        w,
        main("Object mode = lib.Mode.STRICT;"),
        "package lib; public enum Mode { LENIENT, STRICT }",
        changed=["package lib; public enum Mode { LENIENT }"],
    )
    return Run(args, culprit="lib.Mode", findings={"missing-member": "error"})


# NoClassDefFoundError


@case()
def class_missing(w):
    args = ship(w, main("lib.Text.trim();"), TEXT, dropped=["lib.Text"])
    return Run(args, culprit="lib.Text", findings={"missing-class": "error"})


@case()
def superclass_missing(w):
    args = ship(
        w,
        main("Object type = mid.Child.class;"),
        "package mid; public class Child extends lib.Base { }",
        "package lib; public class Base { }",
        dropped=["lib.Base"],
    )
    return Run(args, culprit="lib.Base")


@case()
def verifier_loads_the_catch_type_of_an_uncalled_method(w):
    args = ship(
        w,
        main("mid.Store.open();"),
        """package mid; public class Store {
            public static void open() {}
            public static void retry() { try { open(); } catch (lib.Timeout e) { } } }""",
        "package lib; public class Timeout extends RuntimeException { }",
        dropped=["lib.Timeout"],
    )
    return Run(args, culprit="lib.Timeout")


@case()
def verifier_loads_the_source_of_an_assignment_to_a_class(w):
    args = ship(
        w,
        main("mid.Jobs.start();"),
        """package mid; public class Jobs {
            public static void start() {}
            public static Thread worker() { return new lib.Worker(); } }""",
        "package lib; public class Worker extends Thread { }",
        dropped=["lib.Worker"],
    )
    return Run(args, culprit="lib.Worker")


@case()
def verifier_loads_the_target_of_an_assignment(w):
    args = ship(
        w,
        main("mid.Events.start();"),
        """package mid; public class Events {
            public static void start() {}
            public static lib.Listener widen(lib.Watcher watcher) { return watcher; } }""",
        "package lib; public interface Listener { }",
        "package lib; public interface Watcher extends Listener { }",
        changed=["package lib; public interface Watcher { }"],
        dropped=["lib.Listener"],
    )
    return Run(args, culprit="lib.Listener")


@case()
def launcher_loads_the_types_in_public_methods_of_main(w):
    """It finds `main` by reflection, and reflection resolves the descriptors."""
    args = ship(w, main("", "public static void unused(lib.Text text) {}"), TEXT, dropped=["lib.Text"])
    return Run(args, culprit="lib.Text")


@case(since=11)
def jaxb_left_the_jdk_in_11(w):
    w.jar("app.jar", w.compile(main("javax.xml.bind.DatatypeConverter.printHexBinary(new byte[1]);")))
    return Run(["-cp", "app.jar"], culprit="javax.xml.bind.DatatypeConverter")


@case(since=9)
def class_is_invisible_in_a_package_that_a_jdk_module_owns(w):
    args = ship(w, main("new org.w3c.dom.Walker();"), "package org.w3c.dom; public class Walker { }")
    return Run(args, culprit="org.w3c.dom.Walker")


# IncompatibleClassChangeError and VerifyError


@case()
def class_became_an_interface(w):
    args = ship(
        w,
        main("lib.Clocks.system().tick();"),
        "package lib; public class Clock { public void tick() {} }",
        "package lib; public class Clocks { public static Clock system() { return new Clock(); } }",
        changed=[
            "package lib; public interface Clock { void tick(); }",
            "package lib; public class Clocks { public static Clock system() { return () -> {}; } }",
        ],
    )
    return Run(args, culprit="lib.Clock", findings={"incompatible-change": "error"})


@case()
def implemented_interface_became_a_class(w):
    args = ship(
        w,
        main("new mid.Counter();"),
        "package mid; public class Counter implements lib.Visitor { }",
        "package lib; public interface Visitor { }",
        changed=["package lib; public abstract class Visitor { }"],
    )
    return Run(args, culprit="lib.Visitor")


@case()
def static_method_became_an_instance_method(w):
    changed = "package lib; public class Text { public void trim() {} }"
    return Run(ship(w, main("lib.Text.trim();"), TEXT, changed=[changed]), culprit="lib.Text")


@case()
def instance_field_became_static(w):
    args = ship(
        w,
        main("int size = new lib.Cache().size;"),
        "package lib; public class Cache { public int size; }",
        changed=["package lib; public class Cache { public static int size; }"],
    )
    return Run(args, culprit="lib.Cache")


@case()
def superclass_became_final(w):
    """VerifyError on 8 and 11; IncompatibleClassChangeError on 17 and 25."""
    args = ship(
        w,
        main("new mid.Child();"),
        "package mid; public class Child extends lib.Base { }",
        "package lib; public class Base { }",
        changed=["package lib; public final class Base { }"],
    )
    return Run(args, culprit="lib.Base")


@case(since=17)
def interface_became_sealed(w):
    args = ship(
        w,
        main("new mid.Star();"),
        "package mid; public class Star implements lib.Shape { }",
        "package lib; public interface Shape { }",
        changed=["package lib; public sealed interface Shape { final class Dot implements Shape { } }"],
        release=17,
    )
    return Run(args, culprit="lib.Shape")


@case()
def class_lost_the_superclass_that_its_user_relies_on(w):
    args = ship(
        w,
        main("mid.Jobs.create();"),
        "package mid; public class Jobs { public static Thread create() { return new lib.Worker(); } }",
        "package lib; public class Worker extends Thread { }",
        changed=["package lib; public class Worker { }"],
    )
    return Run(args, culprit="lib.Worker")


# AbstractMethodError and InstantiationError


@case()
def old_implementation_lacks_a_new_interface_method(w):
    built = w.compile(
        main("api.Sink sink = new impl.FileSink(); sink.flush();"),
        "package api; public interface Sink { void flush(); }",
        "package impl; public class FileSink implements api.Sink { public void flush() {} }",
    )
    old = w.compile(
        "package api; public interface Sink { }", "package impl; public class FileSink implements api.Sink { }"
    )
    w.jar("app.jar", only(built, "app/"))
    w.jar("api-2.jar", only(built, "api/"))
    w.jar("impl-1.jar", only(old, "impl/"))
    return Run(["-cp", "app.jar:api-2.jar:impl-1.jar"], culprit="impl.FileSink")


@case()
def instantiated_class_became_abstract(w):
    args = ship(
        w,
        main("new lib.Base();"),
        "package lib; public class Base { }",
        changed=["package lib; public abstract class Base { }"],
    )
    return Run(args, culprit="lib.Base")


# IllegalAccessError


@case()
def method_became_private(w):
    args = ship(
        w, main("lib.Text.trim();"), TEXT, changed=["package lib; public class Text { private static void trim() {} }"]
    )
    return Run(args, culprit="lib.Text", findings={"illegal-access": "error"})


@case()
def package_access_does_not_cross_loaders(w):
    built = w.compile(main("Secrets.read();"), "package app; public class Secrets { static void read() {} }")
    w.jar("host.jar", only(built, "app/Secrets"))
    w.jar("plugin.jar", only(built, "app/Main"))
    return Run(["-cp", "host.jar"], culprit="app.Secrets", loaders=[Loader("plugin", ["plugin.jar"])], start="plugin")


@case(since=16)
def jdk_package_is_not_exported(w):
    args = ship(
        w,
        main('new sun.security.x509.X500Name("CN=a");'),
        "package sun.security.x509; public class X500Name { public X500Name(String name) {} }",
        dropped=["sun.security.x509.X500Name"],
    )
    return Run(args, culprit="sun.security.x509.X500Name", findings={"illegal-access": "error"})


# UnsupportedClassVersionError


@case()
def class_is_one_release_too_new(w):
    w.jar("app.jar", only(w.compile(main("lib.Text.trim();"), TEXT), "app/"))
    data = w.compile(TEXT)["lib/Text.class"]
    w.jar("lib.jar", {"lib/Text.class": data[:6] + (w.jdk.release + 45).to_bytes(2, "big") + data[8:]})
    return Run(["-cp", "app.jar:lib.jar"], culprit="lib.Text", findings={"class-version": "error"})


# NoClassDefFoundError again: the file is there, and is not that class


@case()
def class_file_holds_another_name(w):
    w.jar("app.jar", only(w.compile(main("lib.Text.trim();"), TEXT), "app/"))
    w.jar("lib.jar", {"lib/Text.class": Stub("shaded.Text")})
    return Run(["-cp", "app.jar:lib.jar"], culprit="lib.Text")


# SecurityException: the culprit is the second class of the package to load


def package_in_two_jars(w, manifest=None):
    built = w.compile(
        main("new lib.First(); new lib.Second();"),
        "package lib; public class First { }",
        "package lib; public class Second { }",
    )
    w.jar("app.jar", only(built, "app/"))
    w.jar("first.jar", only(built, "lib/First"), manifest=manifest)
    w.jar("second.jar", only(built, "lib/Second"))
    return Run(["-cp", "app.jar:first.jar:second.jar"], culprit="lib.Second", findings={"split-package": "error"})


@case()
def sealed_package_is_split(w):
    return package_in_two_jars(w, manifest={"Sealed": "true"})


@case()
def signed_package_is_split(w):
    run = package_in_two_jars(w)
    sign(w, "first.jar")
    return run


@case()
def signers_are_compared_before_a_class_that_the_verifier_needs_is_defined(w):
    sources = (
        main("new lib.First(); mid.User.run();"),
        "package lib; public class First { }",
        "package lib; public class Second extends First { }",
        "package mid; public class User { public static void run() { } static lib.First f(lib.Second x) {return x;} }",
    )
    built = w.compile(*sources)
    w.jar("app.jar", only(built, "app/"), only(built, "mid/"))
    w.jar("first.jar", w.compile("package lib; public final class First { }"))
    w.jar("second.jar", only(built, "lib/Second"))
    sign(w, "first.jar")
    return Run(["-cp", "app.jar:first.jar:second.jar"], culprit="lib.Second")


# One name, two loaders


def token_crosses_loaders(w, body, returns):
    built = w.compile(
        main(body),
        f"package host; public class Host {{ public static {returns} token() {{ return new lib.Token(); }} }}",
        "package lib; public class Token { public void use() {} }",
    )
    w.jar("host.jar", only(built, "host/", "lib/"))
    w.jar("plugin.jar", only(built, "app/", "lib/"))
    return Run(
        ["-cp", "host.jar"],
        culprit="lib.Token",
        findings={"duplicate-definition": "error"},
        loaders=[Loader("plugin", ["plugin.jar"], delegation="child-first")],
        start="plugin",
    )


@case()
def descriptor_names_a_class_that_both_loaders_define(w):
    return token_crosses_loaders(w, "host.Host.token().use();", returns="lib.Token")


@case()
def cast_to_the_other_loaders_copy(w):
    """Only the host's `Token` is ever instantiated, so the plugin's cast cannot succeed."""
    return token_crosses_loaders(w, "((lib.Token) host.Host.token()).use();", returns="Object")


# ServiceConfigurationError


@case()
def listed_provider_is_missing(w):
    args = ship(
        w,
        main("for (api.Codec codec : java.util.ServiceLoader.load(api.Codec.class)) codec.encode();"),
        "package api; public interface Codec { void encode(); }",
        extra={"api": {"META-INF/services/api.Codec": "impl.Plain\n"}},
    )
    return Run(args, culprit="impl.Plain", findings={"service-provider": "error"})
