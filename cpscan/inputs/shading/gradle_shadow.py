"""The configuration of Shadow's `shadowJar` task, as report.init.gradle wrote it."""

from collections.abc import Sequence

from cpscan.formats.archive import Archives
from cpscan.formats.names import internal_name, package_of
from cpscan.inputs.builds.gradle_report import Shadow
from cpscan.inputs.shading.ingredients import tree_of
from cpscan.inputs.shading.patterns import is_selected
from cpscan.inputs.shading.recipe import Recipe, merged_by
from cpscan.model.launch import PathElement
from cpscan.model.merge import Language, Relocation


def recipe_of(shadow: Shadow, bundled: Sequence[PathElement], language: Language, archives: Archives) -> Recipe:
    merged = merged_by(shadow.transformers)
    drops_duplicates_first = shadow.duplicates == "EXCLUDE"
    if drops_duplicates_first and merged and shadow.has_copy_actions:
        merged = None  # a `filesMatching` block may let duplicates through, and it is code that cannot be read
    # With duplicates in the zip, the JVM finds the last.
    last_wins = shadow.writes_duplicates and not drops_duplicates_first
    return Recipe(
        language=language,
        jar=shadow.jar,
        command="gradle shadowJar",
        bundled=bundled[::-1] if last_wins else bundled,
        keeps=lambda _, name: is_selected(name, shadow.includes, shadow.excludes),
        relocations=[*shadow.relocations, *_automatic(shadow.relocation_prefix, bundled, archives)],
        merged=merged,
        minimizes=shadow.minimizes,
        multi_release=shadow.multi_release,
        main_class=shadow.main_class,
        drops_duplicates_first=drops_duplicates_first,
    )


def _automatic(prefix: str | None, bundled: Sequence[PathElement], archives: Archives) -> list[Relocation]:
    """One for each package of the dependencies."""
    if prefix is None:
        return []
    trees = filter(None, (tree_of(x.path, archives) for x in bundled if x.node or not x.own))
    packages = {package_of(name) for tree in trees for name in tree.files if name.endswith(".class")}
    named = sorted(x for x in packages if x and not x.startswith("META-INF/"))
    return [Relocation(package, f"{internal_name(prefix)}/{package}") for package in named]
