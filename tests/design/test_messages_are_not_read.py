"""Nothing reads a message that cpscan wrote."""

import ast
import hashlib
from pathlib import Path

from msgspec.structs import replace

import cpscan
from cpscan.checks import registry
from tests.design.mazes import maze, request_for
from tests.design.source import nodes

WORDING = ("message", "why", "fix")
# These take the JVM's errors apart, which they call `error` or, in its own class, `self`.
READERS_OF_LOGS = ("diagnosis/", "api/diagnosis.py")


def inspected(node):
    """The values that a node compares, cuts, searches or matches."""
    match node:
        case ast.Compare(left, _, others):
            return [left, *others]
        case ast.Subscript(value) | ast.Match(value):
            return [value]
        case ast.Call(ast.Attribute(_, "search" | "match" | "fullmatch" | "findall" | "finditer"), arguments):
            return arguments
        case ast.Call(ast.Attribute(value, method)) if method != "format":
            return [value]
    return []


def used_as_keys(node):
    """The values that a node tells things apart by, or sorts them by."""
    match node:
        case ast.Call(ast.Name("set" | "frozenset" | "hash" | "Counter"), arguments):
            return arguments
        case ast.keyword("key", ast.Lambda(_, body)):
            return body.elts if isinstance(body, ast.Tuple) else [body]
    return []


def is_wording(value, collectors=()):
    """Whether it is a message, a collection of them, or a call to a function that collects them."""
    match value:
        case ast.Attribute(_, name):
            return name in WORDING
        case ast.GeneratorExp(element) | ast.ListComp(element) | ast.SetComp(element):
            return is_wording(element, collectors)
        case ast.Call(ast.Name("tuple" | "list" | "sorted") | ast.Attribute(_, "fromkeys"), [first, *_]):
            return is_wording(first, collectors)
        case ast.Call(ast.Name(name)):
            return name in collectors
    return False


def returns_wording(node):
    returns = (x for x in node.body if isinstance(x, ast.Return)) if isinstance(node, ast.FunctionDef) else ()
    return any(is_wording(x.value) for x in returns)


def test_no_code_looks_into_wording():
    collectors = {node.name for _, node in nodes() if returns_wording(node)}
    found = set()
    for module, node in nodes():
        keys = [] if module.startswith("output/") else used_as_keys(node)  # a format may fold lines that read alike
        for value in [*inspected(node), *keys]:
            if is_wording(value, collectors):
                is_the_jvms = module.startswith(READERS_OF_LOGS) and ast.unparse(value).startswith(("error.", "self."))
                if not is_the_jvms:
                    found.add(f"{module}: {ast.unparse(node)}")
    assert not found


def test_other_words_give_the_same_verdict_plan_and_baseline(monkeypatch):
    request = request_for([*maze(0), "whole.jar"])

    def outcome(baseline):
        report = cpscan.scan(request)
        cpscan.scan(request, baseline=baseline, update_baseline=True)
        findings = {(x.fingerprint, x.rule, x.severity, x.remedies) for x in report.findings}
        return {x.message for x in report.findings}, findings, Path(baseline).read_text()

    def garbled(finding):
        return replace(finding, **{x: hashlib.sha256(getattr(finding, x).encode()).hexdigest() for x in WORDING})

    messages, *expected = outcome("plain.json")
    assert any(severity == "error" and remedies for _, _, severity, remedies in expected[0])
    findings_of = registry._findings
    monkeypatch.setattr(registry, "_findings", lambda *arguments: map(garbled, findings_of(*arguments)))
    other_messages, *found = outcome("garbled.json")
    assert messages.isdisjoint(other_messages)
    assert found == expected
