"""The applications that cpscan's linking rules were developed on."""

import shutil
from pathlib import Path

from benchmarks.accuracy.application import Application, Installation, Swap, distribution, flat
from benchmarks.fetch import classpath, jars_in, once
from benchmarks.programs import boot_jar, boot_libraries, maven_home, tomcat_home

STARTUP = "org.apache.catalina.startup"


def _boot(swap: Swap | None) -> Installation:
    pinned = swap.coordinate if swap else ""
    jar = boot_jar(pinned)
    own = once("installed/shop", lambda folder: shutil.copy(f"{boot_jar()}.original", folder / jar.name)) / jar.name
    entry_points = [f"shop.{name}" for name in ("Shop", "Item", "Items", "ItemController")]
    return Installation(["-jar", str(jar)], entry_points, [own, *boot_libraries(pinned)], [str(jar)])


def _start_and_stop_on_loopback(base: Path) -> None:
    server = base / "conf/server.xml"
    # With the shutdown port -2, Tomcat does not wait once it has started.
    text = server.read_text().replace('<Server port="8005"', '<Server port="-2"')
    server.write_text(text.replace('<Connector port="8080"', '<Connector address="127.0.0.1" port="0"'))


def _tomcat(swap: Swap | None) -> Installation:
    home = distribution(tomcat_home(), swap, _start_and_stop_on_loopback)
    # Bootstrap builds the common loader, and goes on in Catalina by reflection.
    entry_points = [f"{STARTUP}.Bootstrap", f"{STARTUP}.Catalina"]
    system = [home / "bin/bootstrap.jar", home / "bin/tomcat-juli.jar"]
    launch = [f"-Dcatalina.home={home}", "-cp", classpath(system), entry_points[0], "start"]
    scan_input = [str(home), *(word for name in entry_points for word in ("--main", name))]
    return Installation(launch, entry_points, [*system, *jars_in(home / "lib")], scan_input)


def _maven(swap: Swap | None) -> Installation:
    home = maven_home()
    jars = [*jars_in(home / "boot"), *jars_in(home / "lib")]
    options = "-Dmaven.multiModuleProjectDirectory=. -Dmaven.repo.local=repository"
    return flat(jars, swap, "org.apache.maven.cli.MavenCli", "--offline --batch-mode --errors validate", options)


FAMILIAR = [
    Application(
        "boot",
        _boot,
        r'\[\{"name":"kettle"\}\]',
        Swap(
            "jakarta.persistence-api-3.1.0.jar",
            "jakarta.persistence:jakarta.persistence-api:3.0.0",
            "NoSuchFieldError",
            "jakarta.persistence.GenerationType",
        ),
    ),
    Application(
        "tomcat",
        _tomcat,
        "Server startup in",
        Swap(
            "tomcat-coyote.jar",
            "org.apache.tomcat:tomcat-coyote:10.1.1",
            "NoClassDefFoundError",
            "org.apache.coyote.BadRequestException",
        ),
    ),
    Application(
        "maven",
        _maven,
        "BUILD SUCCESS",
        Swap(
            "guava-33.2.1-jre.jar",
            "com.google.guava:guava:19.0",
            "NoSuchMethodError",
            "com.google.common.base.Preconditions",
        ),
    ),
]
