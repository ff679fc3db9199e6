"""Folders that hold one application, laid out by the tool that built it."""

import os

from cpscan.formats import files
from cpscan.inputs import left_out, paths
from cpscan.inputs.context import Context
from cpscan.inputs.deployed import boot_extracted, jib, quarkus
from cpscan.inputs.deployed.package import Exploded
from cpscan.inputs.launches import run_by, with_gaps
from cpscan.model.launch import Launch, PathElement


def read_layout(folder: str, context: Context) -> Launch | None:
    launch = _read(folder, context)
    if launch is None:
        return None
    package = Exploded(folder)
    read = tuple(os.path.join(element.path, "") for loader in launch.loaders for element in loader.path)
    code = (name for name in package.files("") if name.endswith((".class", ".jar", ".war", ".ear")))
    others = [name for name in code if not os.path.join(package.entry(name), "").startswith(read)]
    return with_gaps(launch, *left_out.in_folder(folder, others, [launch], context))


def _read(folder: str, context: Context) -> Launch | None:
    # A build's output folder has quarkus-app in it, and a container's root has Jib's app.
    for root in (folder, paths.real_path("quarkus-app", folder)):
        if files.is_file(run_jar := paths.real_path(quarkus.RUN_JAR, root)):
            return quarkus.with_quarkus_loader(run_by(quarkus.LAUNCHER, [PathElement(run_jar)]), context)
    if jib.is_app_root(folder):
        return jib.read_app_root(folder)
    if files.is_file(os.path.join(folder, "app", jib.CLASS_PATH_FILE)):
        return jib.read_app_root(paths.real_path("app", folder))
    return boot_extracted.read_extracted(folder, context)
