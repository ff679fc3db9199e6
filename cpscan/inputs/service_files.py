"""The names in a provider-configuration file, in internal form."""

from cpscan.formats.names import SERVICES, internal_name


def service_of(resource: str) -> str | None:
    """None for another resource. Some libraries keep files of other formats under the same folder."""
    name = resource.removeprefix(SERVICES)
    is_service = resource.startswith(SERVICES) and "/" not in name and not name.endswith(".ExtensionModule")
    return internal_name(name) if is_service and name else None


def providers_in(data: bytes) -> list[str]:
    names = (line.partition("#")[0].strip() for line in data.decode(errors="replace").splitlines())
    return list(dict.fromkeys(map(internal_name, filter(None, names))))
