"""The service providers that an entry lists."""

from cpscan.inputs.service_files import providers_in, service_named_by
from cpscan.loading.entries import Entry


def service_files(entry: Entry) -> dict[str, tuple[str, ...]]:
    """The providers of each service, in internal form."""
    return {
        service: tuple(providers_in(entry.read_resource(name)))
        for name in entry.resources
        if (service := service_named_by(name))
    }
