"""The first member with the name decides: when it cannot be defined, the JVM tries no other copy."""

from tests.jvm.kit import Loader, Lookup, Stub, case


@case()
def class_under_the_wrong_name_fails_and_hides_a_sound_copy(w):
    w.jar("a.jar", {"p/A.class": Stub("q.A"), "p/Case.class": Stub("p.case")})
    w.jar("b.jar", "p.A", "p.Case")
    return Lookup(["-cp", "a.jar:b.jar"], ["p.A", "q.A", "p.Case"])


@case()
def too_new_class_fails_and_hides_an_older_copy(w):
    newest = w.jdk.release + 44
    w.jar("a.jar", Stub("p.Ancient", major=45), Stub("p.Newest", major=newest), Stub("p.Next", major=newest + 1))
    w.jar("b.jar", "p.Next")
    return Lookup(["-cp", "a.jar:b.jar"], ["p.Ancient", "p.Newest", "p.Next"])


@case()
def damaged_class_fails_and_hides_a_sound_copy(w):
    damaged = {"p/Empty.class": b"", "p/Text.class": b"not a class file at all"}
    damaged |= {"p/Short.class": Stub("p.Short").assemble("")[:-5], "p/Long.class": Stub("p.Long").assemble("") + b"\0"}
    names = ["p.Empty", "p.Text", "p.Short", "p.Long"]
    w.jar("a.jar", damaged, "p.Sound")
    w.jar("b.jar", *names)
    return Lookup(["-cp", "a.jar:b.jar"], [*names, "p.Sound"])


@case()
def class_fails_with_its_superclass(w):
    parents = {"p.Orphan": "p.Absent", "p.Grandchild": "p.Orphan", "p.OfNew": "p.New", "p.Fine": "p.Base"}
    w.jar("a.jar", *[Stub(name, extends=parent) for name, parent in parents.items()])
    w.jar("b.jar", "p.Orphan", "p.Base", Stub("p.New", major=200))
    return Lookup(["-cp", "a.jar:b.jar"], list(parents))


@case()
def parents_failure_is_not_made_good_by_the_child(w):
    w.jar("app.jar", Stub("p.New", major=200), Stub("p.Orphan", extends="p.Absent"), {"p/Junk.class": b"junk junk"})
    names = ["p.New", "p.Orphan", "p.Junk"]
    w.jar("plugin.jar", *names)
    return Lookup(["-cp", "app.jar"], names, [], [Loader("plugin", ["plugin.jar"])], "plugin")
