"""A report in which every name tries to be markup."""

from msgspec import structs

from cpscan.model.finding import DependencyPath, Difference
from cpscan.model.gap import Gap
from cpscan.model.launch import Location
from tests.gate.models import classpath, judged, shadowed

NAME = (
    '</pre></script><script>document.title="run"</script><img src=x onerror=alert(1)>"\'`|]]>&amp;'
    "[link](http://example.org) @team **b** {0} %0A,\n\n::error::forged\r##[error]\x1b[2J\x9b\x00\u202e\udc80\\"
)


def report():
    found = shadowed(
        [NAME, "b"],
        **dict.fromkeys(("message", "why", "fix", "subject", "snippet"), NAME),
        **dict.fromkeys(("classes", "members", "resources", "chain"), (NAME,)),
        details=(("loads", NAME),),
        dependency_paths=(DependencyPath((NAME, NAME), NAME),),
        differences=(Difference(NAME, "other API", (NAME,), (NAME,), (NAME,)),),
        location=Location(NAME.replace("/", ""), 3),
    )
    modules = classpath(found, name=NAME, gaps=(Gap("no-jdk", NAME),)), classpath(name="other")
    return structs.replace(judged(*modules), notices=(NAME,))
