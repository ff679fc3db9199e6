"""Whether a failure is sure enough to predict. docs/predictions.md gives users the outline."""

from functools import cached_property

from cpscan.analysis.failures.suspect import Arrival
from cpscan.analysis.frameworks.resources import named_by
from cpscan.analysis.frameworks.rules import shipped_rules
from cpscan.analysis.linking import Linking
from cpscan.analysis.optional import Needs
from cpscan.analysis.poms import Poms
from cpscan.analysis.skew import Skew
from cpscan.core.classfile import RELEASE_TO_MAJOR
from cpscan.core.steps import Level
from cpscan.formats.names import binary_name, package_of
from cpscan.loading.jdk.removals import has_left
from cpscan.model.entry import LoaderEntry
from cpscan.model.failure import Failure, FailureKind, Reason
from cpscan.model.finding import Confidence

_OF_THE_VERSION = (FailureKind.TOO_NEW, FailureKind.PREVIEW)


def confidence_of(reason: Reason, arrival: Arrival | None) -> Confidence:
    if reason is not Reason.REACHED or arrival is None or arrival.level >= Level.GUESSED:
        return "possible"
    return "certain" if arrival.level <= Level.SURE else "likely"


class Judge:
    """A guard can only make a failure less sure, so a verdict that excuses one holds under any further guards."""

    def __init__(self, linking: Linking, poms: Poms) -> None:
        self.skew = Skew(linking.engine, poms)
        self._linking = linking
        self.needs = Needs(linking, poms)
        self._too_new: dict[LoaderEntry, bool] = {}

    @cached_property
    def _chosen_providers(self) -> set[str]:
        engine = self._linking.engine
        rules = (rule for lookup in shipped_rules().lookup for rule in lookup.as_resources())
        return {named.name for rule in rules for named in named_by(rule, engine, engine.loader(None), [])}

    def of_exposed(self, failure: Failure, level: int, is_in_own_code: bool) -> Reason:
        """An entry point reaches the failure at this level, and no handler recovers from it."""
        origin = failure.origin
        if level == Level.DEAD:
            return Reason.HANDLED
        if origin == "absent":
            return self._of_absent(failure, level, is_in_own_code)
        if level <= Level.SURE:
            return Reason.REACHED
        if self._is_of_an_optional_part(failure, level):
            return Reason.OPTIONAL_LIBRARY
        if level >= Level.GUESSED and self._is_shipped_together(failure):
            return Reason.SHIPPED_TOGETHER
        if self._is_with_the_jdk(failure):
            if failure.kind is FailureKind.NO_IMPLEMENTATION:
                if failure.culprit in self._chosen_providers:
                    return Reason.REACHED  # every such factory is of this class
                return Reason.UNLIKELY_RECEIVER  # so many objects go through the JDK's interfaces
            return self._of_jdk_fault(failure, level)
        return Reason.RELEASED_THAT_WAY if origin == "internal" and not is_in_own_code else Reason.REACHED

    def _of_jdk_fault(self, failure: Failure, level: int) -> Reason:
        """Libraries keep code for other JDKs. Where only a guess leads to it, it must make its whole class useless."""
        if level < Level.GUESSED:
            return Reason.REACHED
        if failure.kind in _OF_THE_VERSION or self._is_chosen_by_name(failure):
            return Reason.FOR_ANOTHER_JDK
        if failure.user and self.needs.imports_optionally(failure.user, package_of(failure.culprit)):
            return Reason.FOR_ANOTHER_JDK
        return Reason.REACHED if failure.stops_initialiser else Reason.GUESSED_JDK_PATH

    def _is_chosen_by_name(self, failure: Failure) -> bool:
        """A library keeps its adapter for one JDK from the verifier by loading it only through reflection."""
        return failure.user is not None and self.needs.loads_by_name_only(failure.user, failure.referrer)

    def _of_absent(self, failure: Failure, level: int, is_in_own_code: bool) -> Reason:
        if failure.user is None or level == Level.DIRECT or (is_in_own_code and level < Level.GUESSED):
            return Reason.REACHED
        library = self.library_lacking(failure)
        if library and (level < Level.GUESSED or self.skew.is_out_of_step(failure.user, library)):
            return Reason.REACHED
        if library and self.skew.lacks_renamed_api(failure.user, library, failure.culprit):
            return Reason.REACHED
        need = self.needs.of(failure.user, failure.culprit)
        if need == "required" and level < Level.GUESSED:
            return Reason.REACHED
        is_past_probes = self._is_past_all_probes(failure, level)
        if need == "optional" or (not is_past_probes and self.needs.probes_library_of(failure.user, failure.culprit)):
            return Reason.OPTIONAL_LIBRARY
        if is_past_probes or is_in_own_code:
            return Reason.REACHED
        if self._counts_on_the_jdk(failure):
            return self._of_jdk_fault(failure, level)
        # Nothing says that the jar needs the library, or that it has any optional ones. Only the way is left to go by.
        if level <= Level.NEAR and not self.needs.probes(failure.user):
            return Reason.REACHED
        return Reason.OPTIONAL_LIBRARY if need == "unknown" else Reason.REQUIRED_LIBRARY

    def _counts_on_the_jdk(self, failure: Failure) -> bool:
        """A jar that itself brings back what the JDK has dropped was published for JDKs that lack it."""
        jdk = self._linking.engine.jdk
        return has_left(jdk, package_of(failure.culprit)) and not has_left(jdk, package_of(failure.referrer))

    def _is_past_all_probes(self, failure: Failure, level: int) -> bool:
        """Whether a class name in a string can be no sign of a guard.

        A library may keep a probe's answer in a field that changes, which is not followed. A main class has had no
        time to.
        """
        starts = self._linking.engine.launch.starts
        is_in_main_class = any(start.name == binary_name(failure.referrer) for start in starts)
        return level <= Level.SURE or (is_in_main_class and level < Level.GUESSED)

    def library_lacking(self, failure: Failure) -> LoaderEntry | None:
        """For a class whose whole package is absent: the library that would have it in the right version."""
        user = failure.user
        if user is None or not failure.is_missing:
            return None
        library = self.skew.blamed_for(user, failure.culprit)
        if library is None:
            return None
        # A jar that probes for the package takes it for a part that ships by itself. A renamed API is no such part.
        is_probed = self.needs.probes_under(user, self.skew.absent_stem(package_of(failure.culprit)))
        is_renamed = self.skew.lacks_renamed_api(user, library, failure.culprit)
        return library if is_renamed or not is_probed else None

    def is_out_of_step(self, failure: Failure) -> bool:
        """Whether the POMs show that the build has parted two jars which belong together."""
        user, holder = failure.user, failure.holder
        if failure.kind is FailureKind.NO_IMPLEMENTATION:
            user, holder = holder, failure.other  # the receiver was built against the interface
        if user is None or holder is None or user == holder:
            return False
        return self.skew.is_out_of_step(user, holder) and not self.skew.is_shipped_together(user, holder)

    def of_unreached(self, failure: Failure) -> Reason:
        """No entry point is seen to lead to the failure."""
        if failure.origin == "absent" or self._is_of_an_optional_part(failure, Level.COUNT):
            return Reason.OPTIONAL_LIBRARY
        if failure.throws in ("ClassFormatError", "SecurityException"):
            return Reason.UNREACHED  # no publisher releases such a class
        if failure.kind in _OF_THE_VERSION:
            return Reason.UNREACHED if self._is_wholly_too_new(failure.holder) else Reason.FOR_ANOTHER_JDK
        if failure.origin == "jdk":
            is_a_slip = failure.kind is FailureKind.NO_MEMBER and not self._is_chosen_by_name(failure)
            return Reason.UNREACHED if is_a_slip else Reason.FOR_ANOTHER_JDK
        return Reason.UNREACHED if failure.holder != failure.user or failure.other else Reason.RELEASED_THAT_WAY

    def _is_of_an_optional_part(self, failure: Failure, level: int) -> bool:
        """A class is missing from a package that is here. It may yet belong to another jar, which is optional."""
        user, holder, name = failure.user, failure.holder, failure.culprit
        if user is None or holder is None or not failure.is_missing:
            return False
        if not self._is_past_all_probes(failure, level) and self.needs.probes_for(user, name):
            return True
        if self.needs.of(user, name) != "optional" and not self.needs.probes_under(user, package_of(name)):
            return False
        if holder.jdk or self.skew.is_in_step(user, holder):
            return True
        return level >= Level.GUESSED and not self.skew.is_out_of_step(user, holder)

    def _is_shipped_together(self, failure: Failure) -> bool:
        """Other kinds of failure may be the doing of a third jar."""
        user, holder = failure.user, failure.holder
        if user is None or holder is None or user == holder or user.own or holder.jdk or failure.other:
            return False
        is_between_two = failure.kind in (FailureKind.NO_MEMBER, FailureKind.NO_CLASS)
        return is_between_two and self.skew.is_shipped_together(user, holder)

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
