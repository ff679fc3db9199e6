"""Java 9 and later: a resolved module owns its packages, and an unresolved one does not exist."""

from tests.jvm.kit import Loader, Lookup, case

VECTOR = ["jdk.incubator.vector.VectorShape", "jdk.incubator.vector.Extra"]


@case()
def jdk_module_owns_its_package_but_not_the_subpackages(w):
    names = ["javax.xml.parsers.SAXParser", "javax.xml.parsers.Extra", "javax.xml.parsers.sub.Extra"]
    names += ["org.w3c.dom.Extra", "sun.nio.ch.Extra", "javax.transaction.xa.Extra", "javax.transaction.Extra"]
    w.jar("a.jar", *names)
    return Lookup(["-cp", "a.jar"], names, ["javax/xml/parsers/SAXParser.class", "javax/xml/parsers/Extra.class"])


@case()
def packages_that_left_the_jdk_come_from_the_class_path(w):
    names = ["javax.xml.bind.JAXB", "javax.annotation.Resource", "javax.activation.DataSource"]
    names += ["javax.annotation.Nonnull", "jdk.nashorn.api.scripting.JSObject", "java.security.acl.Acl"]
    w.jar("a.jar", *names)
    return Lookup(["-cp", "a.jar"], [*names, "org.omg.CORBA.ORB"])


@case(since=9)
def custom_loader_may_add_to_a_package_that_a_module_owns(w):
    w.jar("app.jar", "javax.xml.parsers.Extra", "javax.xml.parsers.AppOnly")
    w.jar("plugin.jar", "javax.xml.parsers.Extra", "javax.xml.parsers.SAXParser")
    names = ["javax.xml.parsers.Extra", "javax.xml.parsers.AppOnly", "javax.xml.parsers.SAXParser"]
    return Lookup(["-cp", "app.jar"], names, [], [Loader("plugin", ["plugin.jar"])], "plugin")


@case(since=17)
def module_outside_the_root_set_owns_nothing(w):
    w.jar("a.jar", *VECTOR)
    return Lookup(["-cp", "a.jar"], [*VECTOR, "jdk.incubator.vector.Vector"])


@case(since=17)
def add_modules_makes_a_module_own_its_packages(w):
    w.jar("a.jar", *VECTOR)
    return Lookup(["--add-modules", "jdk.incubator.vector", "-cp", "a.jar"], VECTOR)


@case(since=9)
def limit_modules_keeps_only_what_the_named_modules_require(w):
    names = ["javax.sql.DataSource", "org.w3c.dom.Node", "javax.naming.Name", "javax.naming.Extra", "java.rmi.Remote"]
    w.jar("a.jar", *names)
    args = ["--limit-modules", "java.sql,java.instrument", "-cp", "a.jar"]
    return Lookup(args, [*names, "java.awt.Point"], ["javax/naming/Name.class"])


@case(since=9)
def patch_module_comes_before_the_modules_own_classes(w):
    w.jar("one.jar", "org.w3c.dom.Node", "org.w3c.dom.Extra")
    w.folder("two", "org.w3c.dom.Extra", "org.w3c.dom.Other")
    w.jar("sql.jar", "java.sql.Date", "java.sql.Extra")
    args = ["--patch-module", "java.xml=one.jar:two", "--patch-module=java.sql=sql.jar", "-cp", "none"]
    names = ["org.w3c.dom.Node", "org.w3c.dom.Extra", "org.w3c.dom.Other", "org.w3c.dom.NodeList"]
    return Lookup(args, [*names, "java.sql.Date", "java.sql.Extra"], ["org/w3c/dom/Node.class"])


@case(since=9)
def module_path_is_invisible_until_a_module_is_resolved(w):
    w.jar("mods/lib-1.0.jar", "p.A", "p.B", {"where.txt": ""})
    w.jar("app.jar", "p.A", {"where.txt": ""})
    return Lookup(["--module-path", "mods", "-cp", "app.jar"], ["p.A", "p.B"], ["where.txt"])


@case(since=9)
def one_automatic_module_brings_in_all_and_each_owns_its_packages(w):
    w.jar("mods/acme-util-1.0.jar", "p.A", {"where.txt": ""}, manifest={"Class-Path": "../dep.jar"})
    w.jar("mods/other.jar", "q.B", manifest={"Automatic-Module-Name": "org.other"})
    w.jar("dep.jar", "r.Dep")
    w.jar("app.jar", "p.A", "p.Extra", "q.B", "p.sub.C", {"where.txt": ""})
    args = ["-p", "mods", "--add-modules", "acme.util", "-cp", "app.jar"]
    return Lookup(args, ["p.A", "p.Extra", "q.B", "p.sub.C", "r.Dep"], ["where.txt", "p/Extra.class"])


@case(since=9)
def first_module_of_a_name_hides_the_whole_of_the_second(w):
    w.jar("new/lib-2.0.jar", "p.A")
    w.jar("old/lib-1.0.jar", "p.A", "p.Removed", "q.Removed")
    args = ["--module-path=new:old", "--add-modules=ALL-MODULE-PATH", "-cp", "none"]
    return Lookup(args, ["p.A", "p.Removed", "q.Removed"])


@case(since=9)
def main_module_is_the_only_root_and_there_is_no_default_class_path(w):
    app = w.compile("module app { exports app; }", "package app; public class Main {}", release=9)
    w.jar("mods/app.jar", app, "app.A", {"app/closed.txt": "", "open.txt": ""})
    w.jar("mods/unused.jar", "p.Unused")
    w.folder(".", "p.Here")
    names = ["app.A", "p.Unused", "p.Here", "java.util.List", "java.sql.Date", "java.net.http.HttpClient"]
    names += ["java.util.logging.Level"]  # not required, but it provides a service that java.base uses
    return Lookup(["-p", "mods", "-m", "app/app.Main"], names, ["app/closed.txt", "app/A.class", "open.txt"])


@case(since=9)
def platform_loader_reaches_down_to_the_app_loaders_modules(w):
    w.jar("mods/lib.jar", "p.InModule", {"where.txt": ""})
    w.jar("app.jar", "q.OnClassPath")
    args = ["-p", "mods", "--add-modules", "lib", "-cp", "app.jar"]
    return Lookup(args, ["p.InModule", "q.OnClassPath", "com.sun.tools.javac.Main"], ["where.txt"], start="platform")
