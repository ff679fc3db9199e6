"""What a scan of an image costs beside a scan of its jars: `python -m benchmarks.image`, on a quiet machine.

Each image has a layer of system files, a JDK, and an application. The yardstick is the same launch from folders.
Decompression is timed apart, as one pass of the library over each layer. The status is 1 if a ratio passes 2.
"""

import argparse
import gzip
import io
import json
import os
import shutil
import statistics
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyzstd
from isal import igzip
from tabulate import tabulate

from benchmarks import programs
from benchmarks.process import CPSCAN, Command, Words, run

ALLOWED_RATIO = 2
SYSTEM_FILES, SYSTEM_FILE_SIZE = 5000, 8 << 10  # about as many as a Debian or Ubuntu base has
TIME_LIMIT = 600
OPENERS: dict[str, Callable[..., Any]] = {"plain": open, "gzip": gzip.open, "zstd": pyzstd.open}
READERS = OPENERS | {"gzip": igzip.open}  # those that cpscan uses
APPLICATIONS = {
    "vertx": (programs.vertx_jars, programs.VERTX_MAIN),
    "spark": (programs.spark_jars, programs.SPARK_MAIN),
}


def add_bytes(archive: tarfile.TarFile, name: str, data: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size = len(data)
    archive.addfile(member, io.BytesIO(data))


def write_layers(folder: Path, jdk: Path, jars: Path) -> list[Path]:
    layers = [folder / f"{name}.tar" for name in ("system", "jdk", "application")]
    with tarfile.open(layers[0], "w") as archive:
        for number in range(SYSTEM_FILES):
            add_bytes(archive, f"usr/share/p{number // 20}/f{number}", os.urandom(SYSTEM_FILE_SIZE // 2).hex().encode())
    with tarfile.open(layers[1], "w") as archive:
        archive.add(jdk, "opt/jdk")
    with tarfile.open(layers[2], "w", dereference=True) as archive:
        archive.add(jars, "app/libs")
    return layers


def compress(layer: Path, compression: str) -> Path:
    packed = layer.with_suffix(f".{compression}")
    options = {"compresslevel": 6} if compression == "gzip" else {}
    with layer.open("rb") as source, OPENERS[compression](packed, "wb", **options) as target:
        shutil.copyfileobj(source, target)
    return packed


def write_image(path: Path, layers: Sequence[Path], main: str) -> Path:
    config = {"config": {"Cmd": ["/opt/jdk/bin/java", "-cp", "/app/libs/*", main]}}
    manifest = [{"Config": "config.json", "Layers": [layer.name for layer in layers]}]
    with tarfile.open(path, "w") as archive:
        for layer in layers:
            archive.add(layer, layer.name)
        add_bytes(archive, "config.json", json.dumps(config).encode())
        add_bytes(archive, "manifest.json", json.dumps(manifest).encode())
    return path


def decompression_seconds(layers: Sequence[Path], compression: str) -> float:
    start = time.perf_counter()
    for layer in layers if compression != "plain" else ():
        with READERS[compression](layer, "rb") as stream:
            while stream.read(1 << 20):
                pass
    return time.perf_counter() - start


def scan_seconds(arguments: Words, folder: Path, runs: int) -> Mapping[str, float]:
    """The median wall time with an empty cache, and with the cache that such a run leaves."""
    times: dict[str, list[float]] = {"cold": [], "warm": []}
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as cache:
            for seconds in times.values():
                outcome = run(Command([*CPSCAN, "scan", *arguments], {"CPSCAN_CACHE_DIR": cache}), folder, TIME_LIMIT)
                if not outcome.is_verdict:
                    sys.exit(outcome.complaint)
                seconds.append(outcome.seconds)
    return {state: statistics.median(seconds) for state, seconds in times.items()}


def measure(name: str, jdk: Path, runs: int) -> Iterator[tuple[str, str, str, float, float, float, float]]:
    fetch, main = APPLICATIONS[name]
    jars = fetch()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        layers = write_layers(folder, jdk, jars)
        of_jars = scan_seconds(["--command", f"{jdk}/bin/java -cp '{jars}/*' {main}"], folder, runs)
        for compression in OPENERS:
            packed = [compress(layer, compression) for layer in layers]
            image = write_image(folder / "image.tar", packed, main)
            unpacking = statistics.median(decompression_seconds(packed, compression) for _ in range(runs))
            time.sleep(3)  # a file that was just written is hashed on every scan
            for state, seconds in scan_seconds([image], folder, runs).items():
                yield (
                    name,
                    compression,
                    state,
                    of_jars[state],
                    seconds,
                    unpacking,
                    (seconds - unpacking) / of_jars[state],
                )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jdk", type=Path, default=Path(shutil.which("java") or "java").resolve().parents[1])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=APPLICATIONS)
    options = parser.parse_args()
    names = [options.only] if options.only else list(APPLICATIONS)
    rows = [row for name in names for row in measure(name, options.jdk, options.runs)]
    headers = ["application", "layers", "cache", "jars, s", "image, s", "decompression, s", "ratio beyond it"]
    print(tabulate(rows, headers, "github", floatfmt=".2f"))
    return 1 if any(row[-1] > ALLOWED_RATIO for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
