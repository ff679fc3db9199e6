"""A class that cannot be defined has a kind and operands, so that nothing needs to read the message."""

import pytest

from cpscan.api.session import Session
from cpscan.loading.defining import Definer, LoadErrorKind
from cpscan.model.launch import Launch, LoaderSpec, PathElement
from cpscan.model.request import Request
from tests.formats.specimens import class_file


@pytest.mark.parametrize(
    ("data", "kind", "operands"),
    [
        (class_file("A", major=200), LoadErrorKind.TOO_NEW, {"version": (200, 0)}),
        (class_file("A", major=1), LoadErrorKind.INVALID_VERSION, {"version": (1, 0)}),
        (class_file("B"), LoadErrorKind.WRONG_NAME, {"declared_name": "B"}),
        (class_file("A", "Gone"), LoadErrorKind.ABSENT, {"culprit": "Gone"}),
        (class_file("A", "A"), LoadErrorKind.CIRCULAR, {"culprit": "A"}),
        (class_file("A")[:-1], LoadErrorKind.MALFORMED, {"culprit": "A"}),
    ],
    ids=["too new", "too old", "wrong name", "no superclass", "circular", "cut short"],
)
def test_kind_and_operands(tmp_path, data, kind, operands):
    (tmp_path / "A.class").write_bytes(data)
    launch = Launch(name="test", loaders=(LoaderSpec("app", "platform", (PathElement(str(tmp_path)),)),))
    engine = Session(Request(cache=False)).engine(launch)
    _, error = Definer(engine).load_class(engine.loader(None), "A")
    assert error.kind is kind
    assert {name: getattr(error, name) for name in operands} == operands
