import pytest

from tests.fixes.shop import publish
from tests.inputs.conftest import home, work  # noqa: F401
from tests.inputs.real_builds import QUICK_JVM


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A Maven repository of small libraries. `shop.py` lists them."""
    return publish(tmp_path_factory.mktemp("published").resolve())


@pytest.fixture(autouse=True)
def quick_maven(monkeypatch):
    monkeypatch.setenv("MAVEN_OPTS", QUICK_JVM)
