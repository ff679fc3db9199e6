"""How the elements of a class path become the entries that are searched."""

from tests.jvm.kit import MARK, Lookup, case


@case()
def first_entry_with_the_name_wins_whether_jar_or_folder(w):
    w.jar("z.jar", "p.A", "Top", MARK)
    w.folder("classes", "p.A", "p.B", "p.B$Inner", MARK)
    w.jar("a.jar", "p.A", "p.B", "p.C", "p.A$Inner", "Top", MARK)
    names = ["p.A", "p.B", "p.C", "p.A$Inner", "p.B$Inner", "Top", "p.Absent"]
    return Lookup(["-cp", "z.jar:absent.jar:classes:a.jar"], names, ["where.txt", "absent.txt", "/where.txt"])


@case()
def entry_repeated_under_any_spelling_keeps_its_first_place(w):
    w.jar("lib/a.jar", "p.A", MARK)
    w.folder("classes", "p.A", MARK)
    w.jar("b.jar", "p.A", MARK)
    (w.root / "alias.jar").symlink_to("lib/a.jar")
    path = f"alias.jar:classes:b.jar:lib/a.jar:./lib/../lib/a.jar:{w.root}/b.jar:classes/"
    return Lookup(["-cp", path], ["p.A"], ["where.txt"])


@case()
def empty_element_is_the_working_directory(w):
    w.jar("a.jar", "p.A", MARK)
    w.folder(".", "p.A", "p.B", MARK)
    w.jar("b.jar", "p.B", MARK)
    return Lookup(["-cp", "a.jar::b.jar"], ["p.A", "p.B"], ["where.txt"])


@case()
def trailing_separator_adds_the_working_directory(w):
    w.jar("a.jar", "p.A", MARK)
    w.folder(".", "p.A", "p.B", MARK)
    return Lookup(["-cp", "a.jar:"], ["p.A", "p.B"], ["where.txt"])


@case()
def file_system_not_the_name_decides_between_folder_and_archive(w):
    w.folder("exploded.jar", "p.Exploded", MARK)
    w.jar("slash.jar", "p.Slash", MARK)
    w.jar("classes.zip", "p.Zip", MARK)
    w.jar("bare", "p.Bare", MARK)
    names = ["p.Exploded", "p.Slash", "p.Zip", "p.Bare"]
    return Lookup(["-cp", "exploded.jar:slash.jar/:classes.zip:bare"], names, ["where.txt"])


@case()
def folder_on_the_path_does_not_serve_the_jars_in_it(w):
    w.jar("lib/a.jar", "p.A", MARK)
    w.folder("lib", "p.B")
    return Lookup(["-cp", "lib"], ["p.A", "p.B"], ["where.txt", "a.jar"])


@case()
def path_elements_are_file_names_not_urls(w):
    w.jar("my lib/a b.jar", "p.Space", MARK)
    w.jar("c%20d.jar", "p.Percent", MARK)
    w.jar("c d.jar", "p.Percent", "p.Decoded", MARK)
    w.jar("e#1+2.jar", "p.Hash", MARK)
    w.jar("padded.jar", "p.Padded", MARK)
    names = ["p.Space", "p.Percent", "p.Decoded", "p.Hash", "p.Padded"]
    return Lookup(["-cp", "my lib/a b.jar:c%20d.jar:e#1+2.jar: padded.jar"], names, ["where.txt"])


@case()
def wildcard_takes_the_jar_files_of_one_folder(w):
    files = {"Plain": "a.jar", "Upper": "b.JAR", "Mixed": "c.Jar", "Hidden": ".d.jar", "Zip": "e.zip"}
    files |= {"Deep": "sub/f.jar", "Backup": "g.jar.bak"}
    for name, file in files.items():
        w.jar(f"lib/{file}", f"p.{name}")
    w.folder("lib/exploded.jar", "p.Exploded")
    w.folder("lib", "p.Loose")
    return Lookup(["-cp", "lib/*"], [f"p.{name}" for name in [*files, "Exploded", "Loose"]])


@case()
def wildcard_keeps_the_order_of_the_directory_listing(w):
    for name in "mazbycxd":
        w.jar(f"lib/{name}.jar", "p.A", MARK)
    w.jar("last.jar", "p.A", MARK)
    return Lookup(["-cp", "lib/*:last.jar"], ["p.A"], ["where.txt"])


@case()
def only_a_whole_last_name_of_star_is_a_wildcard(w):
    for name in ["suffix", "prefix", "double", "middle/x"]:
        w.jar(f"{name}/a.jar", "p.A", MARK)
    w.jar("here.jar", "p.A", MARK)
    return Lookup(["-cp", "suffix/*.jar:prefix/a*:double/**:middle/*/a.jar:absent/*:*"], ["p.A"], ["where.txt"])


@case()
def folder_resources_include_directories_but_a_jar_needs_an_entry_for_one(w):
    w.jar("bare.jar", "p.A")
    w.jar("listed.jar", {"p/": b""}, "p.B")
    w.folder("classes", "p.C")
    return Lookup(["-cp", "bare.jar:listed.jar:classes"], [], ["p", "p/"])
