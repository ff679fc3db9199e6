"""The `java` launcher: from its arguments and environment to the built-in loaders' paths."""

import os
import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from cpscan.formats import files
from cpscan.formats.names import binary_name
from cpscan.inputs import paths
from cpscan.inputs.command_words import argument_file_words, command_words, rejoin_paths, variable_words
from cpscan.inputs.context import Context
from cpscan.inputs.installed_jdks import home_of
from cpscan.inputs.launches import UNNAMED
from cpscan.inputs.settings_files import read_settings_text
from cpscan.model.errors import InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import Launch, LoaderSpec, PathElement, Start, VmOptions
from cpscan.model.secrets import redact

_JAVA = re.compile(r"(?:.*[\\/])?javaw?(?:\.exe)?", re.IGNORECASE)
_ALIASES = {"-cp": "--class-path", "-classpath": "--class-path", "-p": "--module-path", "-m": "--module"}
_MODULE_OPTIONS = {
    "--module", "--module-path", "--upgrade-module-path", "--add-modules", "--limit-modules", "--patch-module",
    "--add-exports", "--add-opens", "--add-reads",
}  # fmt: skip
_TAKES_VALUE = {*_MODULE_OPTIONS, "--class-path", "--enable-native-access", "--source", "--describe-module", "-d"}
_JOINED = re.compile(r"(-javaagent|-Xbootclasspath(?:/[ap])?|-Xverify):(.*)|(-[^=]*)=(.*)", re.DOTALL)
_JAVA_8_ONLY = ("-Xbootclasspath", "-Xbootclasspath/p", "-Djava.ext.dirs", "-Djava.endorsed.dirs")
_CLASS_PATH_PROPERTY = "-Djava.class.path"


@dataclass(frozen=True)
class Invocation:
    """A start of `java`."""

    arguments: Sequence[str]
    cwd: str
    environment: Mapping[str, str]
    java_home: str | None = None


@dataclass
class Options:
    """The launcher's options in the order in which they take effect, each as a name and a value."""

    cwd: str
    pairs: list[tuple[str, str]] = field(default_factory=list)
    jar: str | None = None
    main: str | None = None

    def all(self, *names: str) -> list[str]:
        return [value for name, value in self.pairs if name in names]

    def last(self, name: str) -> str | None:
        return next(reversed(self.all(name)), None)

    def path(self, name: str) -> tuple[str, ...] | None:
        value = self.last(name)
        return None if value is None else paths.real_paths(value, self.cwd)


def parse_command(line: str, cwd: str | None = None, variables: Mapping[str, str] = os.environ) -> Invocation:
    """What precedes `java` is a prompt, the columns of `ps`, a wrapper, `cd DIR &&` or settings of variables."""
    environment, cwd = dict(variables), cwd or os.getcwd()
    words = command_words(line, environment)
    if not files.in_image(cwd):
        words = rejoin_paths(words, cwd)
    first_option = next((at for at, word in enumerate(words) if word in ("-cp", "-classpath", "-jar")), len(words))
    starts = [at for at, word in enumerate(words[:first_option]) if _JAVA.fullmatch(word) and "=" not in word]
    if not starts:
        if words and words[0].startswith(("-", "@")):
            return Invocation(words, cwd, environment)
        raise InputError(f"the launch line does not run java: it starts with {redact(''.join(words[:1]))[:80]!r}")
    # The user that `ps` names first may be called java too.
    start = next((at for at in starts if not "".join(words[at + 1 : at + 2]).isdigit()), starts[0])
    for before, word in zip(["", *words], words[:start]):
        if before == "cd":
            cwd = paths.real_path(word.removesuffix(";"), cwd)
        elif setting := re.fullmatch(r"(\w+)=(.*)", word, re.DOTALL):
            environment[setting[1]] = setting[2]
    java = paths.from_windows(words[start])
    home = home_of(paths.real_path(java, cwd)) if re.search(r"[\\/]", java) else None
    return Invocation(words[start + 1 :], cwd, environment, home)


