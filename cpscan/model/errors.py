"""The errors that leave cpscan without a verdict."""


class CpscanError(Exception):
    """No verdict can be given. The message names the cause and, where there is one, the remedy."""


class InputError(CpscanError):
    """Something that the user gave is absent, malformed or incomplete."""


class LimitError(CpscanError):
    """An input is past one of the stated limits."""


class FormatError(CpscanError):
    """Bytes are not the archive, manifest, class file or image that they should be."""
