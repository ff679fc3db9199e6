"""Which loader answers: the order of delegation, and the names that only the JDK may define."""

from tests.jvm.kit import MARK, Loader, Lookup, Stub, Workspace, case

ZIPFS = ["com.sun.nio.zipfs.ZipPath", "jdk.nio.zipfs.ZipPath"]  # in the second loader: on Java 8, on 9+


def app_and_plugin(w: Workspace) -> list[str]:
    w.jar("app.jar", "p.Both", "p.AppOnly", MARK)
    w.jar("plugin.jar", "p.Both", "p.PluginOnly", MARK)
    return ["p.Both", "p.AppOnly", "p.PluginOnly"]


@case()
def parent_first_loader_prefers_the_parents_copy(w):
    names = app_and_plugin(w)
    return Lookup(["-cp", "app.jar"], names, ["where.txt"], [Loader("plugin", ["plugin.jar"])], "plugin")


@case()
def child_first_loader_prefers_its_own_copy(w):
    names = app_and_plugin(w)
    plugin = Loader("plugin", ["plugin.jar"], delegation="child-first")
    return Lookup(["-cp", "app.jar"], names, ["where.txt"], [plugin], "plugin")


@case()
def loader_sees_neither_its_siblings_nor_its_children(w):
    w.jar("app.jar", "p.App", MARK)
    for name in ["left", "right", "below"]:
        w.jar(f"{name}.jar", "p.Shared", f"p.{name.title()}", MARK)
    loaders = [Loader("left", ["left.jar"]), Loader("right", ["right.jar"]), Loader("below", ["below.jar"], "right")]
    names = ["p.App", "p.Shared", "p.Left", "p.Right", "p.Below"]
    return Lookup(["-cp", "app.jar"], names, ["where.txt"], loaders, "right")


@case()
def loader_under_boot_sees_neither_app_nor_the_second_loader(w):
    names = [*app_and_plugin(w), "java.util.List", "java.sql.Date", *ZIPFS]
    return Lookup(["-cp", "app.jar"], names, ["where.txt"], [Loader("plugin", ["plugin.jar"], "boot")], "plugin")


@case()
def loader_under_platform_sees_the_jdk_but_not_the_class_path(w):
    names = [*app_and_plugin(w), "java.util.List", "java.sql.Date", *ZIPFS]
    return Lookup(["-cp", "app.jar"], names, ["where.txt"], [Loader("plugin", ["plugin.jar"], "platform")], "plugin")


@case()
def superclass_is_sought_from_the_defining_loader(w):
    w.jar("app.jar", Stub("p.Up", extends="p.PluginBase"), "p.AppBase")
    w.jar("plugin.jar", "p.PluginBase", Stub("p.Down", extends="p.AppBase"))
    return Lookup(["-cp", "app.jar"], ["p.Up", "p.Down"], [], [Loader("plugin", ["plugin.jar"])], "plugin")


@case()
def packages_under_java_are_prohibited_on_the_class_path(w):
    names = ["java.lang.String", "java.lang.Extra", "java.acme.Tool", "java.Top", "javax.acme.Tool", "javafoo.Tool"]
    w.jar("a.jar", *names)
    return Lookup(["-cp", "a.jar"], [*names, "java.acme.Absent"])


@case()
def child_first_loader_may_replace_jdk_classes_outside_java(w):
    names = ["javax.xml.parsers.SAXParser", "org.w3c.dom.Node", "org.w3c.dom.Extra"]
    names += ["java.util.List", "java.util.Extra"]
    w.jar("plugin.jar", *names)
    plugin = Loader("plugin", ["plugin.jar"], delegation="child-first")
    return Lookup(["-cp", "none"], [*names, "org.w3c.dom.Element"], ["org/w3c/dom/Node.class"], [plugin], "plugin")


@case()
def jdk_classes_are_told_by_content_not_by_prefix(w):
    theirs = ["org.w3c.dom.Node", "org.xml.sax.Parser", "org.ietf.jgss.Oid", "javax.sql.DataSource", "sun.misc.Unsafe"]
    theirs += ["javax.crypto.Cipher", "com.sun.net.httpserver.HttpServer", "javax.script.Bindings"]
    ours = ["javax.servlet.Servlet", "javax.inject.Inject", "sun.acme.Tool", "com.sun.jersey.Client", "jdk.acme.Tool"]
    w.jar("a.jar", *theirs, *ours)
    return Lookup(["-cp", "a.jar"], [*theirs, *ours, "java.sql.Date", "com.sun.tools.javac.Main"])
