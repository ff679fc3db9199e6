"""Finding the member that a reference names (JVMS 5.4.3), and the method that a call runs (5.4.6)."""

from typing import Final

from mypy_extensions import i64

from cpscan.core.binding import MISSING
from cpscan.core.classfile import ABSTRACT, INTERFACE, PRIVATE, PUBLIC, STATIC
from cpscan.core.columns import NONE
from cpscan.core.hierarchy import Hierarchy
from cpscan.core.summary import INITIALISER

CONFLICT: Final = -2  # in place of a method: more than one default method applies


def resolve_field(hierarchy: Hierarchy, class_: i64, signature: i64) -> i64:
    """The class, then its superinterfaces, then its superclass (5.4.3.2)."""
    summary = hierarchy.summary
    # The ancestors are in just that order.
    for row in range(hierarchy.first_ancestor[class_], hierarchy.end_ancestor[class_]):
        field = summary.declared(hierarchy.ancestors[row], signature)
        if field != NONE:
            return field
    return NONE


def resolve_method(hierarchy: Hierarchy, class_: i64, signature: i64) -> i64:
    """The class, then its superclasses, then its superinterfaces (5.4.3.3, 5.4.3.4)."""
    summary = hierarchy.summary
    method = summary.declared(class_, signature)
    if method != NONE:
        return method
    method = _in_superclasses(hierarchy, hierarchy.superclass[class_], signature, INITIALISER)
    # An interface has only the public methods of Object.
    if method != NONE and (summary.member_flags[method] & PUBLIC or not summary.class_flags[class_] & INTERFACE):
        return method
    method = NONE
    for row in range(hierarchy.first_ancestor[class_], hierarchy.end_ancestor[class_]):
        candidate = _inheritable(hierarchy, hierarchy.ancestors[row], signature)
        if candidate != NONE:
            if not summary.member_flags[candidate] & ABSTRACT:
                return candidate
            method = candidate if method == NONE else method
    return method


def select_method(hierarchy: Hierarchy, receiver: i64, signature: i64) -> i64:
    """The method that a call runs on this receiver. It may be abstract, NONE or a CONFLICT."""
    method = _in_superclasses(hierarchy, receiver, signature, PRIVATE | STATIC)
    if method != NONE:
        return method
    for row in range(hierarchy.first_ancestor[receiver], hierarchy.end_ancestor[receiver]):
        interface = hierarchy.ancestors[row]
        candidate = _inheritable(hierarchy, interface, signature)
        if candidate == NONE or hierarchy.summary.member_flags[candidate] & ABSTRACT:
            continue
        if _is_maximally_specific(hierarchy, receiver, interface, signature):
            if method != NONE:
                return CONFLICT
            method = candidate
    return method


def _in_superclasses(hierarchy: Hierarchy, class_: i64, signature: i64, excluded_flags: i64) -> i64:
    summary = hierarchy.summary
    while class_ != MISSING:
        method = summary.declared(class_, signature)
        if method != NONE and not summary.member_flags[method] & excluded_flags:
            return method
        class_ = hierarchy.superclass[class_]
    return NONE


def _inheritable(hierarchy: Hierarchy, interface: i64, signature: i64) -> i64:
    summary = hierarchy.summary
    if not summary.class_flags[interface] & INTERFACE:
        return NONE
    method = summary.declared(interface, signature)
    return NONE if method == NONE or summary.member_flags[method] & (PRIVATE | STATIC) else method


def _is_maximally_specific(hierarchy: Hierarchy, receiver: i64, interface: i64, signature: i64) -> bool:
    """Whether no subinterface of this one, among the receiver's, declares the method too."""
    for row in range(hierarchy.first_ancestor[receiver], hierarchy.end_ancestor[receiver]):
        other = hierarchy.ancestors[row]
        if (
            other != interface
            and _inheritable(hierarchy, other, signature) != NONE
            and hierarchy.is_subtype(other, interface)
        ):
            return False
    return True
