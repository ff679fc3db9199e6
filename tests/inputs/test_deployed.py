import os
import zipfile

import pytest

from cpscan.model.errors import InputError
from tests.inputs.making import jar, launch, launches, loader, shown, write, zipped

JAR_LAUNCHER = "org.springframework.boot.loader.launch.JarLauncher"
INDEX = '- "BOOT-INF/lib/b.jar"\n- "BOOT-INF/lib/z.jar"\n'
BOOT = {"BOOT-INF/classes/": "", "BOOT-INF/classpath.idx": INDEX} | {f"BOOT-INF/lib/{x}.jar": zipped() for x in "zab"}
WAR = {"WEB-INF/classes/a.txt": "", "WEB-INF/lib/a.jar": zipped()}


def inner(launch, name=None):
    return [path.rpartition("INF/")[2] for path in shown(launch, name)]


def test_packed_boot_jar_keeps_the_zips_order():
    jar("shop-1.2.jar", BOOT, Main_Class=JAR_LAUNCHER, Start_Class="x.App")
    for found in (launch("shop-1.2.jar"), launch("."), launch(command="java -jar shop-1.2.jar")):
        assert (found.name, shown(found, "app"), loader(found).main) == ("shop", ["shop-1.2.jar"], ("x.App",))
        assert inner(found) == ["classes", "lib/z.jar", "lib/a.jar", "lib/b.jar"]
        assert [x.own for x in loader(found).path] == [True, False, False, False]


def test_exploded_boot_jar_follows_its_index():
    zipfile.ZipFile(jar("a.jar", BOOT, Main_Class=JAR_LAUNCHER)).extractall("app")
    for found in (launch("app"), launch(command=f"java -cp app {JAR_LAUNCHER}")):
        assert inner(found) == ["classes", "lib/a.jar", "lib/b.jar", "lib/z.jar"]
        assert not loader(found, "app").path[0].own


def test_boot_jar_with_compressed_libraries_is_refused():
    with pytest.raises(InputError, match=r"z\.jar is compressed"):
        launch(write("a.jar", zipped(BOOT, zipfile.ZIP_DEFLATED, Main_Class=JAR_LAUNCHER)))


def test_boot_war_in_a_container_leaves_out_lib_provided():
    war = jar("a.war", WAR | {"WEB-INF/lib-provided/t.jar": zipped()}, Main_Class=JAR_LAUNCHER.replace("Jar", "War"))
    assert inner(launch(war)) == ["classes", "lib/a.jar", "lib-provided/t.jar"]
    deployed = launch(war, provided=(str(jar("api.jar")),))
    assert (inner(deployed), deployed.misplaced, deployed.container_unknown) == (["classes", "lib/a.jar"], (), False)


def test_war_packed_or_exploded():
    war = jar("a.war", WAR | dict.fromkeys(["WEB-INF/lib/sub/b.jar", "WEB-INF/lib/c.JAR", "applet.jar"], b""))
    zipfile.ZipFile(war).extractall("exploded")
    for found in (launch(war), launch("exploded")):
        assert (inner(found), loader(found).delegation, found.container_unknown) == (
            ["classes", "lib/a.jar"],
            "webapp",
            True,
        )
        assert loader(found).path[1].unordered and not loader(found).follows_class_path
        assert {os.path.basename(path) for path, _ in found.misplaced} == {"b.jar", "c.JAR"}


def test_two_wars_are_two_applications():
    assert [x.name for x in launches(jar("a.war", WAR), jar("b.war", WAR))] == ["a", "b"]


def test_ear_has_its_wars_as_siblings():
    web = "".join(f"<module><web><web-uri>{x}.war</web-uri></web></module>" for x in "ab")
    others = "<module><ejb>ejb.jar</ejb></module><library-directory>libs</library-directory>"
    descriptor = f'<application xmlns="urn:x">{web}{others}</application>'
    members = dict.fromkeys(["libs/l.jar", "lib/stray.jar", "ejb.jar", "util/u.jar"], zipped())
    members |= {"META-INF/application.xml": descriptor, "a.war": zipped(WAR, Class_Path="util/u.jar")}
    found = launch(jar("x.ear", members | {f"b.war/{name}": data for name, data in WAR.items()}))
    assert [(x.name, x.parent) for x in found.loaders[1:]] == [("ear", "app"), ("a.war", "ear"), ("b.war", "ear")]
    assert shown(found, "ear") == ["x.ear!/libs/l.jar", "x.ear!/ejb.jar", "x.ear!/util/u.jar"]
    assert shown(found, "a.war")[1] == "x.ear!/a.war!/WEB-INF/lib/a.jar"
    assert shown(found, "b.war")[1] == "x.ear!/b.war/WEB-INF/lib/a.jar"
    assert [path.rpartition("!/")[2] for path, _ in found.misplaced] == ["lib/stray.jar"]


