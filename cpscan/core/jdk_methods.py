"""The methods of the JDK that find, create and call things by name. They are known by their signatures."""

from typing import Final, final

from mypy_extensions import i64

from cpscan.core.columns import HashTable
from cpscan.core.hashing import signature_of


@final
class Role:
    NONE: Final = 0
    FOR_NAME: Final = 1  # loads and initialises
    LOAD_CLASS: Final = 2  # loads, and initialises only if it is told to
    NEW_INSTANCE: Final = 3
    INVOKE: Final = 4
    LOAD_SERVICE: Final = 5
    FIND_MEMBER: Final = 6
    FIND_HANDLE: Final = 7
    LIST_MEMBERS: Final = 8
    READ_RESOURCE: Final = 9
    READ_ALL_RESOURCES: Final = 10
    SET_PROPERTY: Final = 11
    COUNT: Final = 12


_STRING: Final = "Ljava/lang/String;"
_CLASS: Final = "Ljava/lang/Class;"
_OBJECT: Final = "Ljava/lang/Object;"
_LOADER: Final = "Ljava/lang/ClassLoader;"
_FIND_HANDLE: Final = f"({_CLASS}{_STRING}Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/MethodHandle;"

# Such as getDeclaredMethods, by signature.
LISTINGS: Final[dict[int, str]] = {
    signature_of(f"{get}{kind}s", f"()[Ljava/lang/reflect/{kind};"): f"{get}{kind}s"
    for get in ("get", "getDeclared")
    for kind in ("Method", "Field", "Constructor")
}
CONSTRUCTOR: Final[i64] = signature_of("<init>", "()V")
CLASS_INITIALISER: Final[i64] = signature_of("<clinit>", "()V")


def _roles() -> HashTable:
    methods = [
        (Role.FOR_NAME, "forName", f"({_STRING}){_CLASS}"),
        (Role.LOAD_CLASS, "forName", f"({_STRING}Z{_LOADER}){_CLASS}"),
        (Role.LOAD_CLASS, "loadClass", f"({_STRING}){_CLASS}"),
        (Role.NEW_INSTANCE, "newInstance", f"(){_OBJECT}"),
        (Role.NEW_INSTANCE, "newInstance", f"([{_OBJECT}){_OBJECT}"),
        (Role.INVOKE, "invoke", f"({_OBJECT}[{_OBJECT}){_OBJECT}"),
        (Role.LOAD_SERVICE, "load", f"({_CLASS})Ljava/util/ServiceLoader;"),
        (Role.LOAD_SERVICE, "load", f"({_CLASS}{_LOADER})Ljava/util/ServiceLoader;"),
        (Role.FIND_HANDLE, "findStatic", _FIND_HANDLE),
        (Role.FIND_HANDLE, "findVirtual", _FIND_HANDLE),
        (Role.SET_PROPERTY, "setProperty", f"({_STRING}{_STRING}){_STRING}"),
    ]
    for get in ("get", "getDeclared"):
        methods.append((Role.FIND_MEMBER, f"{get}Method", f"({_STRING}[{_CLASS})Ljava/lang/reflect/Method;"))
    for get in ("get", "getSystem"):
        methods.append((Role.READ_RESOURCE, f"{get}Resource", f"({_STRING})Ljava/net/URL;"))
        methods.append((Role.READ_RESOURCE, f"{get}ResourceAsStream", f"({_STRING})Ljava/io/InputStream;"))
        methods.append((Role.READ_ALL_RESOURCES, f"{get}Resources", f"({_STRING})Ljava/util/Enumeration;"))
    roles = HashTable(256)
    for role, name, descriptor in methods:
        roles.put(signature_of(name, descriptor), role)
    for signature in LISTINGS:
        roles.put(signature, Role.LIST_MEMBERS)
    return roles


_ROLES: Final = _roles()


def role_of(signature: i64) -> i64:
    return _ROLES.get(signature, Role.NONE)
