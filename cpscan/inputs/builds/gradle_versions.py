"""Finds where a Gradle build's files spell a version: in a script, a variable, gradle.properties or a catalog."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cpscan.inputs.builds.build_text import BuildText
from cpscan.model.releases import is_plain

_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_SCRIPT_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|(?s:/\*.*?\*/))")
_HASH_COMMENT = re.compile(rf"{_STRING}|(#[^\r\n]*)")
_NAME = r"[\w.-]+"
_RICH = r"(?:strictly|require|prefer)"
# A version is quoted, with or without a variable in it, or it is a variable's bare name.
_VERSION = r"""(?:["'](?P<version>[^"'\n]+)["']|(?P<variable>[A-Za-z_][\w.]*))"""
_IN_NOTATION = r"""(?P<version>\$\{[^}\n]*\}|[^"':@!\s]+)(?=["':@!])"""
_MODULE = rf"""["'](?P<group>{_NAME}):(?P<artifact>{_NAME})"""
_PARTS = rf"""group\s*[:=]\s*["'](?P<group>{_NAME})["']\s*,\s*name\s*[:=]\s*["'](?P<artifact>{_NAME})["']"""
_IN_SCRIPTS = (
    rf"{_MODULE}:{_IN_NOTATION}",
    rf"{_PARTS}\s*,\s*version\s*[:=]\s*{_VERSION}",
    rf"""{_MODULE}[^"'\n]*["']\s*\)?\s*\{{\s*version\s*\{{\s*{_RICH}\s*\(?\s*{_VERSION}""",
    # Spring Boot's plugin brings the BOM of its own version.
    rf"""\bid\s*\(?\s*["'](?P<group>{_NAME})(?P<artifact>)["']\s*\)?\s*version\s*\(?\s*{_VERSION}""",
)
_REFERENCE = re.compile(r"""\$(?:\{.*?([\w-]+|(?<=["'])[\w.-]+)["')\]\s]*\}|(?:\w+\.)*(\w+))""")
_CATALOG_VERSION = rf"""(?:\.{_RICH})?\s*=\s*(?:\{{[^}}]*?{_RICH}\s*=\s*)?["']([^"']+)["']"""


class Spelling(NamedTuple):
    """A version in a file. A plugin's `module` is its id and a colon."""

    module: str
    file: BuildText
    start: int
    end: int
    holder: str = ""  # the variable or the catalog's version that holds it, in words

    @property
    def version(self) -> str:
        return self.file.text[self.start : self.end]


def spellings(files: Sequence[BuildText]) -> Iterator[Spelling]:
    """Those that are plain versions. A variable is looked for in the order of the files."""
    for file in files:
        found = _in_catalog(file) if file.path.endswith(".toml") else _in_script(file, files)
        yield from (spelling for spelling in found if is_plain(spelling.version))


def code_of(file: BuildText) -> str:
    """The text with blanks for its comments."""
    return _blanked(file.text, file.path.endswith((".toml", ".properties")))


@lru_cache(maxsize=16)
def _blanked(text: str, has_hash_comments: bool) -> str:
    pattern = _HASH_COMMENT if has_hash_comments else _SCRIPT_COMMENT
    return pattern.sub(lambda found: " " * len(found[0]) if found[1] else found[0], text)


def _in_script(file: BuildText, files: Sequence[BuildText]) -> Iterator[Spelling]:
    for found in (found for pattern in _IN_SCRIPTS for found in re.finditer(pattern, code_of(file))):
        module = f"{found['group']}:{found['artifact']}"
        reference = _REFERENCE.fullmatch(found["version"] or f"${found['variable']}")
        if reference:
            yield from _definitions(module, reference[1] or reference[2], files)[:1]
        elif not re.match(r"""["']\s*\+""", file.text[found.end() :]):  # not the start of a sum
            yield Spelling(module, file, *found.span("version"))


def _definitions(module: str, variable: str, files: Sequence[BuildText]) -> list[Spelling]:
    name = re.escape(variable)
    in_properties = rf"(?<![^\r\n])\ufeff?[ \t]*{name}[ \t]*[=: ][ \t]*(\S+)"
    assigned = rf"""(?<![\w-]){name}(?:["']\])?(?:\s*:\s*String)?\s*[=:]"""
    in_script = rf"""(?:{assigned}|set\(\s*["']{name}["']\s*,|\b{name}\s+by\s+extra\()\s*["']([^"'\n]+)["'](?!\s*\+)"""
    return [
        Spelling(module, file, *found.span(1), f"the property {variable}")
        for file in files
        if not file.path.endswith(".toml")
        for found in re.finditer(in_properties if file.path.endswith(".properties") else in_script, code_of(file))
    ]


def _in_catalog(file: BuildText) -> Iterator[Spelling]:
    code = code_of(file)
    for found in re.finditer(rf"{_MODULE}:{_IN_NOTATION}", code):
        yield Spelling(f"{found['group']}:{found['artifact']}", file, *found.span("version"))
    versions = re.search(r"(?ms)^\ufeff?\s*\[versions\].*?(?=^\s*\[|\Z)", code)
    for table in re.finditer(r"\{(?:[^{}]|\{[^{}]*\})*\}", code):
        keys = dict(re.findall(r"""(\w+)\s*=\s*["']([^"']*)["']""", table[0]))
        module = keys.get("module") or f"{keys.get('group') or keys.get('id')}:{keys.get('name', '')}"
        if "ref" in keys and versions:
            key = re.compile(rf"""(?m)^[ \t]*["']?{re.escape(keys["ref"])}["']?{_CATALOG_VERSION}""")
            if stated := key.search(code, *versions.span()):
                yield Spelling(module, file, *stated.span(1), f"the catalog's version {keys['ref']}")
        elif stated := re.compile(rf"\bversion{_CATALOG_VERSION}").search(code, *table.span()):
            yield Spelling(module, file, *stated.span(1))
