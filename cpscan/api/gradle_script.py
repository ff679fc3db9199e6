"""The script that adds a scan to Gradle's `check` task."""

from cpscan.inputs.builds import gradle_handover


def gradle_script() -> str:
    return gradle_handover.script()
