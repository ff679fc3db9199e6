"""The libraries that a jar's POM declares, and which of them this launch lacks."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from cpscan.analysis.poms import Poms
from cpscan.inputs.builds.published import EffectivePom
from cpscan.inputs.xml import Xml, text_of
from cpscan.loading.engine import Engine
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.entry import LoaderEntry

_DECLARED = "dependencies/dependency"
_MANAGED = f"dependencyManagement/{_DECLARED}"


class Dependency(NamedTuple):
    module: str  # group:artifact
    state: Literal["optional", "present", "lacking"]  # the last two are those that Maven passes on to users


class Declared:
    def __init__(self, engine: Engine, poms: Poms) -> None:
        self._engine = engine
        self._poms = poms
        self._direct: dict[PlacedEntry, list[Dependency]] = {}

    def by(self, entry: LoaderEntry) -> list[Dependency]:
        return self._by_place(self._engine.place_of(entry))

    def lacking_below(self, entry: LoaderEntry) -> list[Dependency]:
        """What the jar requires and does not get, itself or through the libraries that it requires."""
        places = self._with_all_required(self._engine.place_of(entry))
        return [x for place in places for x in self._by_place(place) if x.state == "lacking"]

    def is_kept_from(self, entry: LoaderEntry, module: str) -> bool:
        """Whether a publisher who depends on the jar excludes this module, and so has run the jar without it."""
        group, _, artifact = module.partition(":")
        patterns = (module, f"{group}:*", f"*:{artifact}", "*:*")
        for publisher, dependency in (x for pattern in patterns for x in self._exclusions.get(pattern, ())):
            if dependency not in self._with_all_required(publisher):  # as one that only its tests use
                continue
            without_it = self._with_all_required(dependency)
            if self._engine.place_of(entry) in without_it and not self._brings_it_back(publisher, without_it, module):
                return True
        return False

    def _brings_it_back(self, publisher: PlacedEntry, without_it: list[PlacedEntry], module: str) -> bool:
        """A publisher may exclude a module only to choose its version, and require it elsewhere in the release."""
        release = (x for x in self._engine.places if x is publisher or x.info.is_released_with(publisher.info))
        return any(Dependency(module, "lacking") in self._by_place(x) for x in release if x not in without_it)

    def _with_all_required(self, first: PlacedEntry) -> list[PlacedEntry]:
        places = [first]
        for place in places:
            below = (self._place_of(x.module) for x in self._by_place(place) if x.state == "present")
            places += [x for x in dict.fromkeys(below) if x and x not in places]
        return places

    def _by_place(self, place: PlacedEntry) -> list[Dependency]:
        if place not in self._direct:
            pom = self._poms.of(place)
            self._direct[place] = list(self._dependencies(pom)) if pom else []
        return self._direct[place]

    def _dependencies(self, pom: EffectivePom) -> Iterator[Dependency]:
        scopes = {module: text_of(x, "scope") for module, x in _elements(pom, f"{_MANAGED}[scope]")}
        for module, element in _elements(pom, _DECLARED):
            scope = text_of(element, "scope") or scopes.get(module)
            if scope == "test" or text_of(element, "type") == "pom":
                continue
            if scope in ("provided", "system") or text_of(element, "optional") == "true":
                yield Dependency(module, "optional")
            else:
                yield Dependency(module, "present" if self._place_of(module) else "lacking")

    def _place_of(self, module: str) -> PlacedEntry | None:
        return self._by_artifact.get(module.partition(":")[2])

    @cached_property
    def _by_artifact(self) -> dict[str, PlacedEntry]:
        """A copied jar may not tell its group. By name, so that the order of the path decides nothing."""
        places = sorted(self._engine.places, key=lambda place: place.info.name)
        return {x.coordinate.artifact: x for x in places if x.coordinate and not _is_only_data(x)}

    @cached_property
    def _exclusions(self) -> dict[str, list[tuple[PlacedEntry, PlacedEntry]]]:
        """For each pattern: a library whose POM excludes it, and the dependency that it is excluded from."""
        found: dict[str, list[tuple[PlacedEntry, PlacedEntry]]] = {}
        for library in self._engine.places:
            if library.info.own or not (pom := self._poms.of(library)):
                continue
            for module, element in _elements(pom, f"{_DECLARED}[exclusions]", f"{_MANAGED}[exclusions]"):
                if place := self._place_of(module):
                    for exclusion in element.findall("exclusions/exclusion"):
                        found.setdefault(_module_of(pom, exclusion), []).append((library, place))
        return found


def _is_only_data(place: PlacedEntry) -> bool:
    """A jar with a classifier and no class, as of native code, is not the library that it goes with."""
    return bool(place.coordinate and place.coordinate.classifier) and not place.entry.class_count


def _elements(pom: EffectivePom, *paths: str) -> Iterator[tuple[str, Xml]]:
    """Those of the parents come first. Each has the module that it names."""
    elements = (x for each in reversed(pom.lineage) for path in paths for x in each.root.findall(path))
    return ((_module_of(pom, element), element) for element in elements)


def _module_of(pom: EffectivePom, element: Xml) -> str:
    return pom.expand(f"{text_of(element, 'groupId')}:{text_of(element, 'artifactId')}")
