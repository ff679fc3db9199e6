"""Provider-configuration files, as ServiceLoader reads them. Names are in internal form."""

from cpscan.formats.names import SERVICES, internal_name


def service_named_by(resource: str) -> str | None:
    """None for a resource that ServiceLoader never reads."""
    name = resource.removeprefix(SERVICES)
    return internal_name(name) if resource.startswith(SERVICES) and name and "/" not in name else None


def service_of(resource: str) -> str | None:
    """Only for a file that can be merged line by line. Groovy keeps one of another format in the same folder."""
    return None if resource.endswith(".ExtensionModule") else service_named_by(resource)


def providers_in(data: bytes) -> list[str]:
    names = (line.partition("#")[0].strip() for line in data.decode(errors="replace").splitlines())
    return list(dict.fromkeys(map(_provider, filter(None, names))))


def _provider(name: str) -> str:
    """ServiceLoader refuses these two, which would read as sound names: they get one that no class has."""
    if name.startswith("\ufeff"):
        return f"{internal_name(name[1:])} (after a byte order mark)".lstrip()
    return f"{internal_name(name)} (written with slashes)" if "/" in name else internal_name(name)