def read_options(invocation: Invocation, release: int | None) -> Options:
    modern = release is None or release >= 9
    variable = {
        name: variable_words(invocation.environment.get(name, ""))
        for name in ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
    }
    options = Options(invocation.cwd)
    # The launcher always sets the class path after the VM has read this variable.
    options.pairs += [pair for pair in map(_pair, variable["JAVA_TOOL_OPTIONS"]) if pair[0] != _CLASS_PATH_PROPERTY]
    if "CLASSPATH" in invocation.environment:
        options.pairs.append(("--class-path", invocation.environment["CLASSPATH"]))
    _read_arguments([*(variable["JDK_JAVA_OPTIONS"] if modern else []), *invocation.arguments], options)
    if options.jar:
        options.pairs.append(("-jar", options.jar))
    options.pairs += map(_pair, variable["_JAVA_OPTIONS"])
    if release is not None:
        _refuse_as_the_jvm_does(options, release)
    return options


def _pair(word: str) -> tuple[str, str]:
    joined = _JOINED.fullmatch(word)
    return (word, "") if not joined else (joined[1], joined[2]) if joined[1] else (joined[3], joined[4])


def _read_arguments(arguments: list[str], options: Options) -> None:
    waiting = deque((word, True) for word in arguments)

    def take() -> str | None:
        while waiting:
            word, expands = waiting.popleft()
            if not (expands and word.startswith("@")) or options.all("--disable-@files"):
                return word
            if word.startswith("@@"):
                return word[1:]
            words = argument_file_words(read_settings_text(paths.real_path(paths.from_windows(word[1:]), options.cwd)))
            waiting.extendleft((word, False) for word in reversed(words))
        return None

    jar_follows = False
    while (word := take()) is not None:
        if not word.startswith("-"):
            if jar_follows:
                is_here = files.exists(paths.real_path(word, options.cwd))
                options.jar = word if is_here else paths.from_windows(word)
            elif re.search(r"[:;*]|\.jar$", word):
                raise InputError(
                    f"{_shown(word, options)} stands where the main class should; put paths with blanks in quotes"
                )
            elif not word.endswith(".java"):
                options.main = binary_name(word)
            return
        name, value = _pair(_ALIASES.get(word, word))
        if name in _TAKES_VALUE and "=" not in word:
            if (following := take()) is None:
                raise InputError(f"the launch line ends after {word}, which needs a value")
            value = following
        jar_follows |= word == "-jar"
        if word != "-jar":
            options.pairs.append((name, value))
        if name == "--module":
            options.main = value.partition("/")[2] or None
            return
    if jar_follows:
        raise InputError("the launch line ends after -jar, which needs a file")


def _shown(word: str, options: Options) -> str:
    """A stray word after a secret option may be the secret, or the rest of one that has a blank."""
    option = options.pairs[-1][0] if options.pairs else ""
    if redact(f"{option}=value") != f"{option}=value":
        return f"the word after `{option}`"
    return repr(redact(word)[:80])


def _refuse_as_the_jvm_does(options: Options, release: int) -> None:
    for name, value in options.pairs:
        if value and name in (_JAVA_8_ONLY if release >= 9 else _MODULE_OPTIONS):
            raise InputError(
                f"Java {release} refuses to start with {name}; "
                "remove the option, or name the JDK that runs this line with --java-home or --release"
            )


