"""Seeded programs in which many ways, behind many guards, lead to many broken calls."""

import random
from pathlib import Path

from cpscan.api.session import Session
from cpscan.model.request import Request
from tests.inputs.making import jar
from tests.jvm.compiler import compile_java, newest_jdk
from tests.jvm.kit import main
from tests.jvm.programs import only

CLASSES, METHODS = 8, 5
_GUARDS = [
    "%s",
    "%s",
    "%s",
    "try { %s } catch (NoSuchMethodError e) { }",
    "try { %s } catch (NoClassDefFoundError e) { }",
    "try { %s } catch (LinkageError e) { }",
    "try { %s } catch (Throwable e) { }",
    "try { %s } catch (LinkageError e) { throw e; }",
    "if (Env.ABSENT) { %s }",
    "if (Env.PRESENT) { %s }",
    "if (System.nanoTime() > 7) { %s }",
    "((Runnable) () -> { %s }).run();",
]
_ENV = """package mid; public class Env {
    static final boolean ABSENT = has("opt.Zip0"), PRESENT = has("mid.Env");
    static boolean has(String name) {
        try { Class.forName(name); return true; } catch (ClassNotFoundException e) { return false; } } }"""
_COUNT = CLASSES * METHODS


def _call(method):
    return f"mid.Room{method // METHODS}.go{method}();"


def _statements(method, chance):
    """Each method has a broken call of its own, and calls a few others, most of them later ones."""
    broken = f"lib.Text.gone{method}();" if method % 3 else f"opt.Zip{method}.use();"
    calls = [_call((method + chance.randint(-2, 12)) % _COUNT) for _ in range(chance.randint(1, 3))]
    return [chance.choice(_GUARDS) % statement for statement in [broken, *calls]]


def maze(seed, folder=".", *, backwards=False, padding=0):
    """The paths of app.jar, mid.jar and lib.jar, which lacks methods. Beside them, whole.jar has those."""
    chance = random.Random(seed)
    bodies = [_statements(method, chance) for method in range(_COUNT)]
    methods = [
        f"public static void go{n}() {{ {' '.join(x[::-1] if backwards else x)} }}" for n, x in enumerate(bodies)
    ]
    filler = "".join(f"static void pad{n}() {{ {'Thread.yield();' * 200} }}" for n in range(padding))
    rooms = [
        f"package mid; public class Room{n} {{ {filler} {' '.join(methods[n * METHODS : (n + 1) * METHODS])} }}"
        for n in range(CLASSES)
    ]
    gone = "".join(f"public static void gone{n}() {{}}" for n in range(_COUNT))
    zips = [f"package opt; public class Zip{n} {{ public static void use() {{}} }}" for n in range(0, _COUNT, 3)]
    start = main(" ".join(map(_call, (2, 1, 0) if backwards else (0, 1, 2))))
    files = compile_java((start, _ENV, *rooms, *zips, f"package lib; public class Text {{ {gone} }}"))
    jar(Path(folder, "whole.jar"), only(files, "lib/"))
    files |= compile_java(("package lib; public class Text { }",))
    return [str(Path(jar(Path(folder, f"{x}.jar"), only(files, f"{x}/"))).resolve()) for x in ("app", "mid", "lib")]


def request_for(jars, *, cache=False):
    return Request(class_path=":".join(jars), main=("app.Main",), java_home=str(newest_jdk()), cache=cache)


def analysis_of(jars, *, cache=False):
    session = Session(request_for(jars, cache=cache))
    return session.analysis(session.engines[0])


def verdict(analysis):
    """How each broken call is judged."""
    failures = [judged.failure for judged in analysis.prediction.failures]
    return {(x.member or x.culprit, x.throws, x.status, x.confidence, x.reason) for x in failures}
