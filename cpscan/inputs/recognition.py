"""Tells what an input is, and hands it to its reader."""

import os

from msgspec.structs import replace

from cpscan.inputs import launcher, paths
from cpscan.inputs.context import Context
from cpscan.inputs.launches import flat
from cpscan.inputs.text import STDIN, read_text
from cpscan.model.errors import InputError
from cpscan.model.launch import Element, Launch


def is_project(folder: str) -> bool:
    return False


def read_command(line: str, context: Context) -> list[Launch]:
    invocation = launcher.parse_command(line)
    options = launcher.read_options(invocation, context.target(invocation.java_home)[1])
    return [replace(launcher.launch_of(options, context), java_home=invocation.java_home)]


def read_process(pid: int, context: Context) -> list[Launch]:
    raise InputError("--pid is not supported yet")


def read_input(given: str, context: Context, *, sole: bool) -> list[Launch]:
    path = paths.real_path(given)
    name = os.path.basename(path)
    if given != STDIN and os.path.isdir(path):
        return [flat(name, paths.jars_in(path) or [Element(path, own=True)])]
    if given != STDIN and not os.path.lexists(given):
        if len(parts := paths.split_path(given)) == 1 and os.path.basename(given) != "*":
            raise InputError(f"{given} does not exist")
        return [flat("classpath", paths.elements(parts))]
    if given.lower().endswith(".jar") or (given != STDIN and context.archive(path)):
        main = context.manifest(path).get("main-class") if sole else None
        return [flat(name, [Element(path)], [main] if main else [])]
    return [flat("classpath", [x for line in read_text(given).split("\n") if line for x in paths.class_path(line)])]
