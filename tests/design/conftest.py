from tests.gate.conftest import empty_folder  # noqa: F401
