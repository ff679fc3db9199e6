import zipfile

import pytest

from cpscan.inputs.deployed.web_xml import document_root
from tests.inputs.making import jar, launch, loader, write

WEB_XML = """<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee">
<servlet><servlet-class> shop.Page$Inner </servlet-class></servlet>
<!-- <servlet><servlet-class>shop.Old</servlet-class></servlet> -->
<filter><filter-class>lib.Filter</filter-class></filter>
<listener><listener-class>lib.Listener</listener-class></listener>
<listener><listener-class>${filled.in.by.the.build}</listener-class></listener>
</web-app>"""
NAMES = ("shop.Page$Inner", "lib.Filter", "lib.Listener")


def test_war_packed_exploded_or_in_an_ear():
    war = jar("a.war", {"WEB-INF/web.xml": WEB_XML, "WEB-INF/classes/A.class": ""})
    zipfile.ZipFile(war).extractall("exploded")
    for given in (war, "exploded", "exploded/WEB-INF/classes", jar("a.ear", {"a.war": war.read_bytes()})):
        assert loader(launch(given)).web_classes == NAMES


@pytest.mark.parametrize("output", ["target/classes", "build/classes/java/main"])
def test_build_output_has_the_projects_descriptor(output):
    write("shop/src/main/webapp/WEB-INF/web.xml", WEB_XML)
    write(f"shop/{output}/A.class")
    assert loader(launch(f"shop/{output}")).web_classes == NAMES
    assert loader(launch(class_path=f"shop/{output}")).web_classes == NAMES
    assert loader(launch(command=f"java -cp shop/{output} A")).web_classes == NAMES


@pytest.mark.parametrize(
    ("classes", "root"),
    [
        (r"C:\apps\shop\WEB-INF\classes", r"C:\apps\shop"),
        (r"C:\src\shop\target\classes", r"C:\src\shop/src/main/webapp"),
        (r"C:\src\shop\build\classes\kotlin\main", r"C:\src\shop/src/main/webapp"),
        (r"C:\src\shop\target\test-classes", None),
    ],
)
def test_document_root_on_windows(classes, root):
    assert document_root(classes) == root
