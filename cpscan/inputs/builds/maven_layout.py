"""Where one Maven module keeps its sources, its classes and its jars."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from cpscan.inputs.builds import generators, outputs
from cpscan.inputs.builds.pom import Pom
from cpscan.inputs.xml import Xml, parse_xml, text_of
from cpscan.model.coordinate import Coordinate

# Each of these plugins adds its language's folder only when it runs.
_LANGUAGES = {
    "kotlin-maven-plugin": "kotlin",
    "scala-maven-plugin": "scala",
    "gmavenplus-plugin": "groovy",
    "gmaven-plugin": "groovy",
}
_PACKAGERS = ("spring-boot-maven-plugin", "quarkus-maven-plugin", "micronaut-maven-plugin", "jib-maven-plugin")


@dataclass(frozen=True)
class Layout:
    folder: str
    pom: Pom  # in a project scan, the effective POM
    source_roots: Sequence[str] = ()  # in a project scan, as Maven lists them
    test_source_roots: Sequence[str] = ()
    is_effective: bool = False  # whether Maven has applied the parents, the profiles and the properties to `pom`

    def classes(self, *, tests: bool = False) -> str:
        setting, default = ("testOutputDirectory", "test-classes") if tests else ("outputDirectory", "classes")
        return self._path(self.pom.inherited(f"build/{setting}") or os.path.join(self.target, default))

    def sources(self, *, tests: bool = False) -> list[str]:
        setting, source_set = ("testSourceDirectory", "test") if tests else ("sourceDirectory", "main")
        roots = self.test_source_roots if tests else self.source_roots
        folders = [*(roots or [self.pom.inherited(f"build/{setting}") or f"src/{source_set}/java"])]
        folders += [f"src/{source_set}/{language}" for name, language in _LANGUAGES.items() if self.pom.plugins(name)]
        for settings in self._runs("build-helper-maven-plugin", "add-test-source" if tests else "add-source"):
            folders += settings.get("sources", "").splitlines()
        if self._runs_a_generator:
            folders.append(os.path.join(self.target, "generated-test-sources" if tests else "generated-sources"))
        return [self._path(folder.strip()) for folder in folders if folder.strip()]

    def jar(self, coordinate: Coordinate) -> str:
        """Where packaging puts this artifact of the module. It need not exist."""
        plain = f"{coordinate.artifact}-{coordinate.version}"
        names = [self.pom.inherited("build/finalName") or plain]
        if coordinate.classifier:
            # The plugin that attaches it may name it otherwise.
            configured = (text_of(x, ".") for x in self.pom.root.findall("build/plugins//finalName"))
            names = [f"{name}-{coordinate.classifier}" for name in (*names, *configured, plain)]
        else:
            names += [run["finalName"] for run in self._assemblies_in_place() if "finalName" in run]
            names.reverse()
        choices = [self._path(os.path.join(self.target, f"{name}.jar")) for name in names]
        return next(filter(os.path.isfile, choices), choices[0])

    @cached_property
    def is_repackaged(self) -> bool:
        """Whether a plugin replaces the module's jar with one that holds other classes than its class folder."""
        final_name = self.pom.inherited("build/finalName")
        shaded = (
            run.get("shadedArtifactAttached") != "true"
            and "outputFile" not in run
            and run.get("finalName", final_name) == final_name
            for run in self._runs("maven-shade-plugin", "shade")
        )
        return (
            any(shaded) or any(self._assemblies_in_place()) or bool(list(self._runs("jarjar-maven-plugin", "jarjar")))
        )

    @property
    def is_application(self) -> bool:
        """Whether a plugin packs the dependencies with it, optional ones included."""
        return any(self.pom.plugins(artifact) for artifact in _PACKAGERS)

    def shade_settings(self) -> "Xml | None":
        """The configuration of the first execution of maven-shade-plugin."""
        for _, execution in self._executions("maven-shade-plugin", "shade"):
            # In an effective POM, an execution has the configuration of its plugin too.
            settings = execution.find("configuration")
            return parse_xml(b"<configuration/>", "no configuration") if settings is None else settings
        return None

    def compilation(self, output: str | None = None, *, tests: bool = False) -> outputs.Compilation:
        """`output` is a jar or folder that stands in for the class folder."""
        schemas = os.path.join(self.folder, "src", "test" if tests else "main")
        awaited = self._runs_a_generator and generators.has_yet_to_run(schemas, [self.target])
        return outputs.Compilation(self.sources(tests=tests), [output or self.classes(tests=tests)], awaited)

    @cached_property
    def _runs_a_generator(self) -> bool:
        if text_of(self.pom.root, "packaging") == "pom":
            return False
        plugins = (plugin for pom in self.pom.lineage() for plugin in pom.root.findall("build/plugins/plugin"))
        return any(
            generators.names_a_generator(text_of(plugin, "artifactId"))
            or any(text_of(run, "phase") == "generate-sources" for run in plugin.findall("executions/execution"))
            for plugin in plugins
        )

    @property
    def target(self) -> str:
        return self._path(self.pom.inherited("build/directory") or "target")

    def _path(self, text: str) -> str:
        return os.path.realpath(os.path.join(self.folder, self.pom.expand(text)))

    def _assemblies_in_place(self) -> Iterator[dict[str, str]]:
        """An assembly with no id in its name takes the place of the module's jar, if it is a jar too."""
        for run in self._runs("maven-assembly-plugin", "single"):
            is_jar = "jar-with-dependencies" in run.get("descriptorRefs", "") or "jar" in run.get("formats", "")
            if is_jar and run.get("appendAssemblyId") == "false" and run.get("attach") != "false":
                yield run

    def _runs(self, artifact: str, goal: str) -> Iterator[dict[str, str]]:
        """The settings of each execution of a plugin's goal. A setting that is a list has one item to a line."""
        return (_settings(plugin, execution) for plugin, execution in self._executions(artifact, goal))

    def _executions(self, artifact: str, goal: str) -> Iterator[tuple[Xml, Xml]]:
        """Each execution of a plugin's goal that is not turned off, after its plugin."""
        for plugin in self.pom.plugins(artifact):
            for execution in plugin.findall("executions/execution"):
                goals = [text_of(x, ".") for x in execution.findall("goals/goal")]
                is_off = text_of(execution, "phase") == "none" or _settings(plugin, execution).get("skip") == "true"
                if goal in goals and not is_off:
                    yield plugin, execution


def _settings(plugin: Xml, execution: Xml) -> dict[str, str]:
    stated = [*plugin.findall("configuration/*"), *execution.findall("configuration/*")]
    return {x.tag: "\n".join(text_of(y, ".") for y in x.iter("*")).strip() for x in stated}
