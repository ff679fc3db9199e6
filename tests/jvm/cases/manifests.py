"""The entries that a manifest's Class-Path, or a jar index, adds to the search."""

from tests.jvm.kit import MARK, Lookup, Workspace, case, render_manifest


def links(w: Workspace, path: str, class_path: str, *items) -> None:
    w.jar(path, MARK, *items, manifest={"Class-Path": class_path})


def variants(w: Workspace, manifests: dict[str, str]) -> Lookup:
    """One jar per manifest, holding NAME.Own; DEP in its text stands for a jar that holds NAME.Dep."""
    for name, text in manifests.items():
        w.jar(f"{name}.jar", f"{name}.Own", MARK, manifest=text.replace("DEP", f"{name}-dep.jar").encode())
        w.jar(f"{name}-dep.jar", f"{name}.Dep", MARK)
    names = [f"{name}.{part}" for name in manifests for part in ["Own", "Dep"]]
    return Lookup(["-cp", ":".join(f"{name}.jar" for name in manifests)], names, ["where.txt"])


@case()
def class_path_is_inserted_depth_first_right_after_its_jar(w):
    links(w, "a.jar", "lib/b.jar absent.jar c.jar")
    links(w, "lib/b.jar", "deep.jar")
    w.jar("lib/deep.jar", "p.A", MARK)
    w.jar("c.jar", "p.A", "p.B", MARK)
    w.jar("next.jar", "p.A", "p.B", MARK)
    return Lookup(["-cp", "a.jar:next.jar"], ["p.A", "p.B"], ["where.txt"])


@case()
def class_path_pulls_a_later_entry_forward_and_cycles_end(w):
    links(w, "a.jar", "a.jar c.jar")
    w.jar("b.jar", "p.A", MARK)
    links(w, "c.jar", "a.jar d.jar", "p.A")
    links(w, "d.jar", "./c.jar")
    return Lookup(["-cp", "a.jar:b.jar:c.jar"], ["p.A", "p.Absent"], ["where.txt"])


@case()
def trailing_slash_alone_makes_a_class_path_entry_a_folder(w):
    links(w, "app/a.jar", "with/ without file.jar/ exploded.jar .")
    for name in ["with", "without", "exploded.jar", "."]:
        w.folder(f"app/{name}", "p.A", MARK)
    w.jar("app/file.jar", "p.A", MARK)
    return Lookup(["-cp", "app/a.jar"], ["p.A"], ["where.txt"])


@case()
def class_path_entries_are_urls_separated_by_blanks(w):
    absolute = w.root.as_uri().removeprefix("file://")
    entries = ["my%20lib/a.jar", "b c.jar", "d+e.jar", "../up.jar", f"{absolute}/abs.jar", f"file:{absolute}/url.jar"]
    entries += [f"file://{absolute}/slashes.jar", "star/*", "f.jar,g.jar", "win\\h.jar"]
    links(w, "app/app.jar", "  ".join(entries))
    for name in ["my lib/a", "b c", "d+e", "../up", "../abs", "../url", "../slashes", "star/s", "f", "g", "win/h"]:
        w.jar(f"app/{name}.jar", MARK)
    return Lookup(["-cp", "app/app.jar"], [], ["where.txt"])


@case()
def class_path_is_relative_to_the_real_file_of_a_linked_path_element(w):
    links(w, "store/a-1.0.jar", "dep.jar")
    w.jar("store/dep.jar", "p.A", MARK)
    w.jar("lib/dep.jar", "p.A", MARK)
    (w.root / "lib/a.jar").symlink_to("../store/a-1.0.jar")
    return Lookup(["-cp", "lib/a.jar"], ["p.A"], ["where.txt"])


@case()
def class_path_is_relative_to_the_link_when_a_manifest_named_the_link(w):
    links(w, "app.jar", "lib/a.jar")
    links(w, "store/a-1.0.jar", "dep.jar")
    w.jar("store/dep.jar", "p.A", MARK)
    w.jar("lib/dep.jar", "p.A", MARK)
    (w.root / "lib/a.jar").symlink_to("../store/a-1.0.jar")
    return Lookup(["-cp", "app.jar"], ["p.A"], ["where.txt"])


