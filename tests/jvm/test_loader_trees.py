"""Random trees of loaders: every loader finds every class and resource where the JVM does."""

import random

import pytest

from tests.jvm.kit import RELEASES, Jdk, Loader, Lookup, Stub
from tests.jvm.trial import Trial, workspace

CLASSES = [f"{package}.C{n}" for package in ("p", "q.r", "org.w3c.dom") for n in range(4)] + ["org.w3c.dom.Node", "Top"]
RESOURCES = ["where.txt", "p/r.txt", "p/C0.class"]
JARS = [f"{folder}{n}.jar" for folder in ("", "lib/") for n in range(4)]
FOLDERS = ["classes/", "lib/classes/"]


def members(chance):
    for name in chance.sample(CLASSES, 5):
        later = CLASSES[CLASSES.index(name) + 1 : -2]
        extends = chance.choice(later) if later and chance.random() < 0.3 else "java.lang.Object"
        yield Stub(name, extends, major=200 if chance.random() < 0.04 else 52)
    yield dict.fromkeys(chance.sample(RESOURCES[:2], chance.randint(1, 2)), "")


def random_tree(work, chance):
    entries = [*JARS, *FOLDERS, "absent.jar"]
    for jar in JARS:
        named = ["../" * jar.count("/") + x for x in chance.sample(entries, chance.choice([0, 0, 1, 3]))]
        work.jar(jar, *members(chance), manifest={"Class-Path": " ".join(named)} if named else None)
    for folder in FOLDERS:
        work.folder(folder, *members(chance))
    loaders = []
    for n in range(4):
        parent = chance.choice(["boot", "platform", "app", "app", *[x.name for x in loaders] * 2])
        path = chance.sample(entries, chance.randint(1, 3))
        loaders.append(Loader(f"loader{n}", path, parent, chance.choice(["parent-first", "child-first"])))
    path = ":".join(chance.choices([*entries, "lib/*"], k=chance.randint(1, 3)))
    return Lookup(["-cp", path], CLASSES, RESOURCES, loaders)


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("seed", range(8))
def test_each_loader_agrees_with_the_jvm(seed, release, tmp_path):
    work = workspace(tmp_path, Jdk.of(release))
    ask = random_tree(work, random.Random(f"{seed} on {release}"))
    truth, said = Trial(work, ask).lookups(["app", *(loader.name for loader in ask.loaders)])
    assert said == truth
