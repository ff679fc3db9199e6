"""The methods that Java's serialization calls by reflection, on the objects that it writes and reads."""

from cpscan.analysis.linking import Linking
from cpscan.core.columns import NONE
from cpscan.core.exposure import RUNS
from cpscan.core.hashing import hash_text, signature_of
from cpscan.core.reach import Reach
from cpscan.core.steps import Edge, Event

_HOOKS = {
    "java/io/ObjectOutputStream": [
        signature_of("writeObject", "(Ljava/io/ObjectOutputStream;)V"),
        signature_of("writeReplace", "()Ljava/lang/Object;"),
    ],
    "java/io/ObjectInputStream": [
        signature_of("readObject", "(Ljava/io/ObjectInputStream;)V"),
        signature_of("readResolve", "()Ljava/lang/Object;"),
    ],
}


def enter_hooks(linking: Linking, reach: Reach) -> None:
    """Which objects go through a stream is a guess: all that code creates, if such a stream is used."""
    summary, hierarchy, steps = linking.summary, linking.hierarchy, reach.steps
    serializable = linking.binding.platform_class(hash_text("java/io/Serializable"))
    uses = {
        hook: use
        for stream, hooks in _HOOKS.items()
        if (use := _use_of(stream, linking, reach)) != NONE
        for hook in hooks
    }
    if not uses or serializable < 0:
        return
    for made in steps.all_of(Event.INSTANTIATE):
        if not hierarchy.is_subtype(steps.subject[made], serializable):
            continue
        for class_ in filter(linking.binding.is_linked, hierarchy.ancestors_of(steps.subject[made])):
            for signature, use in uses.items():
                if (hook := summary.declared(class_, signature)) != NONE and hierarchy.is_subtype(class_, serializable):
                    cause = steps.cause_of(use)
                    cause.edge = Edge.REFLECTION
                    cause.premise = made  # so that the guards on the way to the object are examined too
                    reach.enter(hook, cause)


def _use_of(stream: str, linking: Linking, reach: Reach) -> int:
    owner = linking.binding.platform_class(hash_text(stream))
    return reach.steps.exposing(Event.USE_PLATFORM, owner, RUNS) if owner >= 0 else NONE
