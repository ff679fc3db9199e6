"""What the names and versions of published artifacts say about them."""

import re
from collections.abc import Iterable

from cpscan.model.coordinate import Coordinate
from cpscan.model.version import maven_order

_PLAIN = re.compile(r"[0-9A-Za-z][\w.+-]*", re.ASCII)
_PRE_RELEASE = re.compile(
    r"(?<![a-z])(?:(?:alpha|beta|milestone|rc|cr|snapshot|ea|pre|preview|dev|nightly)(?![a-z])|(?:[abm]|pr)\d)",
    re.IGNORECASE,
)
_FLAVOUR = re.compile(r"[-.](android|jre\d*|jdk\d+|java\d+|groovy-[\d.]+|native-mt|compat)$")
_A_DATE = 10_000  # commons-collections 20040616 is older than 3.2


def is_plain(version: str) -> bool:
    """Whether it is one version, not a range or a property, and safe to write into a build file."""
    return bool(_PLAIN.fullmatch(version))


def is_release(version: str) -> bool:
    return is_plain(version) and not _PRE_RELEASE.search(version)


def is_newer(version: str, than: str) -> bool:
    return bool(maven_order(version) > maven_order(than))


def line_of(version: str) -> tuple[int, int]:
    """The major and minor numbers."""
    numbers = re.match(r"(\d*)\.?(\d*)", version)
    assert numbers
    return int(numbers[1] or 0), int(numbers[2] or 0)


def alternatives(current: str, published: Iterable[str]) -> list[str]:
    """The releases that could take the place of `current`, oldest first."""
    flavours = {_flavour(current)} if _flavour(current) else {"", "jre"}
    is_dated = line_of(current)[0] >= _A_DATE
    alike = (x for x in published if _flavour(x) in flavours and (line_of(x)[0] >= _A_DATE) == is_dated)
    return sorted({version for version in alike if is_release(version) and version != current}, key=maven_order)


def counterpart(version: str, published: Iterable[str]) -> str | None:
    """A family member's release that goes with `version`. Jackson's annotations are 2.20 beside a core of 2.20.1."""
    in_line = [x for x in published if x == version or (line_of(x) == line_of(version) and is_release(x))]
    no_newer = [x for x in in_line if not is_newer(x, version)]
    return max(no_newer, key=maven_order, default=None) or min(in_line, key=maven_order, default=None)


def same_publisher(module: str, other: str) -> bool:
    """By their groups: `org.eclipse.jetty` and `org.eclipse.jetty.http2`, but not `org.eclipse.jgit`."""
    one, two = (name.partition(":")[0].split(".")[:3] for name in (module, other))
    shared = min(len(one), len(two))
    return one == two or (shared > 1 and one[:shared] == two[:shared])


def is_bom_of(group: str, version: str, jar: Coordinate) -> bool:
    """Whether a BOM is that of the jar's own family, and so has its version numbers. Spring Boot's is not Spring's."""
    return f"{jar.group}.".startswith(f"{group}.") and line_of(version) == line_of(jar.version)


def _flavour(version: str) -> str:
    found = _FLAVOUR.search(version)
    return found[1] if found else ""
