"""Malformed classes, and hierarchies that no compiler makes."""

import random

import pytest

from tests.formats.specimens import class_file, jdk_classes, mutated
from tests.inputs.making import jar, write
from tests.robustness.scanning import SCAN, assert_refused, assert_reported, conflict, messages

SOUND = class_file("app/A", code=b"\xb1")
MALFORMED = {
    "empty": b"",
    "text": b"public class A {}" * 5,
    "cut": SOUND[:-9],
    "padded": SOUND + b"\0",
    "unknown constant": SOUND[:10] + b"\x63" + SOUND[11:],
    "no constants": SOUND[:8] + b"\0\0" + SOUND[10:],
    "too many constants": SOUND[:8] + b"\xff\xff" + SOUND[10:],
    "wrong name": class_file("app/B"),
    "call to no constant": class_file("app/A", code=b"\xb8\x7f\xff\xb1"),
    "call to a class": class_file("app/A", code=b"\xb8\0\1\xb1"),
    "code longer than its attribute": SOUND.replace(b"\0\0\0\1\xb1", b"\0\0\1\0\xb1"),
}


def scan_own(cli, classes, *options):
    for name, data in classes.items():
        write(f"classes/{name}.class", data)
    return cli(*SCAN, "classes", *conflict(), *options)


def thrown(outcome):
    assert_reported(outcome)
    return {finding["throws"] for finding in outcome.findings() if finding["severity"] == "error"} - {None}


@pytest.mark.parametrize("data", MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_class_of_ones_own_fails_the_scan(cli, data):
    assert_reported(scan_own(cli, {"app/A": data}), "app.A", rule="invalid-class")
    assert cli(*SCAN, "classes").status == 1


@pytest.mark.parametrize("data", MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_class_in_a_jar_is_named(cli, data):
    outcome = cli(*SCAN, jar("bad.jar", {"app/A.class": data}), *conflict())
    assert_reported(outcome, "bad.jar", rule="invalid-class")


@pytest.mark.parametrize("length", [1, 2, 500])
def test_a_cycle_of_superclasses(cli, length):
    outcome = scan_own(cli, {f"app/C{n}": class_file(f"app/C{n}", f"app/C{(n + 1) % length}") for n in range(length)})
    assert thrown(outcome) & {"ClassCircularityError", "StackOverflowError"}
    assert cli("which", "app.C0", "classes", "--release", "17").status == 1


def chain(length, top):
    return {f"app/C{n}": class_file(f"app/C{n}", f"app/C{n - 1}" if n else top) for n in range(length)}


def test_a_deep_hierarchy_is_sound(cli):
    assert thrown(scan_own(cli, chain(150, "java/lang/Object"))) == set()


def test_a_very_deep_hierarchy_overflows_the_stack(cli):
    outcome = scan_own(cli, chain(2000, "java/lang/Object"))
    assert "StackOverflowError" in cli("which", "app.C1999", "classes", "--release", "17").out
    assert thrown(outcome) == {"StackOverflowError"}


@pytest.mark.parametrize("descriptor", ["", "()", "(L", "x"])
def test_a_call_with_a_malformed_descriptor(cli, descriptor):
    # A cast to a missing class makes cpscan verify the class.
    code = bytes([1, 192, 0, 13, 184, 0, 8, 177])
    extra = [b"\x0a\0\1\0\x09", b"\x0c\0\5\0\x0a", descriptor, "gone/Type", "(Lgone/Type;)V", b"\7\0\x0b"]
    assert_reported(scan_own(cli, {"app/A": class_file("app/A", code=code, constants=extra)}))


def test_a_class_newer_than_any_release_is_still_read(cli):
    classes = {"app/A": class_file("app/A", "lib/Twice", major=200)}
    outcome = scan_own(cli, classes | {"lib/Twice": class_file("lib/Twice", major=200)})
    assert "UnsupportedClassVersionError" in thrown(outcome)
    assert not messages(outcome, "invalid-class") + messages(outcome, "broken-entry")


def test_a_cycle_of_loaders(cli):
    write("loaders.toml", "".join(f'[[loader]]\nname="{a}"\nparent="{b}"\npath=["1.jar"]\n' for a, b in ("ab", "ba")))
    assert_refused(cli(*SCAN, *conflict(), "--loaders", "loaders.toml"), "loaders.toml")


def test_a_long_cycle_of_manifests(cli):
    for n in range(1200):
        jar(f"m{n}.jar", Class_Path=f"m{(n + 1) % 1200}.jar")
    assert_reported(cli(*SCAN, "m0.jar", *conflict()))


@pytest.mark.parametrize("seed", range(4))
def test_mutated_classes_leave_a_verdict(cli, seed):
    chance = random.Random(seed)
    classes = {name.replace("java/", "jxva/"): data for name, data in jdk_classes(150).items()}
    classes = {name: data.replace(b"java/util", b"jxva/util") for name, data in classes.items() if "/util/" in name}
    sound = jar("sound.jar", {f"{name}.class": data for name, data in classes.items()})
    assert_reported(scan_own(cli, {name: mutated(data, chance) for name, data in classes.items()}, sound))