@case()
def header_may_be_wrapped_or_in_any_case_and_a_lone_cr_ends_it_after_java_8(w):
    return variants(w, {
        "wrapped": "Manifest-Version: 1.0\r\nClass-Path: absent.jar wrapped-d\r\n ep.j\r\n ar\r\n\r\n",
        "glued": "Manifest-Version: 1.0\r\nClass-Path: absent.jar\r\n DEP\r\n\r\n",
        "lower": "manifest-version: 1.0\r\nclass-PATH: DEP\r\n\r\n",
        "lf": "Manifest-Version: 1.0\nClass-Path: DEP\n",
        "cr": "Manifest-Version: 1.0\rClass-Path: DEP\r",
        "unversioned": "Class-Path: DEP\n",
        "wide": f"Class-Path: {'absent.jar ' * 30}DEP\n",
    })  # fmt: skip


@case()
def header_counts_only_in_the_main_section_and_with_its_line_ended(w):
    return variants(w, {
        "unfinished": "Manifest-Version: 1.0\nClass-Path: DEP",
        "section": "Manifest-Version: 1.0\n\nName: section/\nClass-Path: DEP\n\n",
        "empty": "",
    })  # fmt: skip


@case()
def last_of_two_class_path_headers_wins(w):
    # No resource is asked for: logging the duplicate re-enters the loader, which disturbs the order on 9+.
    w.jar("a.jar", manifest=b"Class-Path: first.jar\nClass-Path: last.jar\n\n")
    w.jar("first.jar", "p.First")
    w.jar("last.jar", "p.Last")
    return Lookup(["-cp", "a.jar"], ["p.First", "p.Last"])


@case()
def malformed_manifest_with_a_class_path_drops_the_whole_jar(w):
    return variants(w, {
        "unwrapped": "Manifest-Version: 1.0\nClass-Path: DEP\nmore.jar\n\n",
        "stray": "Manifest-Version: 1.0\n\nClass-Path: DEP\n\n",
        "toolong": f"Class-Path: {'absent.jar ' * 50}DEP\n\n",
        "bom": "\ufeffManifest-Version: 1.0\nClass-Path: DEP\n\n",
        "sound": "Class-Path: DEP\n\n",
    })  # fmt: skip


@case()
def class_path_entry_with_an_unknown_url_scheme_drops_the_whole_jar(w):
    # One such jar only: on 9+ a second one on the same path makes the JVM throw an Error of its own.
    return variants(w, {
        "drive": "Class-Path: DEP C:/lib/a.jar\n\n",
        "slashed": "Class-Path: lib/a.jar:lib/b.jar DEP\n\n",  # a slash before the colon, so no scheme
    })  # fmt: skip


@case()
def words_that_make_a_malformed_manifest_drop_its_jar_differ_after_java_8(w):
    w.jar("spaceless.jar", "p.A", MARK, manifest=b"Class-Path:dep.jar\n\n")
    w.jar("multi.jar", "p.B", MARK, manifest=b"Multi-Release: true\nnot a header\n\n")
    w.jar("good.jar", "p.A", "p.B", MARK)
    return Lookup(["-cp", "spaceless.jar:multi.jar:good.jar"], ["p.A", "p.B"], ["where.txt"])


@case()
def malformed_manifest_without_a_class_path_fails_the_jars_packaged_classes(w):
    w.jar("bad.jar", "p.A", "Top", MARK, manifest=b"Manifest-Version: 1.0\nBuilt-By:nobody\n\n")
    w.jar("good.jar", "p.A", "p.B", "Top", MARK)
    return Lookup(["-cp", "bad.jar:good.jar"], ["p.A", "p.B", "Top"], ["where.txt"])


@case()
def manifest_is_found_in_any_letter_case_and_place_but_never_in_a_folder(w):
    w.jar("lower.jar", MARK, {"meta-inf/manifest.mf": render_manifest({"Class-Path": "a.jar"})})
    w.folder("classes", MARK, {"META-INF/MANIFEST.MF": render_manifest({"Class-Path": "b.jar ../b.jar"})})
    w.jar("a.jar", "p.A", MARK)
    w.jar("b.jar", "p.B", MARK)
    return Lookup(["-cp", "lower.jar:classes"], ["p.A", "p.B"], ["where.txt"])


@case()
def jar_index_replaces_the_class_path_header_up_to_java_17(w):
    index = "JarIndex-Version: 1.0\n\na.jar\np\n\nindexed.jar\nq\n\n"
    w.jar("a.jar", "p.A", {"META-INF/INDEX.LIST": index}, manifest={"Class-Path": "declared.jar"})
    w.jar("indexed.jar", "q.Indexed", "r.Unlisted", {"q/r.txt": ""})
    w.jar("declared.jar", "s.Declared", {"s/r.txt": ""})
    return Lookup(["-cp", "a.jar"], ["p.A", "r.Unlisted", "q.Indexed", "s.Declared"], ["q/r.txt", "s/r.txt"])
