"""What to add to the plugin's configuration so that the merge loses nothing."""

from cpscan.inputs.shading.descriptors import Format
from cpscan.inputs.shading.recipe import SERVICE_FILES, Recipe

_SHADE = "org.apache.maven.plugins.shade.resource"
_SHADOW = "com.github.jengelman.gradle.plugins.shadow.transformers"
_SIGNATURE_FILES = [f"META-INF/*.{suffix}" for suffix in ("SF", "DSA", "RSA", "EC")]

# Each transformer, and the artifact that the plugin must depend on to have it.
_MAVEN: dict[Format, tuple[str, str]] = {
    "services": (f"{_SHADE}.ServicesResourceTransformer", ""),
    "lines": (f"{_SHADE}.AppendingTransformer", ""),
    "properties": (
        "org.springframework.boot.maven.PropertiesMergingResourceTransformer",
        "org.springframework.boot:spring-boot-maven-plugin",
    ),
    "log4j": (
        "org.apache.logging.log4j.maven.plugins.shade.transformer.Log4j2PluginCacheFileTransformer",
        "org.apache.logging.log4j:log4j-transform-maven-shade-plugin-extensions",
    ),
    "plexus": (f"{_SHADE}.ComponentsXmlResourceTransformer", ""),
    "groovy": (f"{_SHADE}.GroovyResourceTransformer", ""),
}


def transformer(recipe: Recipe, resource: str, format: Format) -> str:
    if recipe.language == "maven":
        return _maven_transformer(resource, format)
    lines = [_shadow_transformer(resource, format, kotlin=recipe.language == "kotlin")]
    if recipe.drops_duplicates_first:
        pattern = SERVICE_FILES if format == "services" else resource
        lines.append(f'filesMatching("{pattern}") {{ duplicatesStrategy = DuplicatesStrategy.INCLUDE }}')
    return _in_task(*lines)


def _maven_transformer(resource: str, format: Format) -> str:
    name, artifact = _MAVEN[format]
    opening = f'<transformer implementation="{name}"'
    if format in ("lines", "properties"):
        element = f"{opening}>\n  <resource>{resource}</resource>\n</transformer>"
    else:
        element = f"{opening}/>"
    return f"<!-- The plugin needs {artifact} among its own dependencies. -->\n{element}" if artifact else element


def _shadow_transformer(resource: str, format: Format, *, kotlin: bool) -> str:
    def transform(name: str) -> str:
        return f"transform<{_SHADOW}.{name}>()" if kotlin else f"transform({_SHADOW}.{name})"

    joining = f'paths.add("{resource}"); mergeStrategy.set({_SHADOW}.PropertiesFileTransformer.MergeStrategy.Append)'
    return {
        "services": "mergeServiceFiles()",
        "lines": f'append("{resource}")',
        "properties": f"{transform('PropertiesFileTransformer')} {{ {joining} }}",
        "log4j": transform("Log4j2PluginsCacheFileTransformer"),
        "plexus": transform("ComponentsXmlResourceTransformer"),
        "groovy": "mergeGroovyExtensionModules()",
    }[format]


def without_signatures(recipe: Recipe) -> str:
    if recipe.language != "maven":
        return _in_task(*(f'exclude("{pattern}")' for pattern in _SIGNATURE_FILES))
    excludes = "".join(f"    <exclude>{pattern}</exclude>\n" for pattern in _SIGNATURE_FILES)
    return f"<filter>\n  <artifact>*:*</artifact>\n  <excludes>\n{excludes}  </excludes>\n</filter>"


def multi_release(recipe: Recipe) -> str:
    if recipe.language != "maven":
        return _in_task('manifest.attributes["Multi-Release"] = "true"')
    return (
        f'<transformer implementation="{_SHADE}.ManifestResourceTransformer">\n'
        "  <manifestEntries><Multi-Release>true</Multi-Release></manifestEntries>\n</transformer>"
    )


def _in_task(*lines: str) -> str:
    return "\n".join(["tasks.shadowJar {", *(f"    {line}" for line in lines), "}"])
