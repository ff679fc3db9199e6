"""One question, put to a real JVM and to cpscan."""

import contextlib
import io
import json
import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple
from unittest import mock
from urllib.parse import unquote

from cpscan import cli
from tests.jvm.compiler import QUICK, compile_java
from tests.jvm.kit import Run, Workspace

LAUNCH_VARIABLES = {"CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}
PROBE = Path(__file__).with_name("Probe.java").read_text()


class Outcome(NamedTuple):
    throws: str | None
    trace: str


def workspace(folder, jdk):
    (folder / "case").mkdir()
    return Workspace((folder / "case").resolve(), jdk)


class Trial:
    def __init__(self, work, ask):
        self.work, self.ask = work, ask
        self.scratch = Workspace(work.root.parent, work.jdk)
        self.java = str(work.jdk.home / "bin/java")
        self.env = {k: v for k, v in os.environ.items() if k not in LAUNCH_VARIABLES} | dict(ask.env)
        self.env["CPSCAN_CACHE_DIR"] = str(self.scratch.root.parent / "index-cache")

    def _launch(self, *stand_in):
        main = [self.ask.main] if isinstance(self.ask, Run) and self.ask.start == "app" else stand_in
        return [*self.ask.args, *([] if {"-jar", "-m", "--module"} & set(self.ask.args) else main)]

    def probe(self, questions):
        """The JVM's answer to each (kind, loader, name), and all that it printed."""
        lines = [["loader", x.name, x.parent, x.delegation, *x.path] for x in self.ask.loaders] + [*questions]
        script = self.scratch.write("script", "".join("\t".join(line) + "\n" for line in lines))
        answers = self.scratch.write("script.out", "")
        jar = self.scratch.jar("probe.jar", compile_java((PROBE,)), manifest={"Premain-Class": "Probe"})
        # _JAVA_OPTIONS is read last, so the probe runs after the case's own agents have joined the class path.
        env = self.env | {"_JAVA_OPTIONS": f'{self.env.get("_JAVA_OPTIONS", "")} "-javaagent:{jar}={script}"'}
        command = [self.java, *QUICK, *self._launch("NoMain")]
        done = subprocess.run(
            command, cwd=self.work.root, env=env, input="", capture_output=True, text=True, timeout=120
        )
        return [line.split("\t") for line in answers.read_text().splitlines()], done.stdout + done.stderr

    def run(self):
        rows, printed = self.probe([("run", self.ask.start, self.ask.main)])
        if rows:
            return Outcome(rows[0][1] if rows[0][0] == "error" else None, printed)
        # The JVM would not start, or an agent failed.
        thrown = re.findall(r"(?m)^(?:Caused by: )?java\.lang\.(?:module\.)?(\w+): ", printed)
        assert thrown, printed
        return Outcome(next((x for x in thrown if x.endswith("Error")), thrown[0]), printed)

    def cpscan(self, *words, entry_points=True, target=None):
        """The exit status and the JSON. `target` stands in for the launch line."""
        launch = self._launch() if entry_points else self.ask.args
        options = ["--format", "json", *(target or ["--command", shlex.join([self.java, *launch])])]
        if self.ask.loaders:
            tables = (self._table(loader, entry_points) for loader in self.ask.loaders)
            options += ["--loaders", str(self.scratch.write("loaders.toml", "\n".join(tables)))]
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
        with (
            contextlib.chdir(self.work.root),
            mock.patch.dict(os.environ, self.env | {"CPSCAN_DEBUG": "1"}, clear=True),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            status = cli.run([*words, *options])
        assert status in (0, 1), err.buffer.getvalue().decode()
        return status, json.loads(out.buffer.getvalue())

    def _table(self, loader, entry_points):
        path = [str(self.work.root / entry) for entry in loader.path]
        keys = {"name": loader.name, "parent": loader.parent, "delegation": loader.delegation, "path": path}
        if entry_points and isinstance(self.ask, Run) and self.ask.start == loader.name:
            keys["main"] = [self.ask.main]
        return "[[loader]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())

    def explain(self, log, **how):
        return self.cpscan("explain", str(self.scratch.write("error.log", log)), **how)[1]

    def lookups(self, starts, **how):
        """Where each name comes from, as each of these loaders sees it: the JVM's answers, then cpscan's."""
        names = {"class": self.ask.classes, "resource": self.ask.resources}
        questions = [(kind, start, name) for kind in names for start in starts for name in names[kind]]
        rows, printed = self.probe(questions)
        assert len(rows) == len(questions), printed
        truth = {
            x: row if x[0] == "class" else [_entry(url, x[2]) for url in row[1:]] for x, row in zip(questions, rows)
        }
        said = {}
        for kind, start in dict.fromkeys(question[:2] for question in questions):
            flags = ["--loader", start, *["--resource"] * (kind == "resource")]
            for answer in self.cpscan("which", ",".join(names[kind]), *flags, **how)[1]:
                said[kind, start, answer["name"]] = self._row(answer) if kind == "class" else _entries(answer)
        return truth, said

    def _row(self, answer):
        if answer["error"]:
            return ["error", answer["error"]]
        ours = answer["entry"].startswith(str(self.work.root))
        return ["found", answer["loader"], *([answer["entry"], answer["member"]] if ours else ["jdk"])]


def _entries(answer):
    return [copy["entry"] for copy in [answer, *answer["shadowed"]] if copy["entry"]]


def _entry(url, name):
    if url.startswith("jrt:"):
        return url.removesuffix("/" + name)
    path = unquote(url.removeprefix("jar:").removeprefix("file:").removeprefix("//"))
    return str(Path(path.split("!/")[0] if url.startswith("jar:") else path.removesuffix(name)).resolve())
