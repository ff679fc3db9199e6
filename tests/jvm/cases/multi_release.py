"""Which member of a multi-release jar stands for a name."""

from tests.jvm.kit import Lookup, Stub, case

MULTI = {"Multi-Release": "true"}


def versions(name: str, *numbers: int | str) -> dict[str, Stub]:
    return {f"META-INF/versions/{number}/{name.replace('.', '/')}.class": Stub(name) for number in numbers}


@case()
def highest_version_not_above_the_runtime_wins(w):
    w.jar("a.jar", "p.A", versions("p.A", 9, 11, 17, 22, 99), "p.Future", versions("p.Future", 99), manifest=MULTI)
    return Lookup(["-cp", "a.jar"], ["p.A", "p.Future"])


@case()
def versioned_class_needs_no_base_copy_and_never_beats_an_earlier_entry(w):
    w.jar("first.jar", "p.Early")
    w.jar("multi.jar", versions("p.Early", 9), versions("p.Only", 17), manifest=MULTI)
    w.jar("last.jar", "p.Only")
    return Lookup(["-cp", "first.jar:multi.jar:last.jar"], ["p.Early", "p.Only"])


@case()
def versions_count_only_when_the_header_says_true(w):
    headers = {"upper": {"MULTI-RELEASE": "TRUE"}, "absent": {}, "off": {"Multi-Release": "false"}}
    headers |= {"padded": {"Multi-Release": "true "}, "yes": {"Multi-Release": "yes"}}
    for name, manifest in headers.items():
        w.jar(f"{name}.jar", f"{name}.A", versions(f"{name}.A", 9), manifest=manifest)
    return Lookup(["-cp", ":".join(f"{name}.jar" for name in headers)], [f"{name}.A" for name in headers])


@case()
def version_8_counts_on_java_17_but_not_on_11_and_lower_versions_never(w):
    w.jar("a.jar", "p.Eight", versions("p.Eight", 8), "p.Seven", versions("p.Seven", 7), manifest=MULTI)
    return Lookup(["-cp", "a.jar"], ["p.Eight", "p.Seven"])


@case()
def folder_is_never_multi_release(w):
    manifest = {"META-INF/MANIFEST.MF": "Multi-Release: true\n"}
    w.folder("classes", "p.A", versions("p.A", 9), versions("p.B", 9), manifest)
    return Lookup(["-cp", "classes"], ["p.A", "p.B"])


@case()
def resources_are_versioned_except_under_meta_inf(w):
    members = ["META-INF/versions/11/r.txt", "META-INF/versions/17/r.txt", "META-INF/versions/9/META-INF/services/p.S"]
    w.jar("a.jar", dict.fromkeys(members, ""), manifest=MULTI)
    w.jar("b.jar", {"r.txt": ""})
    return Lookup(["-cp", "a.jar:b.jar"], [], ["r.txt", "META-INF/services/p.S", "META-INF/versions/17/r.txt"])
