"""Provider-configuration files, as ServiceLoader reads them."""

from cpscan.binary.names import internal_name
from cpscan.scanner.entries import Entry

SERVICES = "META-INF/services/"


def service_files(entry: Entry) -> dict[str, tuple[str, ...]]:
    """The providers that the entry lists for each service, in internal form."""
    services = {}
    for name in entry.resources:
        if name.startswith(SERVICES) and "/" not in (service := name.removeprefix(SERVICES)):
            lines = entry.read_resource(name).decode(errors="replace").splitlines()
            providers = (internal_name(line.partition("#")[0].strip()) for line in lines)
            services[internal_name(service)] = tuple(dict.fromkeys(filter(None, providers)))
    return services
