"""`--loaded`, with the lists that real JVMs write."""

import subprocess

import pytest

import cpscan
from cpscan.model.errors import InputError
from tests.jvm.compiler import QUICK
from tests.jvm.kit import RELEASES, Jdk, main
from tests.jvm.programs import TEXT, TEXT_WITHOUT_TRIM, ship
from tests.jvm.trial import workspace

PLUGIN = "package mid; public class %s { public void open() { lib.Text.trim(); } }"
BY_NAME = "Class<?> plugin = Class.forName(args[0]); plugin.getMethod(args[1]).invoke(plugin.newInstance());"


@pytest.mark.parametrize("release", RELEASES)
def test_plugin_that_the_last_release_loaded_is_checked(release, tmp_path, monkeypatch):
    w = workspace(tmp_path, Jdk.of(release))
    broken = ship(w, main(BY_NAME), PLUGIN % "Used", TEXT, changed=[TEXT_WITHOUT_TRIM])
    monkeypatch.chdir(w.root)

    def run(*options):
        command = [w.jdk.home / "bin/java", *QUICK, *options, "app.Main", "mid.Used", "open"]
        return subprocess.run(command, capture_output=True, text=True)

    def predicted(loaded):
        request = cpscan.Request(class_path=broken[1], main=("app.Main",), java_home=str(w.jdk.home), loaded=loaded)
        findings = cpscan.scan(request, cpscan.Settings(no_config=True)).findings
        return [x.throws for x in findings if x.severity == "error"]

    w.write("run.log", run("-verbose:class", *w.mended).stdout)
    w.write("list.txt", "\ufeffjava/lang/Object id: 0\r\nmid/Used id: 1\r\n")
    w.write("other.txt", "app.Main\n")
    assert "NoSuchMethodError" in run(*broken).stderr
    assert predicted(None) == predicted("other.txt") == []
    assert predicted("run.log") == predicted("list.txt") == ["NoSuchMethodError"]


def test_file_that_names_no_class_is_refused(tmp_path):
    log = tmp_path / "run.log"
    log.write_text("Started in 2 seconds\n")
    with pytest.raises(InputError, match="names no class"):
        cpscan.scan(cpscan.Request(class_path=str(tmp_path), loaded=str(log)), cpscan.Settings(no_config=True))
