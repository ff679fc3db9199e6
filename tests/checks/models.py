"""Small classpaths in memory."""

from cpscan.model.coordinate import Coordinate
from cpscan.model.entry import LoaderEntry


def jar(name, coordinate=None, **fields):
    defaults = {"path": f"/lib/{name}", "loader": "app", "position": 1, "class_count": 10, "size": 2000}
    named = Coordinate(*coordinate.split(":")) if coordinate else None
    return LoaderEntry(name=name, coordinate=named, **(defaults | fields))


def removals(finding):
    assert all(remedy.action == "remove" for remedy in finding.remedies)
    return [remedy.entry.rpartition("/")[2] for remedy in finding.remedies]
