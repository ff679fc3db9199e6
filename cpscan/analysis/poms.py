"""The POM of a jar: the one beside it in Maven's or Gradle's cache, or else the one inside it."""

import os

from cpscan.inputs.builds.pom import Pom
from cpscan.inputs.builds.published import EffectivePom, Published
from cpscan.inputs.coordinates import from_repository
from cpscan.inputs.xml import salvage_xml
from cpscan.loading.entries import Entry
from cpscan.loading.search_path import PlacedEntry


class Poms:
    """Each is read when it is first asked for, and kept for the session."""

    def __init__(self) -> None:
        # It starts with no Maven repository, and learns of those that the jars lie in.
        self.published = Published(os.devnull)
        self._poms: dict[Entry, EffectivePom | None] = {}

    def of(self, place: PlacedEntry) -> EffectivePom | None:
        if place.entry not in self._poms:
            self._poms[place.entry] = self._beside(place) or self._inside(place)
        return self._poms[place.entry]

    def _beside(self, place: PlacedEntry) -> EffectivePom | None:
        coordinate = from_repository(place.path)
        if coordinate is None:
            return None
        self.published.notice(coordinate, place.path)
        return self.published.pom(coordinate)

    def _inside(self, place: PlacedEntry) -> EffectivePom | None:
        """The one that Maven packs into a jar."""
        coordinate = place.coordinate
        if coordinate is None:
            return None
        data = place.entry.read_resource(f"META-INF/maven/{coordinate.group}/{coordinate.artifact}/pom.xml")
        roots = salvage_xml(data, ".")
        return EffectivePom([Pom(place.path, roots[0])], Published(os.devnull)) if roots else None
