"""A launch whose entries are what a merge keeps of each.

The merged jar stays split by origin, so that a finding can name the dependency at fault. An entry that the merge
alters is replaced by a jar in memory, named as `target/job.jar!/guava-33.0.0-jre.jar`.
"""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from cpscan.formats.image_files import ImageFiles
from cpscan.formats.names import binary_name, internal_name
from cpscan.formats.source import Memory
from cpscan.formats.tree import Tree
from cpscan.inputs.context import Context
from cpscan.inputs.launches import amend, loader_of, with_gaps
from cpscan.inputs.shading.ingredients import Ingredient, tree_of
from cpscan.inputs.shading.losses import Losses
from cpscan.inputs.shading.recipe import Recipe
from cpscan.inputs.shading.relocation import Relocator
from cpscan.model.gap import Gap
from cpscan.model.launch import NESTED, Launch, PathElement
from cpscan.model.merge import Merge


def merged(launch: Launch, recipe: Recipe, context: Context) -> Launch:
    jar = os.path.realpath(recipe.jar)
    built = None
    if recipe.minimizes or recipe.merged is None:
        if not (built := tree_of(jar, context.archives)):
            message = f"the project is not built: only {jar} can tell what its merge keeps; run `{recipe.command}`"
            return with_gaps(launch, Gap("not-built", message, (jar,)))
        launch = with_gaps(launch, *_stale(jar, launch, recipe))
    relocator = Relocator(recipe.relocations)
    ingredients = _ingredients(recipe, relocator, built, context)
    altered = _mount_altered(jar, ingredients, recipe, context)

    def as_merged(path: str) -> str:
        return altered.get(path, path)

    losses = tuple(
        replace(loss, entries=tuple(map(as_merged, loss.entries)), winner=loss.winner and as_merged(loss.winner))
        for loss in Losses(recipe, relocator, built).of(ingredients)
    )
    bundled = {element.path for element in recipe.bundled}
    # A dependency that is left out comes from the platform, if one is named, or else with the jar's POM.
    left_out = [] if context.request.provided else [x for x in loader_of(launch).path if x.path not in bundled]
    # Such a dependency brings its own dependencies under their old names.
    originals = [replace(x, node=None) for x in recipe.bundled if x.path in altered and not x.own] if left_out else []
    path = (*(replace(x, path=as_merged(x.path)) for x in recipe.bundled), *left_out)
    main = (binary_name(relocator.name(internal_name(recipe.main_class))),) if recipe.main_class else ()
    return replace(
        amend(launch, path=path, main=main),
        compile_only=(*launch.compile_only, *originals),
        merge=Merge(jar=jar, language=recipe.language, losses=losses),
    )


def _stale(jar: str, launch: Launch, recipe: Recipe) -> list[Gap]:
    file = launch.build.file if launch.build else None
    if not file or os.path.getmtime(file) <= os.path.getmtime(jar):
        return []
    return [Gap("stale-classes", f"{jar} is older than {file}; run `{recipe.command}`", (jar,))]


def _ingredients(recipe: Recipe, relocator: Relocator, built: Tree | None, context: Context) -> list[Ingredient]:
    def keeps(element: PathElement, name: str) -> bool:
        if built and recipe.minimizes and name.endswith(".class") and not element.own:
            return recipe.keeps(element, name) and built.has(relocator.member(name))
        return recipe.keeps(element, name)

    return [
        Ingredient(element, tree, [name for name in tree.files if keeps(element, name)], relocator)
        for element in recipe.bundled
        if (tree := tree_of(element.path, context.archives))
    ]


def _mount_altered(jar: str, ingredients: Sequence[Ingredient], recipe: Recipe, context: Context) -> dict[str, str]:
    """The new path of each entry that the merge alters."""
    files = ImageFiles()
    paths: dict[str, str] = {}
    for ingredient in ingredients:
        if data := ingredient.as_merged(multi_release=recipe.multi_release):
            name = os.path.basename(ingredient.element.path)
            if name in files.root:  # two groups may have a jar of one name, and every module has a `classes`
                name = f"{len(paths)}-{name}"
            files.root[name] = Memory(data)
            paths[ingredient.element.path] = f"{jar}{NESTED}{name}"
    if paths:
        context.archives.mount(f"{jar}!", files)
    return paths
