"""The Java that a Maven module asks for: its toolchain, and the release that it compiles for."""

import re

from cpscan.inputs.builds.maven_options import expand_variables
from cpscan.inputs.builds.pom import Pom, read_xml
from cpscan.inputs.xml import Xml, text_of

_RANGE = re.compile(r"([\[(])([^,\])]*)(,?)([^\])]*)([\])])")


def declared_release(pom: Pom) -> int | None:
    """As the compiler plugin takes it: `release` before `target`, and its configuration before a property."""
    compiler = "plugin[artifactId='maven-compiler-plugin']"
    for setting in ("release", "target"):
        places = (
            f"build//{compiler}/executions/execution[id='default-compile']/configuration/{setting}",
            f"build/plugins/{compiler}/configuration/{setting}",
            f"build/pluginManagement/plugins/{compiler}/configuration/{setting}",
            f"properties/maven.compiler.{setting}",
        )
        stated = pom.expand(next(filter(None, map(pom.inherited, places)), ""))
        if release := re.fullmatch(r"(?:1\.)?([0-9]{1,3})", stated):
            return int(release[1])
    return None


def toolchain_home(pom: Pom, toolchains_file: str) -> str | None:
    """The JDK in toolchains.xml that the compiler plugin or maven-toolchains-plugin asks for."""
    places = (
        "build//plugin[artifactId='maven-compiler-plugin']/configuration/jdkToolchain/*",
        "build/plugins/plugin[artifactId='maven-toolchains-plugin']//toolchains/jdk/*",
    )
    stated = (ancestor.root.findall(place) for place in places for ancestor in pom.lineage())
    wanted = {x.tag: pom.expand(text_of(x, ".")) for x in next(filter(None, stated), [])}
    toolchains = read_xml(toolchains_file) if wanted else None
    for toolchain in [] if toolchains is None else toolchains.findall("toolchain"):
        if text_of(toolchain, "type") == "jdk" and _provides(toolchain, wanted):
            return expand_variables(text_of(toolchain, "configuration/jdkHome")) or None
    return None


def _provides(toolchain: Xml, wanted: dict[str, str]) -> bool:
    provided = {x.tag: expand_variables(text_of(x, ".")).lower() for x in toolchain.findall("provides/*")}
    return all(
        _is_within(provided.get(name, ""), value) if name == "version" else provided.get(name) == value.lower()
        for name, value in wanted.items()
    )


def _is_within(version: str, wanted: str) -> bool:
    """`wanted` is one version, or ranges such as `[11,17),[21,)`."""
    if not (ranges := _RANGE.findall(wanted)):
        return f"{version}.".startswith(f"{wanted}.")
    numbers = _numbers(version)
    for opening, lowest, comma, highest, closing in ranges:
        lower, upper = _numbers(lowest), _numbers(highest if comma else lowest)
        above = numbers > lower or (numbers == lower and opening == "[")
        below = not upper or numbers < upper or (numbers == upper and closing == "]")
        if above and below:
            return True
    return False


def _numbers(version: str) -> list[int]:
    numbers = [int(number) for number in re.findall(r"[0-9]{1,9}", version)]
    while numbers[-1:] == [0]:  # 17.0 is 17
        numbers.pop()
    return numbers
