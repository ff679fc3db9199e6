"""The policy in force: the default pack, then `cpscan.toml`, then the flags."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from cpscan.gate.catalogue import catalogue, rule_named, unknown
from cpscan.gate.config import Ban, ConfigFile, Ignore, listed
from cpscan.model.errors import InputError
from cpscan.model.finding import Finding, Severity
from cpscan.model.knowledge import Knowledge
from cpscan.model.request import Request
from cpscan.model.shipped import PACKS
from cpscan.model.verdict import FailOn, Level, Settings

CONFIG_NAME = "cpscan.toml"


class Policy:
    def __init__(self, settings: Settings) -> None:
        self.config = _config_path(settings)
        self.fail_on: FailOn = "error"
        self.release: int | None = None
        self.main: tuple[str, ...] = ()
        self.baseline: str | None = None
        self.levels: dict[tuple[str, str], Level] = {}
        self.ignores: list[tuple[Ignore, str]] = []  # each with its place
        self.bans: list[Ban] = []
        self.knowledge = Knowledge()

        seen: set[Path] = set()
        for file in _layers(PACKS / "default.toml", seen):
            self._apply(file)
        defaults = dict(self.levels)
        for file in _layers(self.config, seen) if self.config else ():
            self._apply(file)
        for name in settings.packs:
            path = _pack_path(name, Path(), "--pack")
            if path.resolve() in seen:  # a flag wins even if the config has named and then overruled the same pack
                self._apply_levels(_read(path))
            for file in _layers(path, seen):
                self._apply(file)

        # This pack leaves nothing to fail on but predicted failures, and those start at an entry point.
        self.needs_entry_point = (PACKS / "crashes.toml").resolve() in seen
        self.fail_on = settings.fail_on or self.fail_on
        self.levels["broken-entry", "broken"] = "error"
        for rule in map(rule_named, settings.rules):
            if not self._is_on(rule.id):
                self.levels |= {(rule.id, kind): defaults[rule.id, kind] for kind in rule.kinds}
        self.rules = [rule for rule in catalogue() if self._is_on(rule) and rule in (settings.rules or [rule])]

    def _is_on(self, rule: str) -> bool:
        return any(self.levels[rule, kind] != "off" for kind in catalogue()[rule].kinds)

    def _apply_levels(self, file: ConfigFile) -> None:
        self.fail_on = file.config.fail_on or self.fail_on
        for rule, levels in file.config.severity.items():
            by_kind = levels if isinstance(levels, dict) else dict.fromkeys(catalogue()[rule].kinds, levels)
            self.levels |= {(rule, kind): level for kind, level in by_kind.items()}

    def _apply(self, file: ConfigFile) -> None:
        config = file.config
        self._apply_levels(file)
        self.release = config.release or self.release
        self.main += listed(config.main)
        if config.baseline:
            self.baseline = str(file.path.parent / config.baseline)
        self.ignores += [(ignore, file.place("ignore", index)) for index, ignore in enumerate(config.ignore)]
        self.bans += config.ban
        # The later file's lists come first, so that a team's word on two rivals is the one that is found.
        lists = {name: more + getattr(self.knowledge, name) for name, more in structs.asdict(config.knowledge).items()}
        self.knowledge = Knowledge(**lists)

    def is_off(self, finding: Finding) -> bool:
        return self.levels[finding.rule, finding.kind] == "off"

    def grade(self, finding: Finding) -> Severity:
        level = self.levels[finding.rule, finding.kind]
        return "info" if level == "off" else level

    def complete(self, request: Request) -> Request:
        """The request with the policy's entry points, and with its release unless an option names a JDK."""
        names_jdk = request.release or request.java_home or request.command or request.pid
        main = tuple(dict.fromkeys(request.main + self.main))
        return structs.replace(request, release=request.release if names_jdk else self.release, main=main)


def _config_path(settings: Settings) -> Path | None:
    if settings.config and settings.no_config:
        raise InputError("--config and --no-config exclude each other")
    if settings.config or settings.no_config:
        return Path(settings.config) if settings.config else None
    here = Path.cwd()
    found = (folder / CONFIG_NAME for folder in (here, *here.parents) if os.path.lexists(folder / CONFIG_NAME))
    return next((Path(os.path.relpath(path)) for path in found), None)


def _pack_path(name: str, folder: Path, place: str) -> Path:
    if name.endswith(".toml"):
        if not (folder / name).exists():
            raise InputError(f"{place}: there is no pack {folder / name}")
        return folder / name
    shipped = sorted(path.stem for path in PACKS.glob("*.toml"))
    if name not in shipped:
        raise InputError(f"{place}: {unknown('pack', name, shipped)} (the name of your own pack ends in .toml)")
    return PACKS / f"{name}.toml"


def _read(path: Path) -> ConfigFile:
    if path.parent == PACKS:
        return ConfigFile(path, path.read_text("utf-8"))
    from cpscan.inputs.text import read_text  # slow to import, and most runs have no file of the user's

    return ConfigFile(path, read_text(str(path)))


def _layers(path: Path, seen: set[Path]) -> Iterator[ConfigFile]:
    """What a file extends, and then the file. Each counts once, which also ends a cycle."""
    if path.resolve() not in seen:
        seen.add(path.resolve())
        file = _read(path)
        for name in listed(file.config.extends):
            yield from _layers(_pack_path(name, path.parent, file.place("extends")), seen)
        yield file
