"""Jars in a Maven repository of a test's own."""


def publish(w, coordinate, files, *dependencies, excluding=None):
    """A jar in a Maven repository, with its POM beside it. A dependency is `group:artifact:version[:scope]`."""
    group, artifact, version = coordinate.split(":")
    stem = f"repository/{group.replace('.', '/')}/{artifact}/{version}/{artifact}-{version}"
    exclusions = f"<exclusions><exclusion>{elements(excluding)}</exclusion></exclusions>" if excluding else ""
    declared = "".join(f"<dependency>{elements(x)}{exclusions}</dependency>" for x in dependencies)
    w.write(f"{stem}.pom", f"<project>{elements(coordinate)}<dependencies>{declared}</dependencies></project>")
    return str(w.jar(f"{stem}.jar", files))


def elements(coordinate):
    parts = zip(("groupId", "artifactId", "version", "scope"), coordinate.split(":"))
    return "".join(f"<{tag}>{text}</{tag}>" for tag, text in parts)
