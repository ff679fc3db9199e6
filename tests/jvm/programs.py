"""Small programs, and ways to break them."""

import functools
import re
import subprocess
import tempfile
from pathlib import Path

from tests.jvm.compiler import QUICK, newest_jdk
from tests.jvm.kit import Run, main, register

# The most common fault: `Text.trim` is there at compile time and gone at run time.
TEXT = "package lib; public class Text { public static void trim() {} }"
TEXT_WITHOUT_TRIM = "package lib; public class Text { }"
OPTIONAL = "package opt; public class Zip { public static void use() {} }"
CODEC = "package api; public interface Codec { void encode(); }"
PLAIN = "package impl; public class Plain implements api.Codec { public void encode() {} }"
USE_CODECS = "for (api.Codec codec : java.util.ServiceLoader.load(api.Codec.class)) codec.encode();"
LINKS = dict.fromkeys(["missing-class", "missing-member", "incompatible-change", "illegal-access"])
RULES = [
    *LINKS,
    *["shadowed-class", "duplicate-definition", "unreachable-jar", "version-conflict", "broken-entry"],
    *["class-version", "invalid-class", "split-package", "shadowed-resource", "service-provider"],
]


def only(classes, *prefixes):
    return {member: data for member, data in classes.items() if member.startswith(prefixes)}


def pom(group, artifact, version):
    text = f"groupId={group}\nartifactId={artifact}\nversion={version}\n"
    return {f"META-INF/maven/{group}/{artifact}/pom.properties": text}


def with_version(data, major, minor=0):
    return data[:4] + minor.to_bytes(2, "big") + major.to_bytes(2, "big") + data[8:]


def _jars(w, folder, files, extra):
    tops = sorted({member.split("/")[0] for member in files})
    for top in tops:
        w.jar(f"{folder}{top}.jar", only(files, f"{top}/"), (extra or {}).get(top, {}))
    return ["-cp", ":".join(f"{folder}{top}.jar" for top in tops)]


def ship(w, *sources, changed=(), dropped=(), extra=None, release=8, major=None):
    """Compile `sources` together, swap in `changed`, leave out `dropped`, and make one jar per top folder."""
    files = w.compile(*sources, release=release)
    if changed or dropped:
        w.mended = _jars(w, "mended/", files, extra)
    if changed:
        files |= w.compile(*changed, against=[files], release=release)
    for name in dropped:
        del files[name.replace(".", "/") + ".class"]
    return _jars(w, "", {k: with_version(v, major) if major else v for k, v in files.items()}, extra)


def java(source):
    """`class lib.Text { }` is short for `package lib; public class Text { }`."""
    short = re.match(r"((?:\w+ )*?(?:class|interface|enum|record)) ([\w.]+)\.(\w+)(.*)", source, re.DOTALL)
    return f"package {short[2]}; public {short[1]} {short[3]}{short[4]}" if short else source


def program(name, body, *sources, members="", to=(), drop=(), culprit=None, findings=None, since=8, until=999, **how):
    """Register a case: `main` has this body, and is built against `sources`, which then change `to` or are dropped.

    Where the code calls them, `lib.Text.trim` is a method that is gone and `opt.Zip` a library that is absent.
    """
    built, changed, dropped = [main(body, members), *map(java, sources)], [*map(java, to)], [*drop]
    if re.search(r"lib\.Text(\.|::)trim", "".join(built)):
        built, changed = [*built, TEXT], [*changed, TEXT_WITHOUT_TRIM]
    if "opt.Zip" in "".join(built):
        built, dropped = [*built, OPTIONAL], [*dropped, "opt.Zip"]

    def build(w):
        args = ship(w, *built, changed=changed, dropped=dropped, **{"release": since} | how)
        return Run(args, culprit=culprit, findings=findings or {})

    register(name, build, since, until)


@functools.cache
def _key_store(signer):
    with tempfile.TemporaryDirectory() as folder:
        options = ["-genkeypair", "-alias", signer, "-keyalg", "RSA", "-keysize", "2048", "-dname", f"CN={signer}"]
        _with_keys("keytool", folder, options)
        return Path(folder, "keys.p12").read_bytes()


def _with_keys(tool, folder, arguments):
    options = [*(f"-J{x}" for x in QUICK), "-keystore", "keys.p12", "-storepass", "throwaway"]
    subprocess.run([newest_jdk() / "bin" / tool, *options, *arguments], cwd=folder, check=True, capture_output=True)


def sign(w, jar, signer="vendor"):
    w.write("keys.p12", _key_store(signer))
    _with_keys("jarsigner", w.root, ["-digestalg", "SHA-256", "-sigalg", "SHA256withRSA", jar, signer])
