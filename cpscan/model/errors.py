"""The errors that leave cpscan without a verdict."""

from cpscan.model.secrets import redact


class CpscanError(Exception):
    """No verdict can be given. The message names the cause and, where there is one, the remedy."""

    def __str__(self) -> str:
        return redact(super().__str__())  # it may quote a launch line or a log


class InputError(CpscanError):
    """Something that the user gave is absent, malformed or incomplete."""


class GapError(CpscanError):
    """The application itself went unread."""


class LimitError(CpscanError):
    """An input is past one of the stated limits."""


class FormatError(CpscanError):
    """Bytes are not the archive, manifest, class file or image that they should be."""