def test_tomcat_base_apart_from_its_home(work, monkeypatch):
    jar("home/bin/bootstrap.jar")
    jar("home/lib/servlet-api.jar", {"javax/servlet/Servlet.class": ""})
    jar("base/shared/s.JAR")
    jar("base/extra.jar")
    common = '"${catalina.base}/lib",\\\n  "${catalina.home}/lib/*.jar"'
    write("base/conf/catalina.properties", f"# common.loader=x\ncommon.loader={common}\nshared.loader=shared/*.jar\n")
    write("base/bin/setenv.sh", 'export CLASSPATH="$CLASSPATH:$CATALINA_BASE/extra.jar"\n')
    write(
        "base/conf/Catalina/localhost/far.xml",
        f'<Context docBase="{jar("far.war", WAR)}"><Loader delegate="true"/></Context>',
    )
    write("base/webapps/static/WEB-INF/web.xml", "<web-app/>")
    zipfile.ZipFile(jar("base/webapps/near.war", WAR)).extractall("base/webapps/near")
    monkeypatch.setenv("CATALINA_HOME", str(work / "home"))
    near, far = launches("base")
    assert [shown(near, x.name) for x in near.loaders] == [
        ["base/extra.jar", "home/bin/bootstrap.jar"],
        ["home/lib/servlet-api.jar"],
        ["base/shared/s.JAR"],
        ["base/webapps/near/WEB-INF/classes", "base/webapps/near/WEB-INF/lib/a.jar"],
    ]
    assert ("javax/servlet/", True) in loader(near).parent_first
    assert (far.name, loader(far).delegation) == ("far", "parent-first")
    os.utime(write("base/webapps/near/META-INF/war-tracker"), (0, 0))
    assert shown(launch("base", project="near"))[0] == "base/webapps/near.war!/WEB-INF/classes"


@pytest.mark.parametrize(
    "script",
    [
        'CLASSPATH=$APP_HOME/lib/z.jar:$APP_HOME/lib/a.jar\nset -- \\\n  -classpath "$CLASSPATH" \\\n  x.Main',
        'CLASSPATH="$BASEDIR"/etc:"$REPO"/z.jar:"$REPO"/a.jar\njava -classpath "$CLASSPATH" -Da=b \\\n x.Main',
        "declare -r app_classpath=\"$lib_dir/z.jar:$lib_dir/a.jar\"\ndeclare -a app_mainclass=('x.Main')",
    ],
    ids=["installDist", "appassembler", "sbt"],
)
def test_distribution_follows_its_start_script(script):
    for name in ("a", "z", "old"):
        jar(f"dist/lib/{name}.jar")
    write("dist/bin/shop", f"#!/bin/sh\n{script}\n")
    found = launch("dist")
    assert (found.name, shown(found), loader(found).main) == ("shop", ["dist/lib/z.jar", "dist/lib/a.jar"], ("x.Main",))
    assert [os.path.basename(path) for path, _ in found.misplaced] == ["old.jar"]


def test_distribution_whose_script_starts_only_a_launcher():
    for name in "abc":
        jar(f"dist/lib/{name}.jar")
    write("dist/bin/run", "#!/bin/sh\nCLASSPATH=$HOME/lib/a.jar\n")
    found = launch("dist")
    assert [x.unordered for x in loader(found).path] == ["lib/*"] * 3
    assert "taken to be lib/*" in found.gaps[0].message


def test_uber_jar_says_what_merging_hides():
    poms = {f"META-INF/maven/g/{name}/pom.properties": "" for name in "ab"}
    assert "hides its duplicates" in launch(jar("app.jar", poms)).gaps[0].message
    assert launch(jar("plain.jar")).gaps == ()


def test_descriptors_entities_are_not_followed():
    doctype = f'<!DOCTYPE application [<!ENTITY x SYSTEM "{write("secret.txt", "leak").as_uri()}">]>'
    descriptor = f"{doctype}<application><module><ejb>a.jar&x;</ejb></module></application>"
    assert shown(launch(jar("x.ear", {"META-INF/application.xml": descriptor}))) == ["x.ear!/a.jar"]
