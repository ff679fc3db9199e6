"""Which edits to a source file count as a new use of a name."""

import pytest

from cpscan.api.source_uses import Uses

CALL = "Fast.run(1);"


def is_new(before, after, name="run"):
    then, now = (
        Uses([f"import static a.Fast.run; class A {{ void f() {{ {x} }} }}".encode()]) for x in (before, after)
    )
    return now.has_more_than(then, name)


@pytest.mark.parametrize(
    "guarded",
    [
        f"if (has()) {CALL}",
        f"if (has()) {{ log(); {CALL} }} else {{ slow(); }}",
        f"if (!has()) slow(); else {CALL}",
        f"if (!has()) {{ return; }} {CALL}",
        f"try {{ {CALL} }} catch (NoClassDefFoundError e) {{ }}",
        f'try {{ Class.forName("a.Fast"); }} catch (ClassNotFoundException e) {{ return; }} {CALL}',
        f"boolean done = has() && {CALL}",
        "int n = has() ? Fast.run(1) : 0;",
        f"@ConditionalOnClass(Fast.class) class B {{ {{ {CALL} }} }}",
        "if (has()) Fast.run(1)",  # Kotlin
        "try { Fast.run(1) } catch (e: LinkageError) { }",
    ],
)
def test_a_guard_counts_when_it_goes_and_not_when_it_comes(guarded):
    assert is_new(guarded, CALL)
    assert is_new(guarded, f"{CALL} {guarded}")
    assert not is_new(CALL, guarded)
    assert not is_new(guarded, f'int retries = 3; /* }} {CALL} */ log("}}"); {guarded}'.replace(" ", "\n  "))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (f"if (has()) {CALL}", f"if (!has()) {CALL}", True),
        (f"if (has()) {CALL} else slow();", f"if (has()) slow(); else {CALL}", True),
        (f"try {{ {CALL} }} catch (Error e) {{ }}", f"try {{ {CALL} }} catch (Error e) {{ throw e; }}", True),
        (f"try {{ {CALL} }} catch (Error e) {{ }}", f"try {{ {CALL} }} catch (Error other) {{ log(); }}", False),
        (f"if (verbose) log(); {CALL}", CALL, False),
        (CALL, f"{CALL} {CALL}", False),
    ],
)
def test_other_edits(before, after, expected):
    assert is_new(before, after) == expected


def test_an_overload_is_told_by_the_number_of_its_arguments():
    assert is_new(CALL, "Fast.run(1, max(2, 3));", "run/2")
    assert not is_new(CALL, "Fast.run(max(2, 3));", "run/2")
