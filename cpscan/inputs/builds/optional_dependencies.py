"""A library as a consumer has it who adds none of its `optional` dependencies."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from cpscan.core.classfile import PRIVATE, PUBLIC, SYNTHETIC, ClassFile, Tag
from cpscan.formats.archive import Archives
from cpscan.formats.names import binary_name, internal_name
from cpscan.inputs.builds import consumers
from cpscan.inputs.launches import amend, loader_of
from cpscan.inputs.shading.ingredients import tree_of
from cpscan.model.errors import FormatError
from cpscan.model.launch import Launch, PathElement

_LINKAGE_ERRORS = {"java/lang/NoClassDefFoundError", "java/lang/LinkageError"}


@dataclass(frozen=True)
class _Class:
    name: str
    is_public: bool
    is_annotated: bool
    supertypes: set[str]
    api: set[str]  # the types in the descriptors of its members, but for private ones
    uses: set[str]
    strings: set[str]  # spelt as internal names


def without(optional: Collection[str], launch: Launch, archives: Archives) -> Iterator[Launch]:
    """`optional` are nodes of the build's graph. There is no such launch if own code uses none of them."""
    assert launch.build
    path = loader_of(launch).path
    passed_on = consumers.passed_on(launch.build, optional)
    own = [x for x in path if x.own and not x.node]
    absent = {name for x in path if x.node and x.node not in passed_on for name in _class_names(x, archives)}
    classes = [found for element in own for found in _classes(element, archives)]
    if all(x.uses.isdisjoint(absent) for x in classes):
        return
    if entry_points := tuple(map(binary_name, _entry_points(classes, absent))):
        # The other dependencies only satisfy references: their faults are those of the module's own class path.
        others = (replace(x, own=False, node=None) for x in path if x.node in passed_on)
        yield replace(
            amend(launch, path=tuple(replace(x, own=False) for x in own), components=entry_points),
            name=f"{launch.name} (without optional dependencies)",
            compile_only=(*others, *launch.compile_only),
            build=None,
            gaps=(),
        )


def _entry_points(classes: Sequence[_Class], absent: set[str]) -> list[str]:
    """The public classes that a consumer may use with no thought of the optional dependencies."""
    own = {x.name for x in classes}
    used = {name for x in classes for name in x.uses if _outermost(name) != _outermost(x.name)}
    tests = {x.name for x in classes if x.strings & absent or x.uses & _LINKAGE_ERRORS}
    # To name one of these is to name the dependency.
    of_the_dependency = absent | {x.name for x in classes if x.supertypes & absent}

    def is_opted_into(x: _Class) -> bool:
        """Its API names the dependency; or a framework, or the consumer, picks it as an implementation."""
        is_plug_in = bool(x.supertypes & own) and x.name not in used
        return bool((x.supertypes | x.api) & of_the_dependency) or x.is_annotated or is_plug_in

    def may_lie_behind_a_test(x: _Class) -> bool:
        """Such a class is judged where the library uses it."""
        return bool(tests) and x.name in used and x.name not in tests and x.uses.isdisjoint(tests)

    left_out = {x.name for x in classes if not x.is_public or is_opted_into(x) or may_lie_behind_a_test(x)}
    return [x.name for x in classes if left_out.isdisjoint({x.name, _outermost(x.name)})]


def _outermost(name: str) -> str:
    return name.partition("$")[0]


def _class_names(element: PathElement, archives: Archives) -> list[str]:
    tree = tree_of(element.path, archives)
    return [name.removesuffix(".class") for name in tree.files if name.endswith(".class")] if tree else []


def _classes(element: PathElement, archives: Archives) -> Iterator[_Class]:
    if tree := tree_of(element.path, archives):
        for name in sorted(tree.files):
            try:
                if name.endswith(".class"):
                    yield _summary(ClassFile(tree.read(name)))
            except FormatError:
                continue  # the module's own scan reports it


def _summary(file: ClassFile) -> _Class:
    def constants(tag: int) -> list[str]:
        return [file.named(index) for index in file.slots() if file.tag(index) == tag]

    descriptors = "".join(x.descriptor for x in file.members if not x.flags & (PRIVATE | SYNTHETIC))
    return _Class(
        file.name,
        is_public=bool(file.flags & PUBLIC),
        is_annotated="RuntimeVisibleAnnotations" in file.attributes and b"Lkotlin/Metadata;" not in file.data,
        supertypes=set(filter(None, [file.superclass, *file.interfaces])),
        api=set(re.findall(r"L([^;]+);", descriptors)),
        uses=set(constants(Tag.CLASS)),
        strings=set(map(internal_name, constants(Tag.STRING))),
    )
