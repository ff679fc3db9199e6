"""One thing that would make the JVM throw."""

from typing import Literal

from msgspec import Struct

from cpscan.analysis.reach import NEVER, UNREACHED
from cpscan.formats.names import package_of
from cpscan.loading.search_path import Place

# skew: two entries disagree. jdk: an entry and the JDK do. absent: a whole library is not there.
# internal: a package is at odds with itself.
Origin = Literal["skew", "jdk", "absent", "internal"]
Status = Literal["reached", "unreached", "optional"]


class Failure(Struct, kw_only=True, eq=False):
    throws: str
    message: str
    culprit: str  # the class at fault
    holder: Place | None  # its entry; for a missing class, the one that has its package
    referrer: str  # the class that meets the fault
    place: Place | None  # its entry
    member: str = ""  # as Java declares it
    missing: bool = False  # no entry serves the culprit
    site: int = NEVER  # the instruction that sets it off
    level: int = UNREACHED
    stage: str = ""  # what the JVM is doing, if not running that instruction
    via: str = ""  # the class that is being loaded or verified, if not the referrer
    service: str = ""
    other: Place | None = None  # a further entry that is involved
    crossing: bool = False  # the culprit has two definitions
    receiver: int | None = None  # the class that a failing call is dispatched to
    instead_of: Place | None = None  # it fails only if `holder` comes before this entry
    status: Status = "unreached"

    @property
    def origin(self) -> Origin:
        if self.holder is None:
            return "absent"
        if self.holder.jdk or self.throws == "UnsupportedClassVersionError":
            return "jdk"
        at_home = self.holder is self.place and package_of(self.culprit) == package_of(self.referrer)
        return "internal" if at_home and not self.other else "skew"
