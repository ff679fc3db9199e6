"""Every reference of a launch resolved (JVMS 5.4.3), with its access checked (5.4.4), and the sites that fail."""

from typing import Final, final

from mypy_extensions import i64

from cpscan.core.binding import MISSING, OPAQUE
from cpscan.core.classfile import ABSTRACT, FINAL, INTERFACE, PRIVATE, PROTECTED, PUBLIC, STATIC
from cpscan.core.columns import NONE, ByteColumn, Column, WideColumn
from cpscan.core.hashing import hash_text, mix
from cpscan.core.hierarchy import Hierarchy
from cpscan.core.resolution import resolve_field, resolve_method
from cpscan.core.summary import MALFORMED, Shard, Use

_METHOD_HANDLE: Final[i64] = hash_text("java/lang/invoke/MethodHandle")
_VAR_HANDLE: Final[i64] = hash_text("java/lang/invoke/VarHandle")
_FIRST_WITH_NESTS: Final = 11

# The effects of a reference to a member. They are noted here, so that a search need not look at the member.
INHERITED: Final = 1  # a supertype of the reference's class declares it
DISPATCHES: Final = 2  # the receiver selects the method
ENTERS: Final = 4  # the member's own sites run


@final
class Fault:
    NONE: Final = 0
    RESTRICTED: Final = 1  # of a reference only: it depends on the class that uses it
    NO_CLASS: Final = 2  # it is missing, or fails to load
    NOT_EXPORTED: Final = 3
    CLASS_ACCESS: Final = 4
    NO_FIELD: Final = 5
    NO_METHOD: Final = 6
    EXPECTED_CLASS: Final = 7
    EXPECTED_INTERFACE: Final = 8
    EXPECTED_STATIC: Final = 9
    EXPECTED_INSTANCE: Final = 10
    NOT_INSTANTIABLE: Final = 11
    ABSTRACT_CALL: Final = 12
    MEMBER_ACCESS: Final = 13
    FINAL_WRITE: Final = 14
    PROTECTED_RECEIVER: Final = 15  # the verifier's check of protected members (JVMS 4.10.1.8)
    SPLIT_NEST: Final = 16  # nestmates that were not built together: the host may not list them


