"""Questions about how code uses other code, which the summary answers with no class file read."""

from typing import Final, final

from mypy_extensions import i64

from cpscan.core import bytecode as op
from cpscan.core.assignments import Outcome, failing_assignments
from cpscan.core.classfile import FINAL, PRIVATE, ClassFile
from cpscan.core.columns import NONE, ByteColumn
from cpscan.core.jdk_methods import CLASS_INITIALISER, role_of
from cpscan.core.links import Fault, Links
from cpscan.core.steps import Event, Steps
from cpscan.core.summary import CONDITIONAL, MAY_BE_GUARDED, Shard, Summary, Use

_OPENLY_USED: Final = 2


@final
class GuardableUses:
    """Of the given classes and their members, those that these shards use only at sites that may be guarded."""

    def __init__(self, links: Links, shards: list[Shard], classes: list[int]) -> None:
        self.of_class: Final[dict[int, list[int]]] = {}
        self.of_member: Final[dict[int, list[int]]] = {}
        self._links: Final = links
        self._state: Final = _marks(links, set(classes))
        self._open_members: Final[set[int]] = set()
        for shard in shards:
            if _names_any(links, shard, self._state):
                for user in range(i64(shard.first_class), i64(shard.end_class)):
                    self._note_uses(user)
        for class_ in classes:
            if self._state[class_] == _OPENLY_USED:
                self.of_class.pop(class_, None)
        for member in self._open_members:
            self.of_member.pop(member, None)

    def _note_uses(self, user: i64) -> None:
        summary = self._links.summary
        for site in range(summary.first_site_in(user), summary.first_site_in(user + 1)):
            reference = summary.site_reference[site]
            owner = self._links.binding.owner(reference)
            if owner < 0 or not self._state[owner] or summary.use_of(reference) >= Use.NAME:
                continue
            member = self._links.member[reference]
            if summary.site_position[site] & MAY_BE_GUARDED:
                self.of_member.setdefault(member, []).append(site)
                if owner != user:
                    self.of_class.setdefault(owner, []).append(site)
            else:
                self._open_members.add(member)
                if owner != user:
                    self._state[owner] = _OPENLY_USED


def calls_role(summary: Summary, method: i64, role: i64) -> bool:
    """Whether the method itself calls one of the JDK's methods of this role."""
    for site in range(summary.first_site[method], summary.first_site[method + 1]):
        if role_of(summary.reference_signature[summary.site_reference[site]]) == role:
            return True
    return False


def sure_fault(links: Links, user: i64, site: i64) -> i64:
    """A fault that running the site cannot avoid: its own, or one in the code that it is sure to run."""
    summary = links.summary
    pending: list[tuple[int, int]] = [(user, site)]
    seen: set[int] = set()
    for class_, next_site in pending:
        reference = summary.site_reference[next_site]
        fault = links.fault_for(class_, reference)
        if fault != Fault.NONE and fault != Fault.SPLIT_NEST:
            return fault
        initialised = _initialised_by(links, reference)
        if links.binding.is_linked(initialised) and initialised != class_:
            for _, outcome in failing_assignments(links.hierarchy, initialised):
                if outcome == Outcome.NO_TARGET or outcome == Outcome.NO_SOURCE:
                    return Fault.NO_CLASS
            _add_sure_sites(links, summary.declared(initialised, CLASS_INITIALISER), seen, pending)
        _add_sure_sites(links, _bound_method(links, reference), seen, pending)
    return Fault.NONE


def _initialised_by(links: Links, reference: i64) -> i64:
    use = links.summary.use_of(reference)
    if use == Use.NEW or use == Use.FOR_NAME:
        return links.binding.owner(reference)
    if (use <= Use.PUT_STATIC or use == Use.STATIC) and links.member[reference] != NONE:
        return links.summary.member_class[links.member[reference]]
    return NONE


def _bound_method(links: Links, reference: i64) -> i64:
    """The method that the reference calls whatever the receiver is, or NONE."""
    summary = links.summary
    use = summary.use_of(reference)
    member = links.member[reference]
    if member == NONE or summary.reference_use[reference] & Use.LAMBDA_BODY:
        return NONE
    if (
        use == Use.STATIC
        or use == Use.SPECIAL
        or (use == Use.VIRTUAL and summary.member_flags[member] & (PRIVATE | FINAL))
    ):
        return member
    return NONE


def _add_sure_sites(links: Links, method: i64, seen: set[int], pending: list[tuple[int, int]]) -> None:
    summary = links.summary
    if method == NONE or method in seen or not links.binding.is_linked(summary.member_class[method]):
        return
    seen.add(method)
    for site in range(summary.first_site[method], summary.first_site[method + 1]):
        if not summary.site_position[site] & (CONDITIONAL | MAY_BE_GUARDED):
            pending.append((summary.member_class[method], site))


