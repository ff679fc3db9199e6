"""A few lines of Java can describe a value that no memory holds. The evaluator must give up on it, and go on."""

import pytest

from tests.inputs.making import jar
from tests.jvm.compiler import compile_java, newest_jdk
from tests.jvm.kit import main
from tests.jvm.programs import TEXT, TEXT_WITHOUT_TRIM
from tests.robustness.scanning import messages, run_after

LIMITS = """import resource
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (6, 6))"""
MANY = ", ".join("x" * 8)
GROWTHS = {
    "text that doubles": ('String x = "ab";', "x = x.concat(x);"),
    "text that squares": ('String x = "aa";', 'x = x.replace("a", x);'),
    "arrays of arrays": ("Object x = null;", f"x = new Object[] {{ {MANY} }};"),
    "calls of calls": ("Object x = null;", f"x = first({', '.join('x' * 40)});"),
    "lambdas of lambdas": ("Object x = null;", "{ Object a = x, b = x; x = (Runnable) () -> holds(a == b); }"),
}


@pytest.mark.parametrize("growth", GROWTHS)
def test_the_failure_behind_it_is_found(growth):
    start, step = GROWTHS[growth]
    parameters = ", ".join(f"Object x{n}" for n in range(40))
    helpers = (
        f"static boolean holds(Object x) {{ return x != null; }} static Object first({parameters}) {{ return 1; }}"
    )
    files = compile_java((main(f"{start} {step * 60} if (holds(x)) lib.Text.trim();", helpers), TEXT))
    jar("app.jar", files | compile_java((TEXT_WITHOUT_TRIM,)))
    options = ["--main", "app.Main", "--java-home", newest_jdk(), "--format", "json"]
    outcome = run_after(LIMITS, "scan", "app.jar", *options)
    assert (outcome.status, outcome.err) == (1, "")
    assert "lib.Text.trim()" in messages(outcome, "missing-member")
