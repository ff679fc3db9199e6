"""What follows from the classes that a real run loaded. It need not have used them, so this is never sure."""

from collections.abc import Iterator

from cpscan.analysis.frameworks.starts import Occasion, Start
from cpscan.analysis.linking import Linking
from cpscan.core.classfile import PUBLIC, SYNTHETIC
from cpscan.core.steps import Level
from cpscan.core.summary import METHOD, Use
from cpscan.formats.names import internal_name


def starts_of_loaded(linking: Linking) -> Iterator[tuple[Occasion, Start]]:
    """A class that other code uses is left to that code and its guards. Only reflection can have loaded the rest."""
    engine = linking.engine
    if not engine.launch.loaded:
        return
    names = list(map(internal_name, engine.launch.loaded))
    loaders = (engine.loaders[name] for name in {place.loader for place in engine.places})
    found = (linking.table.find(loader, name) for loader in loaders for name in names)
    loaded = {x for x in found if x is not None and linking.binding.is_linked(x) and linking.hierarchy.loads(x)}
    for class_ in sorted(loaded - _used_by(linking, loaded)):
        methods = linking.summary.members_with(class_, METHOD | PUBLIC | SYNTHETIC, METHOD | PUBLIC)
        yield Occasion(Level.FAR), Start(class_, action="inject")
        yield Occasion(Level.GUESSED), Start(class_, tuple(methods))


def _used_by(linking: Linking, users: set[int]) -> set[int]:
    """The other classes that these extend, or that their instructions use."""
    summary = linking.summary
    used = set()
    for user in users:
        members = summary.members_of(user)
        sites = range(summary.first_site[members.start], summary.first_site[members.stop])
        references = {summary.site_reference[site] for site in sites}
        named = {linking.binding.owner(x) for x in references if summary.use_of(x) < Use.LITERAL}
        used |= named.union(linking.hierarchy.ancestors_of(user)) - {user}
    return used
