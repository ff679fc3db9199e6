"""Applications that were held out for one blind run. They have since served to check changes."""

import contextlib
import http.client
import re
import time
from pathlib import Path

from benchmarks.accuracy.application import Application, Swap, from_maven


def _ask_wiremock_then_stop_it(output: Path) -> None:
    deadline = time.monotonic() + 60
    while not (port := re.search(r"^port: +(\d+)\n", output.read_text(), re.MULTILINE)):
        if time.monotonic() > deadline or output.with_name("stderr").read_text().count("\tat "):
            return
        time.sleep(0.2)
    for method, path in ("GET", "/greeting"), ("POST", "/__admin/shutdown"):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", int(port[1]), timeout=30)) as server:
            server.request(method, path)
            server.getresponse().read()


HELD_OUT = [
    Application(
        "pmd",
        from_maven(
            "net.sourceforge.pmd:pmd-cli:7.18.0 net.sourceforge.pmd:pmd-java:7.18.0",
            "net.sourceforge.pmd.cli.PmdCli",
            "check --no-cache --no-progress --no-fail-on-violation -R rulesets/java/quickstart.xml -d Untidy.java",
        ),
        "NoPackage",
        Swap("Saxon-HE-12.9.jar", "net.sf.saxon:Saxon-HE:11.4", "NoClassDefFoundError", "net.sf.saxon.om.NamespaceUri"),
    ),
    Application(
        "liquibase",
        from_maven(
            "org.liquibase:liquibase-core:4.33.0 info.picocli:picocli:4.7.7 com.h2database:h2:2.3.232",
            "liquibase.integration.commandline.LiquibaseCommandLine",
            "--analytics-enabled=false --log-level=warning update --url=jdbc:h2:mem:shop --changelog-file=changes.yaml",
        ),
        "'update' was executed successfully",
        Swap(
            "picocli-4.7.7.jar",
            "info.picocli:picocli:4.2.0",
            "NoSuchMethodError",
            "picocli.CommandLine$Model$CommandSpec",
        ),
    ),
    Application(
        "kafka",
        from_maven(
            "org.apache.kafka:kafka_2.13:3.9.0",
            "kafka.tools.StorageTool",
            "format --cluster-id AAAAAAAAAAAAAAAAAAAAZA --config kafka.properties",
        ),
        "Formatting metadata directory",
        Swap(
            "kafka-clients-3.9.0.jar",
            "org.apache.kafka:kafka-clients:4.0.0",
            "NoSuchMethodError",
            "org.apache.kafka.common.utils.Utils",
        ),
    ),
    Application(
        "fop",
        from_maven(
            "org.apache.xmlgraphics:fop:2.10",
            "org.apache.fop.cli.Main",
            "-fo page.fo -pdf page.pdf",
            "-Djava.awt.headless=true -Duser.home=.",
        ),
        "Rendered page #1",
        Swap(
            "xmlgraphics-commons-2.10.jar",
            "org.apache.xmlgraphics:xmlgraphics-commons:2.3",
            "NoSuchFieldError",
            "org.apache.xmlgraphics.image.loader.ImageFlavor",
        ),
    ),
    Application(
        "wiremock",
        from_maven(
            "org.wiremock:wiremock:3.13.1",
            "wiremock.Run",
            "--bind-address 127.0.0.1 --port 0 --proxy-pass-through=false --disable-banner --verbose",
        ),
        "Matched response definition",
        Swap(
            "jetty-jakarta-servlet-api-5.0.2.jar",
            "jakarta.servlet:jakarta.servlet-api:6.0.0",
            "NoClassDefFoundError",
            "jakarta.servlet.SingleThreadModel",
        ),
        _ask_wiremock_then_stop_it,
    ),
]
