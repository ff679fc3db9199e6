"""The properties that an application sets for its framework."""

import re

from cpscan.analysis.frameworks.resources import text_of
from cpscan.analysis.frameworks.rules import Names
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.globs import any_of
from cpscan.model.launch import Launch

_PROPERTY = re.compile(r"(?m)^[ \t]*([\w.-]+)[ \t]*[=:](.*)")


class Settings:
    """Those of the launch line, and of the application's resources that `paths` match."""

    def __init__(self, launch: Launch, application: list[PlacedEntry], paths: Names) -> None:
        self._given = {_relaxed(name): value for name, value in launch.vm.properties}
        self._stated: dict[str, set[str]] = {}
        self._words: set[str] = set()  # in the files that are not read as properties
        for place in application:
            for resource in filter(any_of(paths).match, place.entry.resources):
                text = text_of(place, resource)
                # The file of a profile, such as application-test.properties, need not be in force.
                if resource.endswith(".properties") and "-" not in resource:
                    for name, value in _PROPERTY.findall(text):
                        self._stated.setdefault(_relaxed(name), set()).add(value.strip())
                else:
                    self._words |= _words(text)

    def value(self, name: str) -> str | None:
        """None unless it is certain."""
        if _relaxed(name) in self._given:
            return self._given[_relaxed(name)]
        values = self._stated.get(_relaxed(name), set())
        if len(values) != 1 or _words(name) <= self._words:
            return None
        (value,) = values
        return None if "${" in value else value

    def may_set(self, name: str) -> bool:
        """YAML spreads a property's name over lines, so it is enough that all its words are there."""
        return _relaxed(name) in self._stated or _words(name) <= self._words


def _relaxed(text: str) -> str:
    """`start-up` and `startUp` are one name."""
    return text.lower().replace("-", "")


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", _relaxed(text)))
