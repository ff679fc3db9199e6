"""The smallest edit to a Gradle build's files that gives a jar another version, or takes it away."""

import glob
import os
import re
from collections.abc import Sequence
from functools import cached_property

from cpscan.inputs.builds import gradle_layout, snippets
from cpscan.inputs.builds.build_text import BuildText
from cpscan.inputs.builds.declarations import BuildFiles, module_of
from cpscan.inputs.builds.editing import Draft, Wanted
from cpscan.inputs.builds.gradle_log import SIBLING
from cpscan.inputs.builds.gradle_versions import Spelling, code_of, spellings
from cpscan.model.coordinate import Coordinate
from cpscan.model.launch import Dependency, Location
from cpscan.model.phrases import some
from cpscan.model.plan import Step
from cpscan.model.releases import is_bom_of, is_newer, same_publisher

_SPRINGS_PLUGIN = re.compile(r"io\.spring\.dependency-management|spring\.dependency\.management")
_BOM = re.compile(r".*(?::|[:-](?:bom|dependencies|platform))")


class GradleEditor:
    def __init__(self, files: BuildFiles, draft: Draft) -> None:
        self._files, self._draft = files, draft
        self._script = draft.open(files.build.file, BuildText) if files.build.file else None

    def is_pinned(self, module: str) -> bool:
        """Whether a line of the build is there only to override this version."""
        return self.declares(module) and not self._is_direct(module)

    def pin_of(self, module: str) -> Location | None:
        pins = (x for x in self._spellings if x.module == module and self.is_pinned(module))
        return next((spelling.file.location(spelling.start) for spelling in pins), None)

    def declares(self, module: str) -> bool:
        return any(spelling.module == module for spelling in self._spellings)

    def unpinned_version(self, module: str) -> str | None:
        """Gradle takes the highest version that anything asks for, and the graph shows those."""
        return None

    def set_versions(self, wanted: Sequence[Wanted]) -> list[Step]:
        steps, undeclared = [], []
        for one in wanted:
            changed = self._change_declarations(one)
            steps += changed
            if one.forced or not (changed or one.follows):
                undeclared.append(one)
        return steps + self._constrain(undeclared)

    def remove(self, jar: Coordinate, declarations: Sequence[Dependency]) -> bool:
        """An exclusion from every configuration also takes away a direct dependency, wherever that is declared."""
        if not self._script:
            return False
        notation = rf"""["']{re.escape(jar.module)}(?::[^"'\n]*)?["']"""
        lines = list(re.finditer(rf"(?m)(?<![^\s])\w+[ (]+{notation}\)?(?=[ \t]*\r?$)", code_of(self._script)))
        if len(lines) == len(declarations) == 1 and module_of(declarations[0].target) == jar.module:
            self._script.delete(*lines[0].span())
        else:
            self._script.append(snippets.gradle_exclude(jar, self._files.build.language))
        return True

    def move_first(self, jar: Coordinate) -> bool:
        """Gradle's order follows from the whole graph, so no one line decides it."""
        return False

    def _change_declarations(self, wanted: Wanted) -> list[Step]:
        jar = wanted.jar
        own = [x for x in self._spellings if x.module == jar.module]
        deciding = [x for x in own if x.version == jar.version]
        # Gradle takes the highest version, so raising a declaration that has lost is enough too.
        deciding = deciding or [x for x in own if is_newer(wanted.version, jar.version)][:1]
        if deciding := [x for x in deciding if self._serves_only(x, jar.module)]:
            return [self._change(spelling, spelling.module, wanted.version, jar) for spelling in deciding]
        boms = (x for x in self._spellings if _BOM.fullmatch(x.module) and _is_released_with(x, jar))
        return [self._change(x, _name_of_bom(x.module), wanted.family_version, jar) for x in boms]

    def _serves_only(self, spelling: Spelling, module: str) -> bool:
        sharing = (x for x in self._spellings if (x.file, x.start) == (spelling.file, spelling.start))
        return all(same_publisher(x.module, module) for x in sharing)

    def _change(self, spelling: Spelling, subject: str, version: str, jar: Coordinate) -> Step:
        spelling.file.replace(spelling.start, spelling.end, version)
        text = f"change {spelling.holder or subject} from {spelling.version} to {version}"
        return Step(text, (jar.module,), spelling.file.location(spelling.start))

    def _constrain(self, wanted: Sequence[Wanted]) -> list[Step]:
        if not wanted:
            return []
        notations = [f"{one.jar.module}:{one.version}" for one in wanted]
        if any(_SPRINGS_PLUGIN.search(code_of(file)) for file in self._texts):
            verb, snippet = "manage", snippets.gradle_managed(notations)
        elif any(one.forced or is_newer(one.jar.version, one.version) for one in wanted):
            verb, snippet = "force", snippets.gradle_forced(notations)  # a constraint can only raise a version
        else:
            verb, snippet = "add a constraint for", snippets.gradle_constraints(notations)
        location = None
        if self._script:
            self._script.append(snippet)
            location = Location(self._script.path, self._script.location(len(self._script.text.rstrip())).line)
        for one in wanted:
            if self._asks_for_this_version(one.jar) and not self.declares(one.jar.module):
                self._draft.by_hand = f"the build computes the version of {one.jar.module}, or sets it in a plugin"
        return [Step(f"{verb} {some(notations)}", tuple(one.jar.module for one in wanted), location, snippet)]

    def _asks_for_this_version(self, jar: Coordinate) -> bool:
        """Whether the build depends on it with a version, as against leaving that to a platform."""
        without_version = re.compile(rf"""["']{re.escape(jar.module)}["']|name\s*[:=]\s*["']{jar.artifact}["']""")
        return self._is_direct(jar.module) and not any(without_version.search(code_of(x)) for x in self._texts)

    def _is_direct(self, module: str) -> bool:
        edges = (edge for edge in self._files.build.dependencies if module_of(edge.target) == module)
        return any(edge.source == self._files.build.root or edge.source.startswith(SIBLING) for edge in edges)

    @cached_property
    def _spellings(self) -> list[Spelling]:
        return list(spellings(self._texts))

    @cached_property
    def _texts(self) -> list[BuildText]:
        """The project's own files first, then those of the projects that it uses, then the root's."""
        if not self._script:
            return []
        folder = os.path.dirname(self._script.path)
        root = gradle_layout.root_of(folder)
        siblings = sorted({x.source for x in self._files.build.dependencies if x.source.startswith(SIBLING)})
        paths = [
            self._script.path,
            os.path.join(folder, "gradle.properties"),
            *map(self._files.file_of, siblings),
            gradle_layout.build_file(root),
            os.path.join(root, "gradle.properties"),
            *sorted(glob.glob(os.path.join(glob.escape(root), "gradle", "*.versions.toml"))),
        ]
        return [self._draft.open(path, BuildText) for path in dict.fromkeys(paths) if path and os.path.isfile(path)]


def _is_released_with(bom: Spelling, jar: Coordinate) -> bool:
    return is_bom_of(bom.module.partition(":")[0], bom.version, jar)


def _name_of_bom(module: str) -> str:
    return f"the plugin {module[:-1]}" if module.endswith(":") else f"the BOM {module}"