def fields_written_from_outside(links: Links) -> set[int]:
    """The static fields that some other class writes. A class's uses of its own fields are not in the summary."""
    written: set[int] = set()
    for shard in links.binding.shards:
        for reference in range(i64(shard.first_reference), i64(shard.end_reference)):
            if links.summary.use_of(reference) == Use.PUT_STATIC:
                written.add(links.member[reference])
    return written


def static_writers(file: ClassFile, field: str) -> list[int]:
    """The numbers of the class's own methods that write a static field of this name."""
    writers: list[int] = []
    for number in range(file.field_count, file.member_count()):
        code = file.code(number)
        pc: i64 = 0
        while code is not None and pc < len(code.bytecode):
            if code.bytecode[pc] == op.PUTSTATIC and file.name_and_type(op.pool_index(code.bytecode, pc))[0] == field:
                writers.append(number)
            pc += op.instruction_length(code.bytecode, pc)
    return writers


def references_with(links: Links, shard: Shard, first_use: i64, last_use: i64) -> list[int]:
    references: list[int] = []
    for reference in range(i64(shard.first_reference), i64(shard.end_reference)):
        if first_use <= links.summary.use_of(reference) <= last_use:
            references.append(reference)
    return references


def sites_on(links: Links, classes: set[int], members: set[int] | None = None) -> list[int]:
    """The sites, in classes that load, whose references resolve on one of these classes, and to one of `members`."""
    if not classes:
        return []
    is_wanted = _marks(links, classes)
    sites: list[int] = []
    for shard in links.binding.shards:
        references = _references_to(links, shard, is_wanted) if _names_any(links, shard, is_wanted) else []
        if members is not None:
            references = [reference for reference in references if links.member[reference] in members]
        sites += sites_with(links, shard, references)
    return sites


def _names_any(links: Links, shard: Shard, is_wanted: ByteColumn) -> bool:
    for type_ in range(i64(shard.first_type), i64(shard.end_type)):
        class_ = links.binding.type_class[type_]
        if class_ >= 0 and is_wanted[class_]:
            return True
    return False


def _references_to(links: Links, shard: Shard, is_wanted: ByteColumn) -> list[int]:
    references: list[int] = []
    for reference in range(i64(shard.first_reference), i64(shard.end_reference)):
        owner = links.binding.owner(reference)
        if owner >= 0 and is_wanted[owner] and not links.is_broken(reference):
            references.append(reference)
    return references


def sites_with(links: Links, shard: Shard, references: list[int]) -> list[int]:
    """Those of the shard, in classes that load, that have one of these references."""
    if not references:
        return []
    summary = links.summary
    first: i64 = shard.first_reference
    is_wanted = ByteColumn(shard.end_reference - first)
    for reference in references:
        is_wanted[reference - first] = 1
    sites: list[int] = []
    for site in range(summary.first_site_in(shard.first_class), summary.first_site_in(shard.end_class)):
        if is_wanted[summary.site_reference[site] - first] and links.hierarchy.loads(summary.class_of_site(site)):
            sites.append(site)
    return sites


def sites_across_loaders(links: Links, steps: Steps, declarers: set[int], copies: set[int]) -> list[int]:
    """In code that runs: the casts to one of `copies`, and the uses of what another loader's `declarers` declare."""
    summary, binding = links.summary, links.binding
    declares = _marks(links, declarers)
    is_copy = _marks(links, copies)
    sites: list[int] = []
    for method in sorted(steps.subjects_of(Event.ENTER)):
        user = summary.member_class[method]
        if not binding.is_linked(user) or not links.hierarchy.loads(user):
            continue
        for site in range(summary.first_site[method], summary.first_site[method + 1]):
            reference = summary.site_reference[site]
            owner = binding.owner(reference)
            if owner < 0 or links.is_broken(reference):
                continue
            if links.member[reference] != NONE:
                declarer = summary.member_class[links.member[reference]]
                if declares[declarer] and binding.loader_of(declarer) != binding.loader_of(user):
                    sites.append(site)
            elif summary.use_of(reference) == Use.CAST and is_copy[owner]:
                sites.append(site)
    return sites


def _marks(links: Links, classes: set[int]) -> ByteColumn:
    marks = ByteColumn(len(links.binding.class_entry))
    for class_ in classes:
        marks[class_] = 1
    return marks


def classes_mentioning(links: Links, names: set[int]) -> list[int]:
    """The classes that load and have one of these names, given as hashes, in a member's descriptor or an annotation."""
    summary = links.summary
    found: list[int] = []
    for shard in links.binding.shards:
        for class_ in range(i64(shard.first_class), i64(shard.end_class)):
            for row in range(summary.first_mention[class_], summary.first_mention[class_ + 1]):
                if summary.type_hash[summary.mentions[row]] in names and links.hierarchy.loads(class_):
                    found.append(class_)
                    break
    return found
