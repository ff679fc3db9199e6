"""The steps that take jars off a build's classpaths. Many modules may share a declaration, and many jars one step."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from cpscan.inputs.builds import snippets
from cpscan.inputs.builds.declarations import Declaration
from cpscan.inputs.coordinates import coordinate_of
from cpscan.model.coordinate import Coordinate
from cpscan.model.plan import Step


@dataclass(frozen=True)
class Carrier:
    """A dependency that the build declares, and through which a jar arrives. It may be that jar itself."""

    file: str  # as the user is to see it
    node: str = field(compare=False)  # a parent's declaration may resolve to another version in each module
    name: str
    declared: Declaration | None
    language: str


@dataclass(frozen=True)
class Removal:
    jar: Coordinate
    carrier: Carrier
    is_direct: bool


def removal_steps(removals: Sequence[Removal]) -> list[Step]:
    deletions = dict.fromkeys(_deletion(removal) for removal in removals if removal.is_direct)
    exclusions = [removal for removal in removals if not removal.is_direct]

    carriers_of: dict[tuple[str, str], dict[Carrier, None]] = defaultdict(dict)  # by jar and file
    excluded_from: dict[Carrier, dict[str, Coordinate]] = defaultdict(dict)
    for removal in exclusions:
        carriers_of[removal.jar.module, removal.carrier.file][removal.carrier] = None
        excluded_from[removal.carrier][removal.jar.module] = removal.jar

    modules_behind: dict[tuple[Carrier, ...], list[str]] = defaultdict(list)
    for (module, _), carriers in carriers_of.items():
        modules_behind[tuple(carriers)].append(module)
    return [*deletions, *(_exclusion(modules, x, excluded_from) for x, modules in modules_behind.items())]


def _deletion(removal: Removal) -> Step:
    module, carrier = removal.jar.module, removal.carrier
    location = carrier.declared.location if carrier.declared else None
    return Step(f"delete the dependency on {module} from {carrier.file}", (module,), location)


def _exclusion(
    modules: Sequence[str], carriers: Sequence[Carrier], excluded_from: dict[Carrier, dict[str, Coordinate]]
) -> Step:
    first = carriers[0]
    if first.language == "maven":
        # Each snippet replaces a whole declaration, so it must have the exclusions of the other steps too.
        parts = [_maven_declaration(carrier, excluded_from[carrier]) for carrier in carriers]
    else:
        parts = [snippets.gradle_exclude(excluded_from[first][module], first.language) for module in modules]
    return Step(
        f"exclude {_listed(modules)} from {_listed(carrier.name for carrier in carriers)} in {first.file}",
        tuple(modules),
        next((carrier.declared.location for carrier in carriers if carrier.declared), None),
        "\n".join(filter(None, parts)) or None,
    )


def _maven_declaration(carrier: Carrier, excluded: Iterable[str]) -> str:
    coordinate = coordinate_of(carrier.node)
    return snippets.maven_dependency(coordinate, carrier.declared, exclude=excluded) if coordinate else ""


def _listed(names: Iterable[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last
