"""Where the data that comes with cpscan lies."""

from pathlib import Path

# The wheel has it inside the package; a checkout has it at its top.
_IN_THE_WHEEL = Path(__file__).parents[1] / "gate" / "packs"
PACKS = _IN_THE_WHEEL if _IN_THE_WHEEL.is_dir() else Path(__file__).parents[2] / "rules"
