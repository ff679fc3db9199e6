"""Module descriptors (JVMS 4.7.25)."""

from msgspec import Struct

from cpscan.core.classfile import ClassFile, u2s
from cpscan.model.errors import FormatError

MODULE_INFO = "module-info.class"
_OPEN = _TRANSITIVE = 0x20
_STATIC_PHASE = 0x40
_DO_NOT_RESOLVE_BY_DEFAULT = 0x1


class ModuleDescriptor(Struct, frozen=True, omit_defaults=True):
    """Packages and classes are in internal form. An export or opening with no targets is unqualified."""

    name: str
    requires: tuple[str, ...] = ()
    requires_static: tuple[str, ...] = ()
    transitive: tuple[str, ...] = ()
    exports: dict[str, tuple[str, ...]] = {}
    opens: dict[str, tuple[str, ...]] = {}
    uses: tuple[str, ...] = ()
    provides: dict[str, tuple[str, ...]] = {}
    packages: tuple[str, ...] | None = None
    main_class: str | None = None
    open: bool = False
    automatic: bool = False
    resolved_by_default: bool = True


def read_module_info(data: bytes) -> ModuleDescriptor:
    file = ClassFile(data)
    words = list(reversed(u2s(file.attributes.get("Module", b""))))

    def names() -> tuple[str, ...]:
        return tuple(file.named(words.pop()) for _ in range(words.pop()))

    def grants() -> dict[str, tuple[str, ...]]:
        rows = [(file.named(words.pop()), words.pop(), names()) for _ in range(words.pop())]
        return {package: targets for package, _, targets in rows}

    try:
        name, flags, _ = file.named(words.pop()), words.pop(), words.pop()
        requires = [(file.named(words.pop()), words.pop(), words.pop()) for _ in range(words.pop())]
        exports, opens, uses = grants(), grants(), names()
        provides = {file.named(words.pop()): names() for _ in range(words.pop())}
    except IndexError:
        raise FormatError("the Module attribute is absent or cut short") from None
    packages, main = file.attributes.get("ModulePackages"), file.attributes.get("ModuleMainClass")
    resolution = int.from_bytes(file.attributes.get("ModuleResolution", b""))
    return ModuleDescriptor(
        name=name,
        requires=tuple(module for module, how, _ in requires if not how & _STATIC_PHASE),
        requires_static=tuple(module for module, how, _ in requires if how & _STATIC_PHASE),
        transitive=tuple(module for module, how, _ in requires if how & _TRANSITIVE),
        exports=exports,
        opens=opens,
        uses=uses,
        provides=provides,
        packages=tuple(map(file.named, u2s(packages)[1:])) if packages else None,
        main_class=file.named(int.from_bytes(main)) if main else None,
        open=bool(flags & _OPEN),
        resolved_by_default=not resolution & _DO_NOT_RESOLVE_BY_DEFAULT,
    )
