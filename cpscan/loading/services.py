"""Provider-configuration files, as ServiceLoader reads them."""

from cpscan.formats.names import SERVICES, internal_name
from cpscan.loading.entries import Entry


def service_files(entry: Entry) -> dict[str, tuple[str, ...]]:
    """The providers that the entry lists for each service, in internal form."""
    services = {}
    for name in entry.resources:
        if name.startswith(SERVICES) and "/" not in (service := name.removeprefix(SERVICES)):
            lines = entry.read_resource(name).decode(errors="replace").splitlines()
            providers = (_provider(line.partition("#")[0].strip()) for line in lines)
            services[internal_name(service)] = tuple(dict.fromkeys(filter(None, providers)))
    return services


def _provider(name: str) -> str:
    """ServiceLoader refuses these two, which would read as sound names: they get one that no class has."""
    if name.startswith("\ufeff"):
        return f"{internal_name(name[1:])} (after a byte order mark)".lstrip()
    return f"{internal_name(name)} (written with slashes)" if "/" in name else internal_name(name)
