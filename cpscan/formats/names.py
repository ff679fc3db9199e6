"""Class names and descriptors (JVMS 4.2, 4.3), and how Java source writes them."""

import re
from functools import lru_cache

_FIELD_TYPE = re.compile(r"\[*(?:L[^;]*;|[A-Z])")
_PRIMITIVES = dict(zip("BCDFIJSZV", ["byte", "char", "double", "float", "int", "long", "short", "boolean", "void"]))

SERVICES = "META-INF/services/"  # the folder of provider-configuration files


def package_of(name: str) -> str:
    return name.rpartition("/")[0]


def is_under(package: str, parent: str) -> bool:
    """Whether it is that package or one below it. Nothing but itself is under the unnamed package."""
    return package == parent or package.startswith(f"{parent}/")


def binary_name(name: str) -> str:
    return name.replace("/", ".")


def internal_name(name: str) -> str:
    return name.replace(".", "/")


@lru_cache(maxsize=1 << 16)
def types_in(descriptor: str) -> tuple[str, ...]:
    """A method's parameter types and then its return type, or a field's type."""
    return tuple(_FIELD_TYPE.findall(descriptor))


def classes_in(descriptor: str) -> list[str]:
    return [type_.lstrip("[")[1:-1] for type_ in types_in(descriptor) if type_.endswith(";")]


def java_type(type_: str) -> str:
    element = type_.lstrip("[")
    return _PRIMITIVES.get(element, binary_name(element[1:-1])) + "[]" * (len(type_) - len(element))


def java_member(name: str, descriptor: str, owner: str = "") -> str:
    """As in `void lib.Text.trim(int)`."""
    *parameters, result = [java_type(type_) for type_ in types_in(descriptor)] or ["?"]
    qualified = f"{binary_name(owner)}.{name}" if owner else name
    return f"{result} {qualified}" + (f"({', '.join(parameters)})" if descriptor.startswith("(") else "")
