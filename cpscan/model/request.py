"""What the user asks about, before anything has been read."""

from msgspec import Struct


class Request(Struct, frozen=True, kw_only=True):
    """The input options that every command shares. Each field is the command-line option of the same name."""

    inputs: tuple[str, ...] = ()
    class_path: str | None = None
    command: str | None = None
    pid: int | None = None
    java_home: str | None = None
    release: int | None = None
    loaders: str | None = None
    main: tuple[str, ...] = ()
    loaded: str | None = None
    provided: tuple[str, ...] = ()
    project: str | None = None
    scope: str = "runtime"
    maven_repo: str | None = None
    build_args: tuple[str, ...] = ()
    cache: bool = True
