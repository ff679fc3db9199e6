from tests.inputs.conftest import work  # noqa: F401
