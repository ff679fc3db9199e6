"""The configuration of maven-shade-plugin, from an effective POM."""

import os
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from cpscan.inputs.builds.maven_layout import Layout
from cpscan.inputs.shading.patterns import is_selected
from cpscan.inputs.shading.recipe import Recipe, merged_by
from cpscan.inputs.xml import Xml, text_of
from cpscan.model.coordinate import Coordinate
from cpscan.model.launch import PathElement
from cpscan.model.merge import Relocation


def recipe_of(layout: Layout, settings: Xml, path: Sequence[PathElement]) -> Recipe:
    """`settings` is the configuration of the plugin's execution."""
    group, _, artifact = layout.pom.name.partition(":")
    module = Coordinate(group, artifact, text_of(layout.pom.root, "version"))
    filters = {x.path: _filters(settings, x.coordinate or module) for x in path}
    dropped = tuple(_dropped_by_transformers(settings))

    def keeps(element: PathElement, name: str) -> bool:
        return not name.endswith(dropped) and all(is_selected(name, *x) for x in filters[element.path])

    transformers = settings.findall("transformers/*")
    # The merged jar has the manifest of the module's own jar, with what ManifestResourceTransformer sets.
    manifests = [
        *transformers,
        *(x for plugin in layout.pom.plugins("maven-jar-plugin") for x in plugin.iter("archive")),
    ]
    return Recipe(
        language="maven",
        jar=_jar(layout, settings, module),
        command="mvn package",
        bundled=[x for x in path if not x.coordinate or _is_bundled(settings, x.coordinate)],
        keeps=keeps,
        relocations=[_relocation(x) for x in settings.findall("relocations/*")],
        merged=merged_by([(x.get("implementation", ""), text_of(x, "resource")) for x in transformers]),
        minimizes=text_of(settings, "minimizeJar") == "true",
        multi_release=_stated(manifests, "Multi-Release") == "true",
        main_class=_stated(manifests, "mainClass") or _stated(manifests, "Main-Class") or None,
    )


def _stated(manifests: Iterable[Xml], tag: str) -> str:
    return next(filter(None, (text_of(x, f".//{tag}") for x in manifests)), "")


def _jar(layout: Layout, settings: Xml, module: Coordinate) -> str:
    if output := text_of(settings, "outputFile"):
        return os.path.join(layout.folder, output)
    folder = os.path.join(layout.folder, text_of(settings, "outputDirectory") or layout.target)
    name = text_of(layout.pom.root, "build/finalName")
    if text_of(settings, "shadedArtifactAttached") == "true":
        artifact = text_of(settings, "shadedArtifactId") or module.artifact
        name = f"{artifact}-{module.version}-{text_of(settings, 'shadedClassifierName') or 'shaded'}"
    return os.path.join(folder, f"{text_of(settings, 'finalName') or name}.jar")


def _listed(element: Xml, tag: str) -> tuple[str, ...]:
    """Maven takes a list as child elements of any name, or as text with commas."""
    items = [text_of(x, ".") for x in element.findall(f"{tag}/*")] or text_of(element, tag).split(",")
    return tuple(filter(None, map(str.strip, items)))


def _is_bundled(settings: Xml, coordinate: Coordinate) -> bool:
    includes = list(_listed(settings, "artifactSet/includes"))
    if group := text_of(settings, "shadedGroupFilter"):
        includes.append(f"{group}*")
    is_included = not includes or any(_is_artifact(coordinate, x) for x in includes)
    return is_included and not any(_is_artifact(coordinate, x) for x in _listed(settings, "artifactSet/excludes"))


def _is_artifact(coordinate: Coordinate, pattern: str) -> bool:
    """The pattern is `group[:artifact[[:type]:classifier]]`."""
    wanted = pattern.split(":")
    types = ["jar"] if len(wanted) > 3 else []
    parts = [coordinate.group, coordinate.artifact, *types, coordinate.classifier]
    return all(map(fnmatchcase, parts, wanted))


def _filters(settings: Xml, coordinate: Coordinate) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """The includes and excludes of each filter for this artifact."""
    return [
        (() if text_of(x, "excludeDefaults") == "false" else _listed(x, "includes"), _listed(x, "excludes"))
        for x in settings.findall("filters/*")
        if _is_artifact(coordinate, text_of(x, "artifact"))
    ]


def _dropped_by_transformers(settings: Xml) -> Iterator[str]:
    """The ends of names."""
    for transformer in settings.findall("transformers/*"):
        if transformer.get("implementation", "").endswith(".DontIncludeResourceTransformer"):
            yield from (*_listed(transformer, "resource"), *_listed(transformer, "resources"))


def _relocation(element: Xml) -> Relocation:
    pattern, shaded = text_of(element, "pattern"), text_of(element, "shadedPattern")
    if text_of(element, "rawString") == "true":
        return Relocation(pattern, shaded, is_regex=True)
    shaded = shaded or f"hidden.{pattern}"
    includes, excludes = (tuple(_class_patterns(_listed(element, tag))) for tag in ("includes", "excludes"))
    return Relocation(pattern.replace(".", "/"), shaded.replace(".", "/"), includes, excludes)


def _class_patterns(patterns: Iterable[str]) -> Iterator[str]:
    """The plugin tries each as it is written, and as a class's name."""
    for pattern in patterns:
        yield from (pattern, pattern.replace(".", "/"))
