"""Every method in a class folder is an entry point, but for a helper whose every use is guarded."""

from tests.jvm.kit import Run, main, register
from tests.jvm.programs import OPTIONAL, only

HAS = """static boolean has(String name) {
    try { Class.forName(name); return true; } catch (ClassNotFoundException e) { return false; } }"""
LIBRARY = "package mid; public class Extras { public static void compress() { opt.Zip.use(); } }"
DIRECT = "static void compress() { opt.Zip.use(); }"
THROUGH_A_LIBRARY = "static void compress() { mid.Extras.compress(); }"


def own(name, body, helper, culprit=None):
    """Register a case whose main class lies in a folder. `opt.Zip` is absent."""

    def build(w):
        classes = w.compile(main(body, f"{helper} {HAS}"), LIBRARY, OPTIONAL)
        w.folder("classes", only(classes, "app/"))
        w.jar("mid.jar", only(classes, "mid/"))
        return Run(["-cp", "classes:mid.jar"], culprit=culprit)

    register(f"own_code.{name}", build)


PROBED = 'if (has("opt.Zip")) compress();'
own("helper_behind_a_probe", PROBED, DIRECT)
own("helper_behind_a_probe_calls_a_library", PROBED, THROUGH_A_LIBRARY)
own("helper_under_a_handler_calls_a_library", "try { compress(); } catch (LinkageError e) { }", THROUGH_A_LIBRARY)
own("helper_behind_a_probe_that_succeeds", 'if (has("mid.Extras")) compress();', THROUGH_A_LIBRARY, "opt.Zip")
own("helper_with_one_unguarded_use", f"{PROBED} compress();", THROUGH_A_LIBRARY, "opt.Zip")
