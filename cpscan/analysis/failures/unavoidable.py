"""Faulty instructions that a method cannot avoid, whichever arms of its branches run."""

from cpscan.analysis.class_table import ClassTable
from cpscan.analysis.failures.suspect import AtSite
from cpscan.core import bytecode as op
from cpscan.core.columns import NONE
from cpscan.core.jdk_methods import CLASS_INITIALISER
from cpscan.core.links import Links
from cpscan.core.summary import CONDITIONAL, Use
from cpscan.model.errors import FormatError


def methods_that_must_meet(table: ClassTable, sites: list[AtSite]) -> list[int]:
    """Those with several of the sites that cannot run without meeting one."""
    offsets: dict[int, set[int]] = {}
    for at in sites:
        offsets.setdefault(at.method, set()).add(table.summary.pc_of(at.site))
    return [method for method, faulty in offsets.items() if len(faulty) > 1 and not _may_avoid(table, method, faulty)]


def initialiser_must_meet(links: Links, class_: int, sites: list[AtSite], doomed: list[int]) -> bool:
    """Whether the class's static initialiser is sure to run one of the sites, or one of the `doomed` methods."""
    summary = links.summary
    faulty = {*doomed, *(at.method for at in sites if not summary.site_position[at.site] & CONDITIONAL)}
    initialiser = summary.declared(class_, CLASS_INITIALISER)
    methods = [initialiser] if faulty and initialiser != NONE else []
    for method in methods:
        sure = (
            summary.site_reference[x] for x in summary.sites_of(method) if not summary.site_position[x] & CONDITIONAL
        )
        bound = (
            x for x in sure if summary.reference_use[x] & (Use.MASK | Use.LAMBDA_BODY) in (Use.STATIC, Use.SPECIAL)
        )
        methods += {links.member[x] for x in bound}.intersection(summary.members_of(class_)).difference(methods)
    return not faulty.isdisjoint(methods)


def _may_avoid(table: ClassTable, method: int, faulty: set[int]) -> bool:
    class_ = table.summary.member_class[method]
    file = table.file(class_)
    try:
        code = file.code(method - table.summary.first_member[class_]) if file else None
        # A handler may recover.
        return code is None or bool(code.handlers) or _has_a_way_past(code.bytecode, faulty)
    except (FormatError, IndexError, ValueError):
        return True


def _has_a_way_past(bytecode: bytes, faulty: set[int]) -> bool:
    pending, seen = [0], set(faulty)
    while pending:
        pc = pending.pop()
        if pc in seen:
            continue
        seen.add(pc)
        opcode = op.general_form(bytecode, pc)
        targets = [op.jump_target(bytecode, pc, number) for number in range(op.jump_count(bytecode, pc))]
        # A loop may go round for ever.
        if op.is_return(opcode) or opcode == op.ATHROW or any(target <= pc for target in targets):
            return True
        pending += targets
        if op.is_conditional_branch(opcode) or not op.transfers_control(opcode):
            pending.append(pc + op.instruction_length(bytecode, pc))
    return False
