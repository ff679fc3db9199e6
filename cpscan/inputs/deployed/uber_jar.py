"""A jar into which a build has merged its dependencies."""

import os
import re

from cpscan.formats.archive import Archive
from cpscan.inputs.launches import with_gaps
from cpscan.model.gap import Gap
from cpscan.model.launch import Launch

_MERGED_NAME = re.compile(r"-(?:all|uber|fat|shaded|standalone|assembly|jar-with-dependencies)\b")


def note_if_merged(launch: Launch, archive: Archive | None) -> Launch:
    if not archive:
        return launch
    name = os.path.basename(archive.path)
    poms = sum(member.endswith("/pom.properties") for member in archive.meta_names)
    if poms < 2 and not _MERGED_NAME.search(name):
        return launch
    return with_gaps(
        launch,
        Gap(
            "incomplete-report",
            f"{name} is an uber-jar: merging kept one copy of each class, which hides its duplicates. "
            "To find them, run `cpscan scan` in the project that builds it",
        ),
    )
