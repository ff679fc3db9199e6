"""The order of versions. Maven's own ComparableVersion is the answer."""

import random
import re
import subprocess
from itertools import pairwise, permutations

from cpscan.model.version import maven_order
from tests.support.published import artifact
from tests.support.tools import program

PUBLISHED = """1 1.0 1.0.1 1.10 1.9 2.0.0-alpha7 2.0.0-rc1 2.0.0 2.0.0-M3 2.0.0-SNAPSHOT 2.0.0.Final 2.0.0.RELEASE
2.0.0.CR2 2.0.0.Beta1 2.0.0-sp1 2.0.0-jre 2.0.0-android 2.0.0.v20231009 2.0b6 2.0-beta-9 r09 20040616 2.0.0_1"""
PIECES = "0 1 2 10 007 12345678901234567890123 a b m alpha RC cr SNAPSHOT ga Final sp jre _ + . . . - -"


def made_up(count):
    chance = random.Random(1)
    return ["1" + "".join(chance.choices(PIECES.split(), k=chance.randrange(6))) for _ in range(count)]


def sign(one, other):
    left, right = maven_order(one), maven_order(other)
    return "<" if left < right else "==" if left == right else ">"


def test_order_is_mavens():
    versions = [version for pair in permutations(PUBLISHED.split(), 2) for version in pair] + made_up(5000)
    # Its main method compares each argument with the next.
    command = [program("java"), "-jar", artifact("org.apache.maven:maven-artifact:3.9.9"), *versions]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    truth = re.findall(r"(?m)^   (\S+) (<|==|>) (\S+)$", printed)
    assert [(one, sign(one, other), other) for one, other in pairwise(versions)] == truth
