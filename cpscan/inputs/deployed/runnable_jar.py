"""A jar that is the whole application, and what such a jar can hide."""

import os
import re

from cpscan.formats.archive import Archive
from cpscan.inputs import left_out
from cpscan.inputs.launches import with_gaps
from cpscan.model.gap import Gap
from cpscan.model.launch import Launch

_MERGED_NAME = re.compile(r"-(?:all|uber|fat|shaded|standalone|assembly|jar-with-dependencies)\b")


def as_runnable_jar(launch: Launch, archive: Archive) -> Launch:
    return with_gaps(launch, *_merged(archive), *left_out.in_archive(archive))


def _merged(archive: Archive) -> list[Gap]:
    name = os.path.basename(archive.path)
    poms = sum(member.endswith("/pom.properties") for member in archive.meta_names)
    if poms < 2 and not _MERGED_NAME.search(name):
        return []
    message = (
        f"{name} is an uber-jar: merging kept one copy of each class, which hides its duplicates; "
        "to find them, run `cpscan scan` in the project that builds it"
    )
    return [Gap("merged-jar", message, (archive.path,))]
