"""Regenerate this folder's schema and samples, and docs/rules.md: python reports/generate.py [ROOT]"""

import json
import os
import re
import sys
from pathlib import Path

import msgspec

import cpscan
from cpscan.output import markdown
from cpscan.output.json import Scan

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = {
    "text": "example.txt",
    "json": "example.json",
    "sarif": "example.sarif",
    "junit": "example.junit.xml",
    "github": "example.github.txt",
    "gitlab": "example.gitlab.json",
    "markdown": "example.md",
    "html": "example.html",
}


def schema() -> str:
    (scan, _), definitions = msgspec.json.schema_components([Scan, cpscan.Answer])
    for name, definition in definitions.items():
        if name != "Known":  # the only type that leaves out a key with its default value
            definition["required"] = list(definition["properties"])
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "cpscan report"}
    return json.dumps({**head, **scan, "$defs": definitions}, indent=2) + "\n"


def documents() -> dict[str, str]:
    # With no JDK to find, the samples are the same on every machine.
    os.environ.update(PATH="", JAVA_HOME="", GITHUB_WORKSPACE=str(ROOT))
    settings = cpscan.Settings(no_config=True)
    report = cpscan.scan(
        cpscan.Request(inputs=(str(ROOT / "docs/example/app.jar"),), release=17, cache=False), settings
    )
    samples = {f"reports/{name}": cpscan.render(report, format) for format, name in SAMPLES.items()}
    return {
        **{
            name: re.sub(re.escape(str(ROOT)) + "(?=/docs/example)", "/srv/cpscan", text)
            for name, text in samples.items()
        },
        "reports/schema.json": schema(),
        "docs/rules.md": markdown.rules(cpscan.rules(settings=settings)),
    }


if __name__ == "__main__":
    target = Path(sys.argv[1]) if sys.argv[1:] else ROOT
    for name, text in documents().items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(text.encode())
