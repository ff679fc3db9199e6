"""The rules, with the severities that the policy gives them."""

from cpscan.gate.catalogue import catalogue, described
from cpscan.gate.policy import Policy
from cpscan.model.verdict import DEFAULTS, RuleInfo, Settings


def rules(name: str | None = None, settings: Settings = DEFAULTS) -> list[RuleInfo]:
    """Every rule, or the one that is named."""
    levels = Policy(settings).levels
    return [described(rule, levels) for rule in (catalogue() if name is None else [name])]
