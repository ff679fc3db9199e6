"""What a merge loses of the files that several jars are meant to have."""

from collections.abc import Iterator, Sequence

from cpscan.formats.listing import VERSIONS
from cpscan.formats.names import SERVICES, binary_name, internal_name
from cpscan.formats.signature import is_disabled
from cpscan.formats.tree import Tree
from cpscan.inputs.service_files import providers_in, service_of
from cpscan.inputs.shading import mending
from cpscan.inputs.shading.descriptors import Descriptor, descriptor_of, entries_in
from cpscan.inputs.shading.ingredients import SIGNATURE, Ingredient
from cpscan.inputs.shading.patterns import matches_any
from cpscan.inputs.shading.recipe import Recipe
from cpscan.inputs.shading.relocation import Relocator
from cpscan.model.merge import Loss


class Losses:
    def __init__(self, recipe: Recipe, relocator: Relocator, built: Tree | None) -> None:
        """`built` is the merged jar, which is read only for what the recipe does not tell."""
        self._recipe, self._relocator, self._built = recipe, relocator, built

    def of(self, ingredients: Sequence[Ingredient]) -> Iterator[Loss]:
        holders: dict[str, list[Ingredient]] = {}
        for ingredient in ingredients:
            for name in ingredient.kept:
                if not name.endswith(".class"):
                    holders.setdefault(name, []).append(ingredient)
        for name, copies in sorted(holders.items()):
            if service := service_of(name):
                yield from self._of_service(name, service, copies)
            elif len(copies) > 1 and (descriptor := descriptor_of(name)):
                yield from self._of_descriptor(name, descriptor, copies)
        yield from self._of_manifests(ingredients)

    def _is_transformed(self, name: str, copies: Sequence[Ingredient]) -> bool:
        if self._recipe.merged is not None:
            return matches_any(self._recipe.merged, name)
        assert self._built
        # Without a transformer, it is one of the copies, under its old name.
        return not self._built.has(name) or self._built.read(name) not in [x.read(name) for x in copies]

    def _is_joined(self, name: str, copies: Sequence[Ingredient]) -> bool:
        sees_one_copy = self._recipe.drops_duplicates_first and self._recipe.merged is not None
        return self._is_transformed(name, copies) and not sees_one_copy

    def _of_service(self, name: str, service: str, copies: Sequence[Ingredient]) -> Iterator[Loss]:
        moved = self._relocator.name
        listed = {x.element.path: providers_in(x.read(name)) for x in copies}
        winner = copies[0].element.path
        snippet = mending.transformer(self._recipe, name, "services")
        every = tuple(dict.fromkeys(moved(x) for providers in listed.values() for x in providers))
        is_transformed = self._is_transformed(name, copies)
        if every and moved(service) != service and not is_transformed:
            yield Loss(
                kind="relocated-service",
                resource=name,
                entries=tuple(listed),
                reader=moved(service),
                providers=every,
                snippet=snippet,
            )
            return
        if (stale := tuple(moved(x) for x in listed[winner] if moved(x) != x)) and not is_transformed:
            yield Loss(
                kind="relocated-providers",
                resource=name,
                entries=(winner,),
                reader=service,
                providers=stale,
                snippet=snippet,
            )
        kept = self._kept_providers(service, listed[winner], every) if is_transformed else map(moved, listed[winner])
        if lost := set(every).difference(kept):
            yield Loss(
                kind="providers",
                resource=name,
                entries=tuple(path for path, providers in listed.items() if not lost.isdisjoint(map(moved, providers))),
                winner=winner,
                reader=moved(service),
                providers=tuple(x for x in every if x in lost),
                snippet=snippet,
            )

    def _kept_providers(self, service: str, first: Sequence[str], every: Sequence[str]) -> Sequence[str]:
        """By a transformer."""
        if self._recipe.merged is None:
            assert self._built
            name = SERVICES + binary_name(self._relocator.name(service))
            return providers_in(self._built.read(name)) if self._built.has(name) else ()
        return [self._relocator.name(x) for x in first] if self._recipe.drops_duplicates_first else every

    def _of_descriptor(self, name: str, descriptor: Descriptor, copies: Sequence[Ingredient]) -> Iterator[Loss]:
        winner, *others = copies
        kept = entries_in(winner.read(name))
        losers = [x for x in others if not entries_in(x.read(name)) <= kept]
        if losers and not self._is_joined(name, copies):
            yield Loss(
                kind="descriptor",
                resource=name,
                entries=tuple(x.element.path for x in losers),
                winner=winner.element.path,
                reader=self._relocator.name(internal_name(descriptor.reader)),
                snippet=mending.transformer(self._recipe, name, descriptor.format),
            )

    def _of_manifests(self, ingredients: Sequence[Ingredient]) -> Iterator[Loss]:
        signatures = {x.element.path: name for x in ingredients if (name := _signature_in(x))}
        if signatures:
            resource, snippet = next(iter(signatures.values())), mending.without_signatures(self._recipe)
            yield Loss(kind="signature", resource=resource, entries=tuple(signatures), snippet=snippet)
        versioned = tuple(x.element.path for x in ingredients if x.is_multi_release)
        if versioned and not self._recipe.multi_release:
            snippet = mending.multi_release(self._recipe)
            yield Loss(kind="multi-release", resource=VERSIONS, entries=versioned, snippet=snippet)


def _signature_in(ingredient: Ingredient) -> str | None:
    """The JVM checks a signature only if it finds both of its files, and only if it trusts the algorithm."""
    files = [name for name in ingredient.kept if SIGNATURE.fullmatch(name)]
    for name in files:
        stem, _, suffix = name.rpartition(".")
        blocks = (x for x in files if x != name and x.rpartition(".")[0] == stem)
        if suffix.upper() == "SF" and not all(is_disabled(ingredient.read(name), ingredient.read(x)) for x in blocks):
            return name
    return None
