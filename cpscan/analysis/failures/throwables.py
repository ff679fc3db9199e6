"""What the JVM throws for each fault of resolution."""

from cpscan.core.links import Fault
from cpscan.loading.defining import ILLEGAL_ACCESS, INCOMPATIBLE, NO_CLASS_DEF
from cpscan.model.failure import FailureKind

_FAULTS = {
    Fault.NO_CLASS: (FailureKind.NO_CLASS, NO_CLASS_DEF),
    Fault.NOT_EXPORTED: (FailureKind.MODULE_ACCESS, ILLEGAL_ACCESS),
    Fault.CLASS_ACCESS: (FailureKind.ACCESS, ILLEGAL_ACCESS),
    Fault.MEMBER_ACCESS: (FailureKind.ACCESS, ILLEGAL_ACCESS),
    Fault.FINAL_WRITE: (FailureKind.ACCESS, ILLEGAL_ACCESS),
    Fault.SPLIT_NEST: (FailureKind.ACCESS, ILLEGAL_ACCESS),
    Fault.PROTECTED_RECEIVER: (FailureKind.ACCESS, "VerifyError"),
    Fault.NO_FIELD: (FailureKind.NO_MEMBER, "NoSuchFieldError"),
    Fault.NO_METHOD: (FailureKind.NO_MEMBER, "NoSuchMethodError"),
    Fault.EXPECTED_CLASS: (FailureKind.WRONG_KIND, INCOMPATIBLE),
    Fault.EXPECTED_INTERFACE: (FailureKind.WRONG_KIND, INCOMPATIBLE),
    Fault.EXPECTED_STATIC: (FailureKind.WRONG_KIND, INCOMPATIBLE),
    Fault.EXPECTED_INSTANCE: (FailureKind.WRONG_KIND, INCOMPATIBLE),
    Fault.NOT_INSTANTIABLE: (FailureKind.WRONG_KIND, "InstantiationError"),
    Fault.ABSTRACT_CALL: (FailureKind.WRONG_KIND, "AbstractMethodError"),
}
KIND_OF_FAULT = {fault: kind for fault, (kind, _) in _FAULTS.items()}
THROWABLE_OF_FAULT = {fault: throwable for fault, (_, throwable) in _FAULTS.items()}
