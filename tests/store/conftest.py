from tests.cli.conftest import cli  # noqa: F401
from tests.gate.conftest import empty_folder  # noqa: F401
