"""Lists of versions, jars and POMs. They come from the disk, or through the user's own build tool."""

import logging
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from cpscan.inputs.builds.published import Published
from cpscan.inputs.coordinates import coordinate_of
from cpscan.model.coordinate import Coordinate
from cpscan.model.phrases import count, some
from cpscan.model.secrets import redact

_NOUNS = {"versions": "version list", "jar": "jar", "pom": "POM"}

# Runs a build tool that reads the file `questions` in this folder, and writes the file `answers` beside it.
# A question is `versions GROUP:ARTIFACT`, `jar COORDINATE` or `pom COORDINATE`. An answer is a line of
# fields with tabs between them: the question, then `ok` and the versions or the file, or `failed` and the reason.
Tool = Callable[[str], None]


class Repositories:
    """With no tool, only what is on disk. Each call is at most one run of the tool, so ask for much at once."""

    def __init__(self, published: Published, tool: Tool | None = None) -> None:
        self.published = published
        self._reasons: dict[str, str] = {}
        self._tool = tool
        self._answers: dict[str, list[str]] = {}

    @property
    def has_tool(self) -> bool:
        return self._tool is not None

    def versions(self, modules: Iterable[str]) -> dict[str, list[str]]:
        questions = {module: f"versions {module}" for module in modules}
        self._ask(questions.values())
        return {module: self._answers.get(x) or self.published.versions(module) for module, x in questions.items()}

    def why_unlisted(self, module: str) -> str | None:
        question = f"versions {module}"
        return None if self._answers.get(question) else self._reasons.get(question)

    def fetch_jars(self, coordinates: Iterable[Coordinate]) -> None:
        """Afterwards `published` has those that exist, with their POMs."""
        self._ask(f"jar {coordinate}" for coordinate in coordinates if not self.published.jar(coordinate))

    def fetch_poms(self, coordinates: Iterable[Coordinate]) -> None:
        self._ask(f"pom {coordinate}" for coordinate in coordinates if not self.published.pom(coordinate))

    def _ask(self, questions: Iterable[str]) -> None:
        new = [question for question in dict.fromkeys(questions) if question not in self._answers]
        if not (new and self._tool):
            return
        kinds = Counter(question.partition(" ")[0] for question in new)
        logging.getLogger("cpscan").info("fetching %s", some([count(n, _NOUNS[kind]) for kind, n in kinds.items()]))
        with tempfile.TemporaryDirectory(prefix="cpscan-") as scratch:
            Path(scratch, "questions").write_text("\n".join(new), "utf-8")
            self._tool(scratch)
            lines = Path(scratch, "answers").read_text("utf-8").splitlines()
        for question, status, *values in (line.split("\t") for line in lines):
            self._answers.setdefault(question, [])
            if status != "ok":
                self._reasons[question] = redact(" ".join(values))
                continue
            self._answers[question] += values
            if values and (coordinate := coordinate_of(question.partition(" ")[2])):
                self.published.notice(coordinate, os.path.realpath(values[0]))