@final
class Links:
    """Given the links of an earlier launch, it resolves again only the references whose classes have changed."""

    def __init__(self, hierarchy: Hierarchy, release: i64, earlier: "Links | None") -> None:
        summary = hierarchy.summary
        count = len(summary.reference_type)
        self.hierarchy: Final = hierarchy
        self.binding: Final = hierarchy.binding
        self.summary: Final = summary
        self.member: Final[Column] = Column(count, NONE) if earlier is None else earlier.member.resized(count, NONE)
        self.fault: Final[ByteColumn] = ByteColumn(count) if earlier is None else earlier.fault.resized(count)
        self.effects: Final[ByteColumn] = ByteColumn(count) if earlier is None else earlier.effects.resized(count)
        # By a shard's first class: the method, site and fault of each site that fails.
        self.faulty_sites: Final[dict[int, list[tuple[int, int, int]]]] = {}
        self.resolved_count: i64 = 0
        self._release: Final = release
        self._shapes: Final = WideColumn(len(summary.type_hash))  # of what each type is bound to
        for shard in self.binding.shards:
            self._link(shard, earlier if earlier is not None and shard.first_class in earlier.faulty_sites else None)

    def _link(self, shard: Shard, earlier: "Links | None") -> None:
        summary = self.summary
        has_changed = False
        reader: i64 = shard.first_class
        for type_ in range(i64(shard.first_type), i64(shard.end_type)):
            self._shapes[type_] = self._shape(reader, self.binding.type_class[type_])
            has_changed = has_changed or earlier is None or self._shapes[type_] != earlier._shapes[type_]
        if earlier is not None and not has_changed:
            self.faulty_sites[shard.first_class] = earlier.faulty_sites[shard.first_class]
            return
        for reference in range(i64(shard.first_reference), i64(shard.end_reference)):
            type_ = summary.reference_type[reference]
            if earlier is None or self._shapes[type_] != earlier._shapes[type_]:
                self.member[reference] = NONE
                self.fault[reference] = self._resolve(
                    reference, self.binding.type_class[type_], self._shapes[type_] < 0
                )
                self.resolved_count += 1
        self.faulty_sites[shard.first_class] = self._check_sites(shard)

    def _shape(self, reader: i64, class_: i64) -> i64:
        """Below zero if the class is not exported to the reader."""
        if class_ == MISSING:
            return 0
        shape = mix(self.hierarchy.shape[class_], self.binding.loader_of(reader))
        return -shape if self.hierarchy.is_denied(reader, class_) else shape

    def _resolve(self, reference: i64, owner: i64, is_denied: bool) -> i64:
        """Note the member, and return the fault."""
        summary = self.summary
        use = summary.use_of(reference)
        # A name is only text until it is looked up, and an absent one then gives a checked exception.
        if use == Use.NAME or (use == Use.FOR_NAME and owner == MISSING):
            return Fault.NONE
        if owner == MISSING or self.hierarchy.failing_ancestor[owner] != NONE:
            return Fault.NO_CLASS
        if use == Use.FOR_NAME:
            return Fault.NONE
        if is_denied:
            return Fault.NOT_EXPORTED
        class_flags = summary.class_flags[owner]
        is_known = not self.binding.class_traits[owner] & OPAQUE and not class_flags & MALFORMED
        if is_known and (use == Use.NEW or use == Use.CONSTRUCT) and class_flags & (ABSTRACT | INTERFACE):
            return Fault.NOT_INSTANTIABLE
        if use <= Use.CONSTRUCT:
            if is_known and use >= Use.VIRTUAL and self._has_wrong_kind(reference, use, class_flags):
                return Fault.EXPECTED_CLASS if class_flags & INTERFACE else Fault.EXPECTED_INTERFACE
            fault = self._resolve_member(reference, owner, use)
            if fault != Fault.NONE:
                return fault
        if class_flags & PUBLIC or not is_known or summary.reference_use[reference] & Use.ON_SELF:
            return Fault.NONE
        return Fault.RESTRICTED

    def _has_wrong_kind(self, reference: i64, use: i64, class_flags: i64) -> bool:
        if self._release == 8 and (use == Use.STATIC or use == Use.SPECIAL):
            return False
        return (self.summary.reference_use[reference] & Use.ON_INTERFACE != 0) != (class_flags & INTERFACE != 0)

    def _resolve_member(self, reference: i64, owner: i64, use: i64) -> i64:
        summary = self.summary
        signature = summary.reference_signature[reference]
        if use <= Use.PUT_FIELD:
            member = resolve_field(self.hierarchy, owner, signature)
        else:
            member = resolve_method(self.hierarchy, owner, signature)
        if member == NONE:
            if self.hierarchy.is_incomplete(owner) or (use == Use.VIRTUAL and self._is_signature_polymorphic(owner)):
                return Fault.NONE
            return Fault.NO_FIELD if use <= Use.PUT_FIELD else Fault.NO_METHOD
        self.member[reference] = member
        self.effects[reference] = self._effects(owner, member, use)
        flags = summary.member_flags[member]
        if (flags & STATIC != 0) != (use <= Use.PUT_STATIC or use == Use.STATIC):
            return Fault.EXPECTED_INSTANCE if flags & STATIC else Fault.EXPECTED_STATIC
        if use == Use.SPECIAL and flags & ABSTRACT:
            return Fault.ABSTRACT_CALL
        if flags & PUBLIC and not (flags & FINAL and _is_write(use)):
            return Fault.NONE
        is_own = summary.reference_use[reference] & Use.ON_SELF != 0 and summary.member_class[member] == owner
        return Fault.NONE if is_own else Fault.RESTRICTED

    def _effects(self, owner: i64, member: i64, use: i64) -> i64:
        summary = self.summary
        is_declared = summary.first_member[owner] <= member < summary.first_member[owner + 1]
        effects: i64 = 0 if is_declared else INHERITED
        is_bound = summary.member_flags[member] & (PRIVATE | FINAL) != 0 or summary.class_flags[owner] & FINAL != 0
        if (use == Use.VIRTUAL or use == Use.INTERFACE) and not is_bound:
            effects |= DISPATCHES
            # The platform's own objects are not followed, so its methods count as run.
            if not self.binding.is_platform(owner if is_declared else summary.member_class[member]):
                return effects
        return effects | ENTERS if summary.has_sites(member) else effects

    def _is_signature_polymorphic(self, owner: i64) -> bool:
        name = self.summary.type_hash[self.summary.class_type[owner]]
        return name == _METHOD_HANDLE or name == _VAR_HANDLE

    def _check_sites(self, shard: Shard) -> list[tuple[int, int, int]]:
        summary = self.summary
        faulty: list[tuple[int, int, int]] = []
        for class_ in range(i64(shard.first_class), i64(shard.end_class)):
            if not self.hierarchy.loads(class_):
                continue
            for site in range(summary.first_site_in(class_), summary.first_site_in(class_ + 1)):
                if self.fault[summary.site_reference[site]] != Fault.NONE:
                    fault = self.fault_for(class_, summary.site_reference[site])
                    if fault != Fault.NONE:
                        faulty.append((summary.method_of(site), site, fault))
        return faulty

    def fault_for(self, user: i64, reference: i64) -> i64:
        """What goes wrong when this class uses the reference."""
        fault = self.fault[reference]
        if fault != Fault.RESTRICTED:
            return fault
        summary = self.summary
        owner = self.binding.owner(reference)
        if not summary.class_flags[owner] & PUBLIC and not self.binding.share_a_package(user, owner):
            return Fault.CLASS_ACCESS
        member = self.member[reference]
        if member == NONE or summary.member_class[member] == user:
            return Fault.NONE
        fault = self._member_access(user, reference, member)
        if fault == Fault.NONE and summary.member_flags[member] & FINAL and _is_write(summary.use_of(reference)):
            return Fault.FINAL_WRITE
        return fault

    def _member_access(self, user: i64, reference: i64, member: i64) -> i64:
        hierarchy = self.hierarchy
        flags = self.summary.member_flags[member]
        declarer = self.summary.member_class[member]
        if flags & PRIVATE:
            return self._nestmate_access(user, declarer)
        if flags & PUBLIC or self.binding.share_a_package(user, declarer):
            return Fault.NONE
        if not flags & PROTECTED:
            return Fault.MEMBER_ACCESS
        if not hierarchy.is_subtype(user, declarer):
            return Fault.NONE if hierarchy.is_incomplete(user) else Fault.MEMBER_ACCESS
        owner = self.binding.owner(reference)
        if flags & STATIC or hierarchy.is_subtype(owner, user):
            return Fault.NONE
        if not hierarchy.is_subtype(user, owner):
            return Fault.MEMBER_ACCESS
        return Fault.PROTECTED_RECEIVER if self.summary.reference_use[reference] & Use.ON_OTHER_OBJECT else Fault.NONE

    def _nestmate_access(self, user: i64, declarer: i64) -> i64:
        binding = self.binding
        host = binding.type_class[self.summary.nest_host[user]]
        if self._release < _FIRST_WITH_NESTS or host != binding.type_class[self.summary.nest_host[declarer]]:
            return Fault.MEMBER_ACCESS
        if host == MISSING or (self._is_built_with_host(user, host) and self._is_built_with_host(declarer, host)):
            return Fault.NONE
        return Fault.SPLIT_NEST

    def _is_built_with_host(self, class_: i64, host: i64) -> bool:
        if class_ == host:
            return True
        if self.binding.class_entry[class_] != self.binding.class_entry[host]:
            return False
        summary = self.summary
        for position in range(summary.first_nest_member[host], summary.first_nest_member[host + 1]):
            if self.binding.type_class[summary.nest_members[position]] == class_:
                return True
        return False

    def is_broken(self, reference: i64) -> bool:
        """Whether it fails for every class that uses it."""
        return self.fault[reference] > Fault.RESTRICTED


def _is_write(use: i64) -> bool:
    return use == Use.PUT_STATIC or use == Use.PUT_FIELD
