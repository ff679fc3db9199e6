"""The five-minute walk, as it stands in the manual, with the real Maven."""

import re
import shutil

from lxml import html

from tests.cli.running import ROOT, blocks, process
from tests.support.published import DEPENDENCY_PLUGIN
from tests.support.tools import program

QUICK = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC", "COLUMNS": ""}


def test_each_command_prints_what_the_walk_shows():
    shutil.copytree(ROOT / "docs/shop", "clone/docs/shop")
    # The scan's plan needs this version on disk.
    fetch = program("mvn"), "-q", "-B", f"{DEPENDENCY_PLUGIN}:get", "-Dartifact=ch.qos.logback:logback-core:1.5.12"
    assert process(*fetch, **QUICK).status == 0
    steps = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks("docs/walk.md", "console")))
    statuses = []
    for command, shown in steps:
        outcome = process("sh", "-c", f"cd {'shop' if statuses else 'clone'} && {command}", **QUICK)
        statuses.append(outcome.status)
        if "html=" in command:  # also where the jar that fails only inherits from the pinned one
            errors = "//details[@data-severity='error']//dt[.='declared']/following-sibling::dd[1]/text()"
            assert html.parse("shop/cpscan.html").xpath(errors) == ["pom.xml:17"] * 6
        pieces = (re.escape(piece.strip()) for piece in re.split(r"\.\.\.|\n", shown) if piece.strip())
        assert re.search("(?s)" + ".*?".join(pieces), outcome.out + outcome.err), (command, outcome)
    assert statuses == [0, 0, 1, 1, 0, 0, 0]
