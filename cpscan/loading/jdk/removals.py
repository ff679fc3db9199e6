"""The packages that a runtime lacks: those that Java has dropped since 8, and those that `jlink` left out."""

from functools import cache

from cpscan.loading.jdk.layout import Jdk

_ROOTS = ("java", "sun/", "com/sun/", "jdk/", "org/omg/")


def has_left(jdk: Jdk, package: str) -> bool:
    if jdk.release == 8 or not package.startswith(_ROOTS):
        return False
    return package in _java_8_packages() and not any(package in module.packages for module in jdk.modules)


def module_left_out(jdk: Jdk, package: str) -> str | None:
    """The module that has the package in a whole JDK of this release, if this runtime lacks that module."""
    if jdk.release == 8 or not package.startswith((*_ROOTS, "org/w3c/", "org/xml/", "org/ietf/")):
        return None
    name = _modules_by_package(jdk.release).get(package)
    return None if any(module.descriptor.name == name for module in jdk.modules) else name


@cache
def _modules_by_package(release: int) -> dict[str, str]:
    from cpscan.loading.jdk.table import nearest_in_table, table_jdk

    modules = table_jdk(release).modules
    if nearest_in_table(release) != release:  # it may have dropped what the table's release had
        kept = {module.descriptor.name for module in table_jdk(None).modules}
        modules = [module for module in modules if module.descriptor.name in kept]
    return {package: module.descriptor.name for module in modules for package in module.packages}


@cache
def _java_8_packages() -> frozenset[str]:
    from cpscan.loading.jdk.table import table_jdk

    return table_jdk(8).open_to_class_path
