import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """No policy, repository root or cache of the developer's reaches a test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CPSCAN_CACHE_DIR", str(tmp_path / ".cache"))
    for name in ("GITHUB_WORKSPACE", "CI_PROJECT_DIR", "CLASSPATH", "CPSCAN_DEBUG", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
