"""Errors that Surefire, Gradle and Spring Boot retell in their own words, put back into the JVM's."""

import re
from collections.abc import Iterator, Sequence

CUT = "..."  # ends a message that Surefire 2 has shortened

# `ShopTest.pay:12->help:30 » NoClassDefFound lib/Zip`. A console in another encoding garbles the arrow.
_SUREFIRE_TEST = r"(?:^|\[ERROR\]|\[WARNING\]) *+(?:Run \d++: )?[A-Z][\w$]*+(?!\.java:|\.kt:|:)[\w$.:>-]*+"
_SUREFIRE = re.compile(rf"(?:»|{_SUREFIRE_TEST}(?: [?\ufffd╗]|(?<=\d))) ([A-Z]\w++)(?: |$)")
# `java.lang.NoSuchMethodError at ShopTest.java:12`
_GRADLE_TEST = re.compile(r"(Caused by: )?(java\.[\w.]{1,60}+) at [^\s:]{1,200}+:-?\d++\s*+$")
# Under "What went wrong", Gradle gives a message and no class. Only this message tells its class by its form.
_GRADLE_TASK = re.compile(r"(?<!\S)> ('[\w$.\[\]]++ [\w$.<>-]++\([^()]*+\)'|[\w$.<>-]++\([\w$/;\[]*+\)[\w$/;\[]++)$")
_BOOT_CALLER = "The attempt was made from the following location:"
_BOOT_METHOD = "The following method did not exist:"
_BOOT_FIRST_WORDING = re.compile(r"An attempt was made to call the method (.{1,2000}?) but it does not exist")
_BOOT_LINES = 5  # from one heading of the block to the next
# NoSuchMethodException gives no return type, and IllegalAccessException has its own words.
_OF_REFLECTION = re.compile(r"[\w$.<>]++\((?:[^()]*+\)$|[a-z])|(?i:class) \S++ .{0,200}?can ?not access a member ")


def summaries(lines: list[str], throwables: Sequence[str]) -> Iterator[list[str]]:
    """Each as the lines of a trace. `throwables` are the simple names of the classes to look for."""
    by_short_name = {re.sub("(Error|Exception)$", "", name): name for name in throwables}
    for number, line in enumerate(lines):
        if _BOOT_METHOD in line:
            yield _boot_block(lines, number)
        elif found := _BOOT_FIRST_WORDING.search(line) or _GRADLE_TASK.search(line):
            yield [f"NoSuchMethodError: {found[1]}"]
        elif found := _GRADLE_TEST.search(line):
            follows_its_error = found[1] and number and "NoClassDefFoundError" in lines[number - 1]
            yield [] if follows_its_error else [found[2]]
        elif (found := _SUREFIRE.search(line)) and found[1] in by_short_name:
            message = line[found.end() :].strip()
            yield [] if _OF_REFLECTION.match(message) else [f"{by_short_name[found[1]]}: {message}"]


def _boot_block(lines: list[str], heading: int) -> list[str]:
    method = _value_under(lines, heading, _BOOT_METHOD)
    before = range(max(heading - _BOOT_LINES, 0), heading + 1)
    callers = [_value_under(lines, number, _BOOT_CALLER) for number in before if _BOOT_CALLER in lines[number]]
    return [f"NoSuchMethodError: {method}", *(f"\tat {caller}" for caller in callers)]


def _value_under(lines: list[str], number: int, heading: str) -> str:
    """Boot indents a value by four spaces, which sets it apart from the log's prefix."""
    same_line = lines[number].partition(heading)[2].partition(" The ")[0]  # a web page may have joined the lines
    candidates = [same_line, *lines[number + 1 : number + 3]]
    return next((line.rstrip().rpartition("    ")[2].strip() for line in candidates if "(" in line), "")
