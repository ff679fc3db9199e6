"""What the user gave, into descriptions of loaders, paths, entry points and dependency edges."""

from cpscan.inputs.assembly import describe

__all__ = ["describe"]
