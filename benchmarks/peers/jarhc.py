"""JarHC, with its artifact lookups answered on loopback. It has no notion of an entry point."""

import functools
import http.server
import json
import re
import threading
from collections.abc import Sequence
from pathlib import Path

from benchmarks.fetch import classpath, runtime_jars
from benchmarks.jdks import RELEASE, java
from benchmarks.peers.peer import HEAP, Peer, Problem
from benchmarks.process import Command, Words

VERSION = "3.0.0"


class _NothingFound(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200 if self.path.startswith("/search") else 404)
        self.end_headers()
        self.wfile.write(b'{"response": {"numFound": 0, "docs": []}}')

    def log_message(self, format: str, *args: object) -> None:
        pass


@functools.cache
def _stub() -> str:
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), _NothingFound)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def _command(jars: Sequence[Path], _entry_points: Sequence[str]) -> Command:
    library = classpath(runtime_jars(f"org.jarhc:jarhc:{VERSION}"))
    launch: Words = [java(), HEAP, f"-Djarhc.search.url={_stub()}/search?%s", "-cp", library, "org.jarhc.Main"]
    options = f"--repository-url {_stub()}/ --data data --release {RELEASE} --sections dc,bc --output report.json"
    return Command([*launch, *options.split(), "--ignore-missing-annotations", "--ignore-exact-copy", *jars])


def _problems(folder: Path) -> set[Problem]:
    """The Binary Compatibility section, less what it says of manifests: a class, then a bullet for each issue."""
    sections = json.loads((folder / "report.json").read_text())["sections"]
    [section] = [each for each in sections if each["title"] == "Binary Compatibility"]
    found = set()
    for _, issues in section["content"][0]["rows"]:
        for paragraph in issues.split("\n\n"):
            heading, *lines = paragraph.splitlines()
            if heading.startswith("`"):
                source = heading.strip("`")
                found |= {Problem(source, _target(line) or source, line) for line in lines if line.startswith("•")}
    return found


def _target(issue: str) -> str | None:
    """The class of the last class or member that an issue quotes."""
    quoted = re.findall(r"`([^`]+)`", issue)
    if not quoted:
        return None
    name = re.sub(r"\(.*?\)", "", quoted[-1]).split()[-1]
    is_member = re.search("[Mm]ethod|[Ff]ield", issue.partition("`")[0]) or " -> " in issue
    return name.rpartition(".")[0] if is_member else name


JARHC = Peer(f"JarHC {VERSION}", _command, _problems)
