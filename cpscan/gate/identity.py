"""Where api/diff.py imports `Artifacts` from."""

from cpscan.model.identity import Artifacts as Artifacts
