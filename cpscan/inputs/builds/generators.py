"""Modules whose sources a generator writes during the build, such as from .proto files."""

import os
import re
from collections.abc import Iterable

from cpscan.inputs.builds.outputs import is_built

_GENERATOR = re.compile(
    r"(?i)protobuf|protoc|avro|thrift|antlr|javacc|jflex|jaxb|xjc|jaxws|wsdl|modello|jooq|jsonschema2pojo"
    r"|codegen|openapi[-.]generator"
)


def names_a_generator(plugins: str) -> bool:
    return bool(_GENERATOR.search(plugins))


def has_yet_to_run(schemas: str, traces: Iterable[str]) -> bool:
    """Whether the folder `schemas` holds files, and none of the `traces` that a build would leave exists.

    A generator may write no Java at all, so a module that was built and has no class is not held to be unbuilt.
    """
    return is_built(schemas) and not any(map(os.path.exists, traces))
