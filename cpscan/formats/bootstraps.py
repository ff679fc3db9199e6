"""The BootstrapMethods attribute (JVMS 4.7.23)."""

from functools import lru_cache

from cpscan.formats.classfile import ClassFile, u2s


@lru_cache(maxsize=4)
def bootstrap_methods(file: ClassFile) -> list[tuple[int, ...]]:
    """The constant-pool indexes of each bootstrap method and of its arguments."""
    words, rows, at = u2s(file.attributes.get("BootstrapMethods", b"")), [], 1
    while at + 1 < len(words):
        rows.append((words[at], *words[at + 2 : (at := at + 2 + words[at + 1])]))
    return rows
