import pytest

LAUNCH_VARIABLES = ("CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CATALINA_HOME")


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    """Each test runs in an empty folder of its own."""
    folder = tmp_path.resolve() / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("CPSCAN_CACHE_DIR", str(tmp_path / "cache"))
    for name in LAUNCH_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def home(work, monkeypatch):
    """A home folder with nothing of Maven's or Gradle's in it."""
    folder = work.parent / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in ("GRADLE_USER_HOME", "GRADLE_RO_DEP_CACHE", "MAVEN_OPTS", "MAVEN_ARGS"):
        monkeypatch.delenv(name, raising=False)
    return folder
