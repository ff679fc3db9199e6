"""Inspect a JVM classpath: which copy loads, what will crash, and how to fix it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cpscan.api.diff import diff as diff
    from cpscan.api.explain import explain as explain
    from cpscan.api.fix import fix as fix
    from cpscan.api.queries import jar_graphs as jar_graphs
    from cpscan.api.queries import tree as tree
    from cpscan.api.queries import which as which
    from cpscan.api.queries import why as why
    from cpscan.api.rules import rules as rules
    from cpscan.api.scan import scan as scan
    from cpscan.model.errors import CpscanError as CpscanError
    from cpscan.model.finding import Finding as Finding
    from cpscan.model.plan import Fix as Fix
    from cpscan.model.plan import Plan as Plan
    from cpscan.model.report import Answer as Answer
    from cpscan.model.report import Classpath as Classpath
    from cpscan.model.report import Explanation as Explanation
    from cpscan.model.report import JarGraph as JarGraph
    from cpscan.model.report import Provenance as Provenance
    from cpscan.model.request import Request as Request
    from cpscan.model.verdict import Diff as Diff
    from cpscan.model.verdict import Report as Report
    from cpscan.model.verdict import RuleInfo as RuleInfo
    from cpscan.model.verdict import Settings as Settings
    from cpscan.output import render as render
else:
    # Loaded on first use: every worker process imports this package, and needs none of it.
    _MODULES = {
        "api.diff": "diff",
        "api.explain": "explain",
        "api.fix": "fix",
        "api.queries": "jar_graphs tree which why",
        "api.rules": "rules",
        "api.scan": "scan",
        "model.errors": "CpscanError",
        "model.finding": "Finding",
        "model.plan": "Fix Plan",
        "model.report": "Answer Classpath Explanation JarGraph Provenance",
        "model.request": "Request",
        "model.verdict": "Diff Report RuleInfo Settings",
        "output": "render",
    }
    _HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
    __all__ = list(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'cpscan' has no attribute '{name}'")
        return getattr(import_module(f"cpscan.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
