"""catalina.properties is read as java.util.Properties reads it."""

import pytest

from cpscan.model.errors import InputError
from tests.inputs.making import jar, launches, write


def shared_loader(text):
    jar("base/webapps/app.war", {"WEB-INF/classes/A.class": b""})
    write("base/conf/catalina.properties", text)
    (launch,) = launches("base")
    return [element.path for loader in launch.loaders if loader.name == "shared" for element in loader.path]


def test_escapes_and_a_space_for_a_separator(work):
    jar("base/größe.jar")
    assert shared_loader(r"shared.loader gr\u00f6\u00dfe.jar") == [str(work / "base/größe.jar")]


def test_a_malformed_escape_names_the_file(work):
    with pytest.raises(InputError, match=r"catalina\.properties.*escape"):
        shared_loader(r"shared.loader=C:\users\lib")
