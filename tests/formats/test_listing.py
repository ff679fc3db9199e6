"""The compiled listing against a plain statement of its rules."""

import random

from cpscan.formats.listing import listing_of

FOLDERS = ["", "a/", "a/b/", "ab/", "/", "a.b/", "META-INF/versions/9/", "größe/"]
FILES = ["A.class", "B.class", "A.b.class", "module-info.class", ".class", "A.CLASS", "a.txt", ""]


def test_any_names_are_sorted_as_the_rules_say():
    for seed in range(300):
        chance = random.Random(seed)
        names = [chance.choice(FOLDERS) + chance.choice(FILES) for _ in range(chance.randrange(30))]
        last = {name: row for row, name in enumerate(names)}
        rows = {name.removesuffix(".class"): row for name, row in last.items() if name.endswith(".class")}
        expected = [x for x in rows if "." not in x and not x.startswith(("/", "META-INF/versions/", "module-info"))]
        packages = {}
        for position, name in enumerate(expected):
            packages.setdefault(name.rpartition("/")[0], {})[name] = position

        listing = listing_of(names)
        classes = listing.classes()
        assert (classes.names, classes.packages, listing.package_names()) == (expected, packages, list(packages))
        assert listing.other_rows() == {name: row for name, row in last.items() if not name.endswith(".class")}
        assert {name: classes.row_of(name) for name in rows} == rows
        for asked in (classes.names, classes.names[1::2], chance.sample(list(rows), len(rows))):
            assert classes.rows_of(asked) == [rows[name] for name in asked]
        assert listing.under("a/").names() == [name[2:] for name in names if name.startswith("a/")]
