"""Delegation is written once, and so is the class reader: `which`, `scan` and `explain` cannot disagree."""

import ast
from pathlib import Path

import pytest

import cpscan
from tests.design.source import modules_with
from tests.inputs.making import jar
from tests.jvm.compiler import compile_java, newest_jdk
from tests.jvm.kit import main
from tests.jvm.programs import TEXT, TEXT_WITHOUT_TRIM, only

LOG = """Exception in thread "main" java.lang.NoSuchMethodError: 'void lib.Text.trim()'
\tat app.Main.main(Main.java:1)
"""


def test_one_module_knows_how_a_class_file_starts():
    magic = (0xCAFEBABE, b"\xca\xfe\xba\xbe")
    assert modules_with(lambda x: isinstance(x, ast.Constant) and x.value in magic) == {"core/classfile.py"}


def test_one_module_decides_by_a_loaders_delegation():
    def tests_delegation(node):
        return isinstance(node, ast.Compare) and ast.unparse(node.left).endswith(".delegation")

    # `inputs` only says which loaders there are.
    assert {x for x in modules_with(tests_delegation) if not x.startswith("inputs/")} == {"loading/engine.py"}


@pytest.mark.parametrize(
    ("delegation", "winner", "stale"),
    [
        ("parent-first", "parent", "parent"),
        ("parent-first", "parent", "child"),
        ("child-first", "child", "child"),
        ("child-first", "child", "parent"),
    ],
)
def test_which_scan_and_explain_name_the_same_copy(delegation, winner, stale):
    files = compile_java((main("lib.Text.trim();"), TEXT))
    jar("app.jar", only(files, "app/"))
    for name in ("parent", "child"):
        jar(f"{name}.jar", compile_java((TEXT_WITHOUT_TRIM,)) if name == stale else only(files, "lib/"))
    Path("loaders.toml").write_text(
        f'[[loader]]\nname = "web"\nparent = "app"\ndelegation = "{delegation}"\n'
        'path = ["app.jar", "child.jar"]\nmain = ["app.Main"]\n'
    )
    request = cpscan.Request(class_path="parent.jar", loaders="loaders.toml", java_home=str(newest_jdk()), cache=False)

    def blamed(findings):
        return [Path(x.entries[0]).stem for x in findings if x.throws == "NoSuchMethodError"]

    expected = [winner] if winner == stale else []
    assert Path(cpscan.which("lib.Text", request, loader="web")[0].entry).stem == winner
    assert blamed(cpscan.scan(request).findings) == expected
    assert blamed(cpscan.explain(LOG, request)[0].findings) == expected
