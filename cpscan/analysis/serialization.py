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
    """Which objects go through a stream is a guess: any that is made, if such a stream is used."""
    summary, steps = linking.summary, reach.steps
    serializable = linking.binding.platform_class(hash_text("java/io/Serializable"))
    for stream, hooks in _HOOKS.items():
        owner = linking.binding.platform_class(hash_text(stream))
        use = steps.exposing(Event.USE_PLATFORM, owner, RUNS) if owner >= 0 else NONE
        if use == NONE or serializable < 0:
            continue
        made = steps.subjects_of(Event.INSTANTIATE)
        classes = {ancestor for class_ in made for ancestor in linking.hierarchy.ancestors_of(class_)}
        for class_ in sorted(filter(linking.binding.is_linked, classes)):
            for hook in (summary.declared(class_, x) for x in hooks):
                if hook != NONE and linking.hierarchy.is_subtype(class_, serializable):
                    cause = steps.cause_of(use)
                    cause.edge = Edge.REFLECTION
                    reach.enter(hook, cause)
