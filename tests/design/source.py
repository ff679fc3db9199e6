"""cpscan's own source, parsed."""

import ast
from functools import cache
from pathlib import Path

import cpscan

PACKAGE = Path(cpscan.__file__).parent


@cache
def nodes():
    """Every node of every module, with the module's path in the package."""
    trees = {file.relative_to(PACKAGE).as_posix(): ast.parse(file.read_bytes()) for file in PACKAGE.rglob("*.py")}
    return [(module, node) for module, tree in trees.items() for node in ast.walk(tree)]


def modules_with(is_wanted):
    return {module for module, node in nodes() if is_wanted(node)}
