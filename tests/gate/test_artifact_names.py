import pytest

from cpscan.model.artifact_names import artifact_name, coordinate_in_name, without_version


@pytest.mark.parametrize("file", ["shop.war", "shop-1.0-SNAPSHOT.jar", "shop##42.war", "shop-2", "shop.zip", "shop"])
def test_an_application_keeps_its_name_in_every_version(file):
    assert without_version(file) == "shop"


@pytest.mark.parametrize(
    ("file", "stated", "name"),
    [
        ("guava-33.0.0-jre.jar", None, "guava"),
        ("netty-epoll-4.1.1.Final-linux-x86_64.jar", None, "netty-epoll:linux-x86_64"),
        ("log4j-1.2-api-2.20.0.jar", "2.20.0", "log4j-1.2-api"),
        ("org.eclipse.osgi_3.18.0.jar", None, "org.eclipse.osgi"),
        ("client-v2.jar", None, "client"),
        ("plain.jar", None, "plain"),
    ],
)
def test_a_jar_keeps_its_name_in_every_version(file, stated, name):
    assert artifact_name(file, coordinate_in_name(file.removesuffix(".jar"), stated)) == name
