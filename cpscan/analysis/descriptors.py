"""The classes that an entry's configuration files and plug-in descriptors name."""

import re

from cpscan.loading.entries import Entry

_DESCRIPTOR = re.compile(
    r"[^/]*\.(xml|properties|conf|ya?ml|json)"
    r"|META-INF/services/.*/.*"
    r"|META-INF/(?!(maven|services|versions|native-image|proguard)/|licen|notice|dependencies|index\.list)"
    r"(?!.*\.(mf|sf|rsa|dsa|ec|md|txt|html|kotlin_module|so|dll|jnilib|dylib)$).*",
    re.IGNORECASE,
)
_CLASS_NAME = re.compile(rb"(?:[a-z_][\w$]*\.)+[A-Z][\w$]*")
_WORDS = bytes(x if re.match(rb"[\w$.]", bytes([x])) else ord(" ") for x in range(256))
_LARGEST_DESCRIPTOR = 1 << 20


def names_in_descriptors(entry: Entry) -> list[tuple[str, str]]:
    """What looks like the binary name of a class, with the resource that has it."""
    return [
        (word.decode(), resource)
        for resource in sorted(filter(_DESCRIPTOR.fullmatch, entry.resources))
        for word in dict.fromkeys(entry.read_resource(resource)[:_LARGEST_DESCRIPTOR].translate(_WORDS).split())
        if _CLASS_NAME.fullmatch(word)
    ]
