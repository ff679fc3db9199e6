"""The verbs of rules/frameworks/*.toml, which docs/contributing.md describes. Classes have their binary names."""

from functools import cache
from typing import Literal

from msgspec import Struct, toml

from cpscan.model.shipped import PACKS

Names = tuple[str, ...]


class Rule(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    source: str  # where the framework documents or does this
    case: str  # the test in which a JVM confirms it


class ForSomeLaunches(Rule, frozen=True, kw_only=True):
    present: Names = ()  # the rule holds only if all of these classes are there
    absent: Names = ()  # and none of these


class Component(Rule, frozen=True, kw_only=True):
    """A class with one of the annotations, on itself or on a member, is created and called by the framework."""

    annotations: Names


class Callback(Rule, frozen=True, kw_only=True):
    """A component's method with one of the annotations is called, even if it is private or inherited."""

    annotations: Names
    makes_bean: bool = False  # what it returns has its callbacks called, and is introspected


class Import(Rule, frozen=True, kw_only=True):
    """The classes that one of the annotations names are components too."""

    annotations: Names


class Condition(ForSomeLaunches, frozen=True, kw_only=True):
    """What an annotation says of whether its class or method is used. The first rule that fits decides."""

    annotations: Names
    having: str = ""  # it fits only if an element has this value
    needs_classes: Names = ()  # the elements that name classes which must be there
    shuns_classes: Names = ()  # and those that name classes which must not
    # The annotation names classes. One that extends a key here combines the conditions on its nested classes.
    combining: dict[str, Literal["all", "any", "none"]] = {}
    otherwise: Literal[
        "holds", "holds-by-default", "holds-unless-replaced", "may-hold", "property", "unknown", "fails"
    ] = "holds"
    settings: Names = ()  # the resources in which an application may set a property


class Resource(ForSomeLaunches, frozen=True, kw_only=True):
    """Resources name classes, which the framework creates."""

    paths: Names  # shell globs
    when: Names = ()  # once one of these is used: a class, `class#method`, or an annotation on a component
    pattern: str = ".+"  # the parts of the text in which to look for names
    names_in_path: bool = False  # the file's own name is that of the class
    copies: Literal["all", "first", "application", "web-application"] = "all"
    own_classes_only: bool = False  # a library's copy counts only for the classes of that library
    calls: Names = ()  # the methods that are then called, by name; `*` for all that are not private
    sureness: Literal["sure", "likely", "guess"] = "likely"
    must_load: bool = False  # the framework does not pass over a class that it cannot load
    unless_property: str = ""  # a system property that is asked first


class Lookup(Rule, frozen=True, kw_only=True):
    """A static method of each service creates the first provider, unless the property of its name is set."""

    services: Names
    methods: Names
    calls: Names = ()

    def as_resources(self) -> list[Resource]:
        return [
            Resource(
                source=self.source,
                case=self.case,
                paths=(f"META-INF/services/{service}",),
                when=tuple(f"{service}#{method}" for method in self.methods),
                pattern=r"\A\s*(\S+)",
                copies="first",
                calls=self.calls,
                sureness="sure",
                unless_property=service,
            )
            for service in self.services
        ]


class Introspection(Rule, frozen=True, kw_only=True):
    """The members of a component with one of the annotations are listed, and those of its superclasses."""

    annotations: Names
    listings: Names  # such as getDeclaredMethods
    generic_types_of: Names = ()  # the annotations of the methods whose generic types are read too


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    component: tuple[Component, ...] = ()
    callback: tuple[Callback, ...] = ()
    imports: tuple[Import, ...] = ()
    condition: tuple[Condition, ...] = ()
    resource: tuple[Resource, ...] = ()
    lookup: tuple[Lookup, ...] = ()
    introspection: tuple[Introspection, ...] = ()


@cache
def shipped_rules() -> Rules:
    files = [toml.decode(path.read_bytes(), type=Rules) for path in sorted(PACKS.glob("frameworks/*.toml"))]
    return Rules(*(sum((getattr(file, verb) for file in files), ()) for verb in Rules.__struct_fields__))
