"""What a build tells its shading plugin to do, whichever plugin that is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cpscan.model.launch import PathElement
from cpscan.model.merge import Language, Relocation

SERVICE_FILES = "META-INF/services/**"

# The resources that each transformer merges, by its simple name, unless its `resource` setting names them.
_MERGED_BY = {
    "ServicesResourceTransformer": SERVICE_FILES,
    "ServiceFileTransformer": SERVICE_FILES,
    "ComponentsXmlResourceTransformer": "META-INF/plexus/components.xml",
    "SisuIndexResourceTransformer": "META-INF/sisu/javax.inject.Named",
    "GroovyResourceTransformer": "**/org.codehaus.groovy.runtime.ExtensionModule",
    "GroovyExtensionModuleTransformer": "**/org.codehaus.groovy.runtime.ExtensionModule",
    "Log4j2PluginCacheFileTransformer": "**/Log4j2Plugins.dat",
    "Log4j2PluginsCacheFileTransformer": "**/Log4j2Plugins.dat",
}
_MERGING_NO_DESCRIPTOR = (
    "ApacheLicenseResourceTransformer",
    "ApacheNoticeResourceTransformer",
    "DontIncludeResourceTransformer",
    "IncludeResourceTransformer",
    "ManifestAppenderTransformer",
    "ManifestResourceTransformer",
    "PluginXmlResourceTransformer",
    "ResourceBundleAppendingTransformer",
)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    language: Language
    jar: str
    command: str  # it builds the jar
    bundled: Sequence[PathElement]  # of two copies of a file, the one in the earlier entry is kept
    keeps: Callable[[PathElement, str], bool]  # whether the filters let a file of an entry in
    relocations: Sequence[Relocation]
    merged: Sequence[str] | None  # patterns of what the transformers merge; None if only the built jar can tell
    minimizes: bool
    multi_release: bool
    main_class: str | None
    drops_duplicates_first: bool = False  # before any transformer sees them, as Shadow 9 does by default


def merged_by(transformers: Sequence[tuple[str, str]]) -> list[str] | None:
    """Each transformer is its class's name and its `resource` setting. None if one of them is unknown."""
    patterns = []
    for class_name, resource in transformers:
        name = class_name.rpartition(".")[2]
        if name in _MERGING_NO_DESCRIPTOR:
            continue
        if not (pattern := resource or _MERGED_BY.get(name)):
            return None
        patterns.append(pattern)
    return patterns
