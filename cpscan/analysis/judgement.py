"""Whether a failure is sure enough to predict. docs/delegation.md gives the policy in words."""

import re
from functools import cached_property

from cpscan.analysis.failures.suspect import Arrival
from cpscan.analysis.linking import Linking
from cpscan.analysis.optional import Needs
from cpscan.core.classfile import RELEASE_TO_MAJOR
from cpscan.core.steps import Level
from cpscan.formats.names import package_of
from cpscan.loading.jdk.removals import has_left
from cpscan.model.entry import LoaderEntry
from cpscan.model.failure import Failure, FailureKind, Reason
from cpscan.model.finding import Confidence

_FOR_ONE_RELEASE = re.compile(r"(?i)(java|jdk|jre|/v)_?\d")  # as in Java11Blas: an adapter that is chosen by name
_OF_THE_VERSION = (FailureKind.TOO_NEW, FailureKind.PREVIEW)


def confidence_of(reason: Reason, arrival: Arrival | None) -> Confidence:
    if reason is not Reason.REACHED or arrival is None or arrival.level >= Level.GUESSED:
        return "possible"
    return "certain" if arrival.level <= Level.SURE else "likely"


class Judge:
    """A guard can only make a failure less sure, so a verdict that excuses one holds under any further guards."""

    def __init__(self, linking: Linking) -> None:
        self._linking = linking
        self._too_new: dict[LoaderEntry, bool] = {}

    @cached_property
    def _needs(self) -> Needs:
        return Needs(self._linking)

    def of_exposed(self, failure: Failure, level: int, is_in_own_code: bool) -> Reason:
        """An entry point reaches the failure at this level, and no handler recovers from it."""
        origin = failure.origin
        if level == Level.DEAD:
            return Reason.DEAD
        if origin == "absent":
            return self._of_absent(failure, level, is_in_own_code)
        if level <= Level.SURE:
            return Reason.REACHED
        if failure.is_missing and self._is_optional(failure):
            return Reason.OPTIONAL_LIBRARY
        if self._is_with_the_jdk(failure):
            if failure.kind is FailureKind.NO_IMPLEMENTATION:
                return Reason.UNLIKELY_RECEIVER  # so many objects go through the JDK's interfaces
            return self._of_jdk_fault(failure, level)
        return Reason.RELEASED_THAT_WAY if origin == "internal" and not is_in_own_code else Reason.REACHED

    def _of_jdk_fault(self, failure: Failure, level: int) -> Reason:
        """Libraries outlive the JDKs that they were built for, and keep rare paths that no longer link."""
        if level < Level.FAR:
            return Reason.REACHED
        is_a_guess = level >= Level.GUESSED and self.of_unreached(failure) is not Reason.UNREACHED
        return Reason.FOR_ANOTHER_JDK if is_a_guess else Reason.RARE_JDK_PATH

    def _of_absent(self, failure: Failure, level: int, is_in_own_code: bool) -> Reason:
        if failure.user is None or level == Level.DIRECT or (is_in_own_code and level < Level.GUESSED):
            return Reason.REACHED
        need = self._needs.of(failure.user, failure.culprit)
        if need == "optional":
            return Reason.OPTIONAL_LIBRARY
        if level == Level.SURE or is_in_own_code:
            return Reason.REACHED
        if has_left(self._linking.engine.jdk, package_of(failure.culprit)):
            return self._of_jdk_fault(failure, level)
        # Most libraries name others that they can do without, so an absent one counts only near an entry point.
        if level <= Level.NEAR and not self._needs.probes(failure.user):
            return Reason.REACHED
        return Reason.REQUIRED_LIBRARY if need == "required" else Reason.OPTIONAL_LIBRARY

    def of_unreached(self, failure: Failure) -> Reason:
        """No entry point is seen to lead to the failure."""
        if failure.origin == "absent" or (failure.is_missing and self._is_optional(failure)):
            return Reason.OPTIONAL_LIBRARY
        if failure.throws == "ClassFormatError":
            return Reason.UNREACHED
        if failure.kind in _OF_THE_VERSION:
            return Reason.UNREACHED if self._is_wholly_too_new(failure.holder) else Reason.FOR_ANOTHER_JDK
        if failure.origin == "jdk":
            is_a_slip = failure.kind is FailureKind.NO_MEMBER and not _FOR_ONE_RELEASE.search(failure.referrer)
            return Reason.UNREACHED if is_a_slip else Reason.FOR_ANOTHER_JDK
        return Reason.UNREACHED if failure.holder != failure.user or failure.other else Reason.RELEASED_THAT_WAY

    def _is_optional(self, failure: Failure) -> bool:
        return failure.user is not None and self._needs.of(failure.user, failure.culprit) == "optional"

    def _is_with_the_jdk(self, failure: Failure) -> bool:
        """A jar that is too new as a whole is not one rare path."""
        if failure.kind in _OF_THE_VERSION:
            return not self._is_wholly_too_new(failure.holder)
        return failure.origin == "jdk" or bool(failure.other and failure.other.jdk)

    def _is_wholly_too_new(self, entry: LoaderEntry | None) -> bool:
        """A few such classes in a jar are adapters for newer JDKs."""
        if entry and entry not in self._too_new:
            classes = self._linking.table.classes_in(self._linking.engine.place_of(entry))
            newest = self._linking.engine.jdk.release + RELEASE_TO_MAJOR
            self._too_new[entry] = 2 * sum(self._linking.summary.class_major[x] > newest for x in classes) > len(
                classes
            )
        return entry is not None and self._too_new[entry]
