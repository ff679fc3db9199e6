"""Fuzzes the readers of build reports, classpath files and launch lines. Only a CpscanError may come out.

pip install atheris
python tests/fuzz/fuzz_reports.py -max_total_time=60 -timeout=5 "$(mktemp -d)" tests/inputs/reports
"""

import contextlib
import os
import sys
import tempfile

import atheris

with atheris.instrument_imports(include=["cpscan"]):
    from cpscan.formats.archive import Archives
    from cpscan.inputs import recognition
    from cpscan.inputs.builds import reports  # noqa: F401
    from cpscan.inputs.context import Context
    from cpscan.model.errors import CpscanError
    from cpscan.model.request import Request


def read(data, empty_folder):
    context = Context(Request(release=17, maven_repo=empty_folder), Archives(), lambda home: 17)
    with contextlib.suppress(CpscanError):
        recognition.describe_text(data.decode(errors="replace"), "the input", empty_folder, context)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GRADLE_USER_HOME"] = folder
        atheris.Setup(sys.argv, lambda data: read(data, folder))
        atheris.Fuzz()
