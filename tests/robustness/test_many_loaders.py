"""A class that hundreds of loaders define, as in a server with many plugins."""

import cpscan
from tests.formats.specimens import class_file
from tests.inputs.making import jar, write
from tests.support.work import lines_run


def plugins(count):
    jar("host.jar", {"host/Host.class": class_file("host/Host")})
    lines = []
    for number in range(count):
        jar(f"{number}.jar", {"lib/Shared.class": class_file("lib/Shared")})
        lines += ["[[loader]]", f'name = "p{number}"', f'path = ["{number}.jar"]', 'delegation = "child-first"']
    write("loaders.toml", "\n".join(lines))
    return cpscan.Request(inputs=("host.jar",), loaders="loaders.toml", release=17, cache=False)


def test_every_copy_is_named_without_pairing_all_with_all():
    findings = [x for x in cpscan.scan(plugins(60)).findings if x.rule == "duplicate-definition"]
    assert len(findings) == 59
    assert len({path for finding in findings for path in finding.entries}) == 60


def test_twice_the_loaders_take_twice_the_work():
    cpscan.scan(plugins(2))  # imports are not work
    few, many = (lines_run(cpscan.scan, plugins(count)) for count in (250, 500))
    assert many < 2.2 * few