def launch_of(options: Options, context: Context) -> Launch:
    agents = [paths.real_path(paths.from_windows(x.partition("=")[0]), options.cwd) for x in options.all("-javaagent")]
    jar = paths.real_path(options.jar, options.cwd) if options.jar else None
    manifest = context.manifest(jar) if jar else {}
    main = options.main or binary_name(manifest.get("main-class", ""))
    starts = [Start("premain", context.manifest(agent).get("premain-class"), agent) for agent in agents]
    if launcher_agent := manifest.get("launcher-agent-class"):
        starts.append(Start("agentmain", launcher_agent, jar))
    components = tuple(start.name for start in starts if start.name)
    if main or jar:
        starts.append(Start("main", main or None, jar))
    path = (*_class_path(options), *map(PathElement, agents))
    app = LoaderSpec("app", "platform", path, main=(main,) if main else (), components=components)
    system_loader = options.last("-Djava.system.class.loader")
    return Launch(
        name=UNNAMED,
        loaders=(app,),
        starts=tuple(starts),
        vm=_vm_options(options, [file for agent in agents for file in _boot_class_path(agent, context)], manifest),
        gaps=(Gap("unknown-loader", f"{system_loader} is the system loader; describe what it adds with --loaders"),)
        if system_loader
        else (),
    )


def _class_path(options: Options) -> list[PathElement]:
    for name, value in reversed(options.pairs):
        if name == "-jar":
            return [PathElement(paths.real_path(value, options.cwd))]
        if name in ("--class-path", _CLASS_PATH_PROPERTY) and (value or not options.all("--module")):
            return paths.class_path(value, options.cwd, wildcards=name == "--class-path")
    return [] if options.all("--module") else paths.class_path("", options.cwd)


def _boot_class_path(agent: str, context: Context) -> list[str]:
    """Agents list the names that their jar may go by, so an absent one is no fault."""
    names = context.manifest(agent).get("boot-class-path", "").split()
    return [*filter(files.exists, (paths.real_path(unquote(name), os.path.dirname(agent)) for name in names))]


def _vm_options(options: Options, agents_boot_path: list[str], manifest: Mapping[str, str]) -> VmOptions:
    def joined(values: list[str]) -> tuple[str, ...]:
        return tuple(path for value in values for path in paths.real_paths(value, options.cwd))

    def listed(values: list[str]) -> tuple[str, ...]:
        return tuple(name for value in values for name in value.split(",") if name)

    def each_target(*names: str) -> tuple[str, ...]:
        grants = [value.partition("=") for value in options.all(*names)]
        return tuple(f"{source}={target}" for source, _, targets in grants for target in listed([targets]))

    def in_manifest(attribute: str) -> tuple[str, ...]:
        return tuple(f"{package}=ALL-UNNAMED" for package in manifest.get(attribute, "").split())

    patches = [value.partition("=") for value in options.all("--patch-module")]
    opens = (*each_target("--add-opens"), *in_manifest("add-opens"))
    properties = {name.removeprefix("-D"): value for name, value in options.pairs if name.startswith("-D")}
    instrument = ["java.instrument"] if options.all("-javaagent") else []
    return VmOptions(
        boot_prepend=joined(options.all("-Xbootclasspath/p")[::-1]),
        boot_replace=options.path("-Xbootclasspath"),
        boot_append=(*joined(options.all("-Xbootclasspath/a")), *agents_boot_path),
        endorsed_dirs=options.path("-Djava.endorsed.dirs"),
        ext_dirs=options.path("-Djava.ext.dirs"),
        module_path=options.path("--module-path") or (),
        upgrade_module_path=options.path("--upgrade-module-path") or (),
        main_module=(options.last("--module") or "").partition("/")[0] or None,
        add_modules=listed([*options.all("--add-modules"), *instrument]),
        limit_modules=listed(options.all("--limit-modules")[-1:]),
        patch_modules=tuple((module, joined([value])) for module, _, value in patches),
        add_exports=(*each_target("--add-exports"), *in_manifest("add-exports"), *opens),
        add_opens=opens,
        add_reads=each_target("--add-reads"),
        enable_preview=bool(options.all("--enable-preview")),
        verify=not options.all("-noverify", "-XX:-BytecodeVerificationRemote") and options.last("-Xverify") != "none",
        properties=tuple(properties.items()),
    )
