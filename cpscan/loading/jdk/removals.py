"""The packages that Java 8 had and later releases do not."""

from functools import cache

from cpscan.loading.jdk.layout import Jdk

_ROOTS = ("java", "sun/", "com/sun/", "jdk/", "org/omg/")


def has_left(jdk: Jdk, package: str) -> bool:
    if jdk.release == 8 or not package.startswith(_ROOTS):
        return False
    return package in _java_8_packages() and not any(package in module.packages for module in jdk.modules)


@cache
def _java_8_packages() -> frozenset[str]:
    from cpscan.loading.jdk.table import table_jdk

    return table_jdk(8).open_to_class_path
