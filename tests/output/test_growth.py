"""The work of every format grows in step with the number of findings."""

import pytest

from cpscan.model.finding import Remedy
from cpscan.output import FORMATS, render
from tests.gate.models import judged, missing, shadowed
from tests.support.work import lines_run

SHAPES = {
    "in one jar": lambda n: missing("a", f"lib.Text.m{n}", message=f"m{n}"),
    "between one jar and each other": lambda n: shadowed(f"a b{n}x", remedies=(Remedy("remove", "a"),)),
    "within one wide finding": lambda n: (
        shadowed(f"a b{n}x") if n else shadowed([f"b{x}x" for x in range(600)] + ["a"])
    ),
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("format", FORMATS)
def test_twice_the_findings_take_twice_the_work(format, shape):
    few, many = (lines_run(render, judged(*map(shape, range(size))), format) for size in (300, 600))
    assert many < 2.2 * few
