"""The lists that rules consult. Rule packs fill them; patterns are shell globs."""

from msgspec import Struct

from cpscan.model.refusal import KnownRefusal


class Rivals(Struct, frozen=True, forbid_unknown_fields=True):
    """Two artifacts (`group:artifact` patterns) that should not share a classpath."""

    keep: str
    drop: str
    reason: str
    drop_in: bool = False  # either serves the other's users, so differing copies are only `info`
    clash: bool = False  # they do harm together even though they share no class


class Knowledge(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    repeated_resources: tuple[str, ...] = ()  # licences, build metadata, descriptors that each jar is meant to have
    configuration: tuple[str, ...] = ()  # resources at the root that are configuration
    single_services: tuple[str, ...] = ()  # services of which only the first provider is used
    container_packages: tuple[str, ...] = ()  # what a servlet or EE container supplies, as `jakarta.servlet.*`
    rivals: tuple[Rivals, ...] = ()
    refusals: tuple[KnownRefusal, ...] = ()
