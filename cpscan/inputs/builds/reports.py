"""Tells one tool's report from the other's."""

import os

from cpscan.inputs.builds import gradle_log, maven_log
from cpscan.inputs.builds.gradle_modules import GradleBuild
from cpscan.inputs.builds.maven_modules import Reactor
from cpscan.inputs.context import Context
from cpscan.model.launch import Launch


def read_report(text: str, folder: str, context: Context) -> list[Launch] | None:
    """None if the text is no build report. Its project may be in the working directory, or in the report's `folder`."""
    request, folders = context.request, list(dict.fromkeys([os.getcwd(), folder]))
    text = text.replace("\xa0", " ")  # as copied from a web page
    if gradle_log.is_gradle(text):
        return GradleBuild(gradle_log.read_gradle(text), folders, request).launches()
    if maven_log.is_maven(text):
        return Reactor(maven_log.read_maven(text), folders, request).launches(request.project)
    return None
