"""The folders and archives that build tools lay out. test_real_shipped.py has the real tools."""

import zipfile

import pytest

from cpscan.loading.entries import name_within
from cpscan.loading.jar_facts import resolve_url
from cpscan.model.errors import InputError
from tests.inputs.making import jar, launch, loader, shown, write, zipped

BOOT = "org.springframework.boot.loader"


@pytest.mark.parametrize("app_root", ["/app", "/opt/shop"])
def test_jib_folder_under_any_name(app_root):
    path = ["resources", "classpath/shop.jar", "libs/z.jar", "libs/a.jar"]
    write("copy/jib-classpath-file", ":".join(f"{app_root}/{name}" for name in path))
    write("copy/jib-main-class-file", "p.Main")
    for name in path[1:]:
        jar(f"copy/{name}")
    found = launch("copy")
    assert (shown(found), loader(found).main) == ([f"copy/{name}" for name in path[1:]], ("p.Main",))
    assert [x.own for x in loader(found).path] == [True, False, False]


def test_jib_folder_from_before_the_class_path_file():
    write("app/classes/p/A.class")
    write("app/resources/a.txt")
    jar("app/libs/lib.jar")
    assert shown(launch("app")) == ["app/resources", "app/classes", "app/libs/lib.jar"]


@pytest.mark.parametrize(("index", "words"), [(None, "copy the whole quarkus-app folder"), (b"junk", "is damaged")])
def test_quarkus_without_its_index(index, words):
    jar("q/quarkus-run.jar", Main_Class="io.quarkus.bootstrap.runner.QuarkusEntryPoint")
    if index:
        write("q/quarkus/quarkus-application.dat", index)
    with pytest.raises(InputError, match=words):
        launch("q")


def test_index_of_the_first_boot_2_3_has_no_folders():
    members = {"BOOT-INF/classpath.idx": '- "z.jar"\n- "a.jar"\n', "BOOT-INF/lib/z.jar": "", "BOOT-INF/lib/a.jar": ""}
    zipfile.ZipFile(jar("a.jar", members, Main_Class=f"{BOOT}.JarLauncher")).extractall("app")
    assert shown(launch("app")) == ["app/BOOT-INF/lib/a.jar", "app/BOOT-INF/lib/z.jar"]


@pytest.mark.parametrize(("version", "first"), [("2.3.12.RELEASE", "a.jar"), ("2.7.18", "z.jar")])
def test_an_exploded_boot_war_has_an_index_only_from_2_7(version, first):
    members = {f"WEB-INF/lib/{name}.jar": "" for name in "za"}
    members["WEB-INF/classpath.idx"] = "".join(f'- "{name}"\n' for name in members)
    war = jar("a.war", members, Main_Class=f"{BOOT}.WarLauncher", Spring_Boot_Version=version)
    zipfile.ZipFile(war).extractall("app")
    assert shown(launch("app"))[0] == f"app/WEB-INF/lib/{first}"


def test_loader_path_of_a_jar_alone_counts_where_it_is_here():
    members = {"BOOT-INF/classes/loader.properties": "loader.path=lib,/opt/on-the-server\nloader.main=p.Main"}
    jar("out/shop.jar", members, Main_Class=f"{BOOT}.launch.PropertiesLauncher")
    jar("out/lib/a.jar")
    found = launch("out/shop.jar")
    assert shown(found) == ["out/lib", "out/lib/a.jar", "out/shop.jar!/BOOT-INF/classes"]
    assert loader(found).main == ("p.Main",)
    assert ["on-the-server" in gap.message for gap in found.gaps] == [True]


@pytest.mark.parametrize("described", [True, False])
def test_the_jars_of_a_resource_adapter_are_shared(described):
    members = {"mq.rar": zipped({"mq.jar": zipped(), "lib/io.jar": zipped(), "META-INF/ra.xml": ""})}
    if described:
        members["META-INF/application.xml"] = (
            "<application><module><connector>mq.rar</connector></module></application>"
        )
    found = launch(jar("x.ear", members))
    assert shown(found, "ear") == ["x.ear!/mq.rar!/mq.jar", "x.ear!/mq.rar!/lib/io.jar"]
    assert "unread-files" not in [gap.kind for gap in found.gaps]


def test_a_mount_that_is_absent_is_a_missing_entry_only_in_its_server():
    mount = '<PostResources base="${catalina.base}/extra" webAppMount="/WEB-INF/lib"/>'
    members = {"META-INF/context.xml": f"<Context><Resources>{mount}</Resources></Context>", "WEB-INF/lib/a.jar": ""}
    war = jar("base/webapps/a.war", members)
    write("base/conf/catalina.properties")
    assert shown(launch("base"))[-1] == "base/extra"
    assert (len(shown(launch(war))), ["extra" in gap.message for gap in launch(war).gaps]) == (1, [True])


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("file:/C:/x.jar", r"C:\x.jar"),
        ("file:///C:/my%20lib/x.jar", r"C:\my lib\x.jar"),
        ("file:C:/x.jar", r"C:\x.jar"),
        ("/C:/x.jar", r"C:\x.jar"),
        ("file://localhost/C:/x.jar", r"C:\x.jar"),
        ("file://server/share/x.jar", r"\\server\share\x.jar"),
        ("../lib/x.jar", r"D:\lib\x.jar"),
        ("file:/C:/classes/", "C:\\classes/"),
        ("http://host/x.jar", None),
    ],
)
def test_class_path_urls_on_windows(url, path):
    assert resolve_url(r"D:\app\a.jar", url, windows=True) == path


def test_a_drive_letter_is_a_folder_elsewhere():
    assert resolve_url("/app/a.jar", "file:/C:/x.jar", windows=False) == "/C:/x.jar"


@pytest.mark.parametrize(
    ("name", "inner"),
    [("web.xml", "web.xml"), ("a/../b/c.txt", "b/c.txt"), ("", ""), ("../x", None), (r"..\x", None), ("/x", None)],
)
def test_resources_of_a_folder_on_windows(name, inner):
    assert name_within(r"C:\shop\WEB-INF", name, "\\") == inner
