"""The classes that Spring Boot names, and Spring's conditions on them."""

import re
from collections.abc import Iterator
from enum import Enum

from cpscan.core.classfile import ClassFile
from cpscan.formats.annotations import Annotations, read_annotations
from cpscan.formats.names import internal_name
from cpscan.loading.engine import Engine
from cpscan.loading.entries import Entry
from cpscan.loading.loaders import Loader
from cpscan.model.errors import FormatError

_FACTORIES, _IMPORTS = "META-INF/spring.factories", re.compile(r"META-INF/spring/[^/]*AutoConfiguration\.imports")
_CONDITION = "Lorg/springframework/boot/autoconfigure/condition/Conditional"
_IMPORT = "Lorg/springframework/context/annotation/Import;"


class Condition(Enum):
    HOLDS = 0
    UNKNOWN = 1
    FAILS = 2


def spring_classes(entry: Entry) -> Iterator[str]:
    for name in entry.resources:
        if name == _FACTORIES or (name.endswith(".imports") and _IMPORTS.fullmatch(name)):
            text = re.sub(r"(?m)[#!].*$", "", entry.read_resource(name).decode(errors="replace"))
            values = re.sub(r"(?m)^[^=\r\n]*=", "", text)
            yield from map(internal_name, re.findall(r"[\w$]+(?:\.[\w$]+)+", values))


def annotations_of(file: ClassFile, attributes: dict[str, bytes]) -> Annotations:
    try:
        return read_annotations(file, attributes)
    except FormatError:
        return {}


def condition_of(annotations: Annotations, engine: Engine, loader: Loader) -> Condition:
    """Only a condition on a class can be settled from the classpath."""
    condition = Condition.HOLDS
    for type_, elements in annotations.items():
        if type_ in (f"{_CONDITION}OnClass;", f"{_CONDITION}OnMissingClass;"):
            names = [_class_in(value) for values in elements.values() for value in values]
            if any((engine.find(loader, name, assume=False) is None) == type_.endswith("OnClass;") for name in names):
                return Condition.FAILS
        elif "/Conditional" in type_ or type_.endswith("/Profile;"):
            condition = Condition.UNKNOWN
    return condition


def imported_by(annotations: Annotations) -> list[str]:
    return [_class_in(value) for value in annotations.get(_IMPORT, {}).get("value", ())]


def _class_in(value: str) -> str:
    return value[1:-1] if value.endswith(";") else internal_name(value)
