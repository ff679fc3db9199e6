"""The smallest edit to a Maven build's POMs that gives a jar another version, or takes it away."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from cpscan.inputs.builds import snippets
from cpscan.inputs.builds.declarations import BuildFiles, module_of
from cpscan.inputs.builds.editing import Draft, Wanted
from cpscan.inputs.builds.pom import Pom, read_pom
from cpscan.inputs.builds.pom_text import Node, PomText
from cpscan.inputs.builds.published import Management, Published, parent_of
from cpscan.model.coordinate import Coordinate
from cpscan.model.launch import Dependency, Location
from cpscan.model.plan import Step
from cpscan.model.releases import is_bom_of, same_publisher

_DIRECT = "dependencies"
_MANAGED = "dependencyManagement/dependencies"
_PROPERTY = re.compile(r"\$\{([^}]+)\}")


class PomEditor:
    """Edits for the module that `owner` names: by default, the one whose classpath it is."""

    def __init__(self, files: BuildFiles, published: Published, draft: Draft, owner: str | None = None) -> None:
        self._files, self._published, self._draft = files, published, draft
        file = files.file_of(owner or files.build.root)
        pom = read_pom(file) if file else None
        self._poms = [draft.open(ancestor.path, PomText) for ancestor in pom.lineage()] if pom else []
        self._effective = published.effective(pom.path) if pom else None

    def is_pinned(self, module: str) -> bool:
        """Whether a line of the build is there only to override this version."""
        if self._version_in(_DIRECT, module):
            return False
        return bool(self._version_in(_MANAGED, module) or self._override(module))

    def pin_of(self, module: str) -> Location | None:
        node = self._version_in(_MANAGED, module) or self._override(module)
        return node.file.location(node.start) if node and self.is_pinned(module) else None

    def declares(self, module: str) -> bool:
        return any(x._version_in(_DIRECT, module) or x.is_pinned(module) for x in [self, *self._siblings(module)])

    def unpinned_version(self, module: str) -> str | None:
        """The version that a parent or a BOM would give it, if the build's own POMs said nothing."""
        if override := self._override(module):
            inherited = (pom.root.findtext(f"properties/{override.tag}") for pom in self._outside_parents())
            return next(filter(None, inherited), None)
        management = self._from_outside(module)
        return management.version if management else None

    def set_versions(self, wanted: Sequence[Wanted]) -> list[Step]:
        boms = list(filter(None, map(self._bom_above, wanted)))
        return [step for one in wanted for step in self._set_version(one, boms)]

    def remove(self, jar: Coordinate, declarations: Sequence[Dependency]) -> bool:
        """Deletes the jar's own declarations and excludes it from the others. False if one was not found."""
        for edge in declarations:
            declared = self._for(edge.source)._entry(_DIRECT, module_of(edge.target))
            if not declared:
                return False
            if module_of(edge.target) == jar.module:
                declared.delete()
            else:
                declared.file.add(declared, "exclusions", snippets.maven_exclusion(jar.module))
        return bool(declarations)

    def move_first(self, jar: Coordinate) -> bool:
        if not self._poms:
            return False
        pom = self._poms[0]
        if (declared := self._entry(_DIRECT, jar.module)) and declared.file is pom:
            declared.delete()
        known = self._files.find(self._files.build.root, str(jar))
        pom.add(pom.root, _DIRECT, snippets.maven_dependency(jar, known), first=True)
        return True

    def _set_version(self, wanted: Wanted, boms: Sequence[Coordinate]) -> list[Step]:
        module = wanted.jar.module
        if version := self._version_in(_DIRECT, module):
            return [self._change(version, module, wanted, share=not wanted.forced)]
        if version := self._version_in(_MANAGED, module):
            return [self._change_pin(version, wanted)]
        if wanted.forced:
            return [self._pin(wanted)]
        if management := self._from_outside(module):
            return [self._overrule(management, wanted)]
        # A sibling that already asks for the version has lost to a nearer dependency, so only a pin helps.
        siblings = (x for x in self._siblings(module) if not x._states(module, wanted.version))
        if declaring := [x for x in siblings if x.declares(module)]:
            return [step for sibling in declaring for step in sibling._set_version(wanted, boms)]
        bom = next((bom for bom in boms if _is_released_with(bom, wanted.jar)), None)
        return [] if wanted.follows else [self._import(bom, wanted) or self._pin(wanted)]

    def _states(self, module: str, version: str) -> bool:
        stated = self._version_in(_DIRECT, module) or self._version_in(_MANAGED, module)
        return stated is not None and self._expand(stated.value) == version

    def _change_pin(self, version: Node, wanted: Wanted) -> Step:
        module, entry = wanted.jar.module, self._entry(_MANAGED, wanted.jar.module)
        assert entry
        says_no_more = {child.tag for child in entry.children} == {"groupId", "artifactId", "version"}
        is_literal = not _PROPERTY.search(version.value)
        if says_no_more and is_literal and not wanted.forced and self._would_get(module, wanted.version):
            entry.delete()
            text = f"delete the pin of {module} to {version.value}, which gives it {wanted.version}"
            return Step(text, (module,), entry.file.location(version.start))
        return self._change(version, module, wanted, share=not wanted.forced)

    def _would_get(self, module: str, version: str) -> bool:
        if unpinned := self.unpinned_version(module):
            return unpinned == version
        edges = [edge for edge in self._files.build.dependencies if module_of(edge.target) == module]
        is_declared = any(x._entry(_DIRECT, module) for x in [self, *self._siblings(module)])
        return not is_declared and version == next((edge.requested for edge in self._nearest(edges)), None)

    def _nearest(self, edges: list[Dependency]) -> Iterator[Dependency]:
        """In the order in which Maven prefers the versions that they ask for."""
        reached = [self._files.build.root]
        for node in reached:
            yield from (edge for edge in edges if edge.source == node)
            reached += (
                x.target for x in self._files.build.dependencies if x.source == node and x.target not in reached
            )

    def _overrule(self, management: Management, wanted: Wanted) -> Step:
        """For a version that a parent or a BOM from outside the build decides."""
        jar, top = wanted.jar, self._poms[-1]
        as_family = wanted._replace(version=wanted.family_version)
        own_boms = [bom for bom in management.boms if _is_released_with(bom, jar)]
        is_local = self._is_local(management)
        if is_local and management.boms[0] in own_boms and (version := self._version_in(_MANAGED, own_boms[0].module)):
            return self._change(version, f"the BOM {own_boms[0].module}", as_family)
        parent, version = parent_of(self._lineage_top()), top.root.find("parent/version")
        if not is_local and parent and version and _is_released_with(parent, jar):
            return self._change(version, f"the parent {parent.module}", as_family)
        name = _PROPERTY.fullmatch(management.stated)
        if not is_local and name and (not management.boms or management.boms[0] in own_boms):
            return self._set_parents_property(name[1], as_family)
        return self._import(next(iter(own_boms), None), wanted) or self._pin(wanted)

    def _set_parents_property(self, name: str, wanted: Wanted) -> Step:
        module, top = wanted.jar.module, self._poms[-1]
        if not (override := self._property(name)):
            snippet = f"<{name}>{wanted.version}</{name}>"
            top.add(top.root, "properties", snippet)
            place = top.root.find("properties") or top.root
            text = f"set the parent's property {name} to {wanted.version}"
            return Step(text, (module,), top.location(place.start), snippet)
        if self.unpinned_version(module) == wanted.version and not any(f"${{{name}}}" in x.text for x in self._poms):
            override.delete()
            text = f"delete the property {name}, so that the parent's {wanted.version} applies"
            return Step(text, (module,), override.file.location(override.start))
        return self._change(override, f"the property {name}", wanted)

    def _change(self, version: Node, subject: str, wanted: Wanted, *, share: bool = True) -> Step:
        """`share`: a property may be changed in its place, with all else that uses it."""
        followed = set()
        while share and (name := _PROPERTY.fullmatch(version.value)) and name[1] not in followed:
            followed.add(name[1])
            if not (definition := self._property(name[1])) or not self._serves_only(name[0], wanted.jar.module):
                break
            version, subject = definition, f"the property {name[1]}"
        version.set_value(wanted.version)
        text = f"change {subject} from {self._expand(version.value)} to {wanted.version}"
        return Step(text, (wanted.jar.module,), version.file.location(version.start))

    def _serves_only(self, reference: str, module: str) -> bool:
        """Whether a property gives the version of this publisher's artifacts, and of nothing else."""
        for pom in self._poms:
            if reference in (pom.root.value_of("version"), pom.root.value_of("parent/version")):
                return False
            for entry in [*pom.root.find_all(f"{_DIRECT}/dependency"), *pom.root.find_all(f"{_MANAGED}/dependency")]:
                if entry.value_of("version") == reference and not same_publisher(self._module_of(entry), module):
                    return False
        return True

    def _bom_above(self, wanted: Wanted) -> Coordinate | None:
        """A family's BOM can be a parent of its members, as Jackson's is."""
        pom = self._published.pom(wanted.jar)
        parents = filter(None, map(parent_of, pom.lineage if pom else ()))
        return next((x for x in parents if x.artifact.endswith("-bom") and _is_released_with(x, wanted.jar)), None)

    def _import(self, bom: Coordinate | None, wanted: Wanted) -> Step | None:
        if not bom or wanted.is_alone:
            return None
        snippet = snippets.maven_import(replace(bom, version=wanted.family_version))
        return self._manage(f"import the BOM {bom.module} {wanted.family_version}, ahead of any other", snippet, wanted)

    def _pin(self, wanted: Wanted) -> Step:
        snippet = snippets.maven_dependency(wanted.jar, version=wanted.version)
        return self._manage(f"pin {wanted.jar.module} to {wanted.version}", snippet, wanted)

    def _manage(self, text: str, snippet: str, wanted: Wanted) -> Step:
        """In the topmost POM, so that the modules that use this one get the same version."""
        location = None
        if self._poms:
            top = self._poms[-1]
            top.add(top.root, _MANAGED, snippet, first=True)
            location = top.location((top.root.find("dependencyManagement") or top.root).start)
        return Step(text, (wanted.jar.module,), location, snippets.maven_managed(snippet))

    def _override(self, module: str) -> Node | None:
        """A property of the build that overrides the one by which its parent sets this version."""
        management = self._from_outside(module)
        name = _PROPERTY.fullmatch(management.stated) if management and not self._is_local(management) else None
        return self._property(name[1]) if name else None

    def _from_outside(self, module: str) -> Management | None:
        found = self._effective.managements(module) if self._effective else ()
        return next((x for x in found if x.boms or not self._is_local(x)), None)

    def _is_local(self, management: Management) -> bool:
        return any(pom.path == management.owner.path for pom in self._poms)

    def _lineage_top(self) -> Pom:
        assert self._effective
        return self._effective.lineage[len(self._poms) - 1]

    def _outside_parents(self) -> list[Pom]:
        return self._effective.lineage[len(self._poms) :] if self._effective else []

    def _siblings(self, module: str) -> list["PomEditor"]:
        """The other modules of the build that depend on it."""
        sources = {edge.source for edge in self._files.whole_graph.dependencies if module_of(edge.target) == module}
        own_file = self._poms[0].path if self._poms else None
        others = (x for x in sorted(sources) if x != self._files.build.root and own_file == self._files.build.file)
        return [self._for(source) for source in others if self._files.file_of(source) not in (None, own_file)]

    def _for(self, owner: str) -> "PomEditor":
        return PomEditor(self._files, self._published, self._draft, owner)

    def _version_in(self, section: str, module: str) -> Node | None:
        entry = self._entry(section, module)
        return entry.find("version") if entry else None

    def _entry(self, section: str, module: str) -> Node | None:
        paths = (f"{section}/dependency", f"profiles/profile/{section}/dependency")
        entries = (entry for path in paths for pom in self._poms for entry in pom.root.find_all(path))
        return next((entry for entry in entries if self._module_of(entry) == module), None)

    def _property(self, name: str) -> Node | None:
        return next(filter(None, (pom.root.find(f"properties/{name}") for pom in self._poms)), None)

    def _module_of(self, entry: Node) -> str:
        return self._expand(f"{entry.value_of('groupId')}:{entry.value_of('artifactId')}")

    def _expand(self, text: str) -> str:
        return self._effective.expand(text) if self._effective else text


def _is_released_with(bom: Coordinate, jar: Coordinate) -> bool:
    return is_bom_of(bom.group, bom.version, jar)
