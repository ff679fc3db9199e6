"""Tells one tool's report from another's."""

import os

from cpscan.inputs.builds import gradle_handover, gradle_log, maven_log, sbt_log
from cpscan.inputs.builds.gradle_modules import GradleBuild
from cpscan.inputs.builds.maven_checkout import Checkout
from cpscan.inputs.builds.maven_modules import Reactor
from cpscan.inputs.builds.maven_repository import local_repository
from cpscan.inputs.builds.maven_shipping import launches_of
from cpscan.inputs.context import Context
from cpscan.inputs.launches import choose, with_gaps
from cpscan.model.launch import Launch


def read_report(text: str, folder: str, context: Context) -> list[Launch] | None:
    """None if the text is no build report. Its project may be in the working directory, or in the report's `folder`."""
    request, folders = context.request, list(dict.fromkeys([os.getcwd(), folder]))
    text = text.replace("\xa0", " ")  # as copied from a web page
    if gradle_handover.is_handover(text):
        return gradle_handover.read_handover(text, context)
    if sbt_log.is_sbt(text):
        return sbt_log.read_sbt(text, request)
    if gradle_log.is_gradle(text):
        return GradleBuild(gradle_log.read_gradle(text), folders, request).launches()
    if maven_log.is_maven(text):
        return _maven_launches(maven_log.read_maven(text), folders, context)
    return None


def _maven_launches(report: maven_log.MavenReport, folders: list[str], context: Context) -> list[Launch]:
    request = context.request
    checkout = Checkout(report, folders)
    reactor = Reactor(report, checkout.layouts, request, local_repository(request, folders[0]), *folders)
    chosen = choose({name: checkout.aliases(name) for name in report.modules}, request.project)
    return [with_gaps(x, *checkout.unmatched(name)) for name in chosen for x in launches_of(name, reactor, context)]
