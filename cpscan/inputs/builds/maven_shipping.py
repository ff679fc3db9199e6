"""A Maven module in the forms in which others get it."""

from cpscan.inputs.builds.maven_modules import Reactor
from cpscan.inputs.context import Context
from cpscan.inputs.launches import loader_of, with_gaps
from cpscan.inputs.xml import text_of
from cpscan.model.gap import Gap
from cpscan.model.launch import Launch

_JAR_PACKAGINGS = ("jar", "bundle", "maven-plugin")


def launches_of(name: str, reactor: Reactor, context: Context) -> list[Launch]:
    """The module's merged jar if it is shaded. Else its class path, and that of a consumer if it differs."""
    launch = reactor.launch(name)
    module, layout = reactor.report.modules[name], reactor.layouts.get(name)
    if not layout or context.request.scope != "runtime" or module.packaging not in _JAR_PACKAGINGS:
        return [launch]
    settings = layout.shade_settings()
    if settings is not None and not layout.is_effective:
        message = f"{name} is shaded, and a report does not tell how; run `cpscan scan` in the project's folder"
        return [with_gaps(launch, Gap("merged-jar", message))]
    if settings is not None:
        from cpscan.inputs.shading import maven_shade, merging

        recipe = maven_shade.recipe_of(layout, settings, loader_of(launch).path)
        # An extra jar that only renames, as from javax to jakarta, is made for other dependencies than the module's.
        is_a_variant = text_of(settings, "shadedArtifactAttached") == "true" and all(x.own for x in recipe.bundled)
        if not is_a_variant:
            return [merging.merged(launch, recipe, context)]
    optional = {str(node.coordinate) for node in module.tree or [] if node.optional and not node.parent}
    if optional and layout.is_effective and not layout.is_application:
        from cpscan.inputs.builds.optional_dependencies import without

        return [launch, *without(optional, launch, context.archives)]
    return [launch]
