"""Where the `java` command takes its class path from."""

from tests.jvm.kit import MARK, Lookup, Workspace, case


def rivals(w: Workspace, *names: str) -> None:
    """One jar per name, and the working directory, each with its own copy of p.A."""
    w.folder(".", "p.A", MARK)
    for name in names:
        w.jar(f"{name}.jar", "p.A", MARK, manifest={"Main-Class": "p.A"})


def ask(*args: str, **env: str) -> Lookup:
    return Lookup(args, ["p.A"], ["where.txt"], env=env)


@case()
def default_class_path_is_the_working_directory(w):
    rivals(w, "beside")
    return ask()


@case()
def classpath_variable_replaces_the_default_and_expands_wildcards(w):
    rivals(w, "lib/a", "b")
    return ask(CLASSPATH="lib/*:b.jar")


@case()
def last_class_path_option_replaces_earlier_ones_and_the_variable(w):
    rivals(w, "variable", "first", "last")
    return ask("-cp", "first.jar", "-Xmx64m", "-classpath", "last.jar", CLASSPATH="variable.jar")


@case(since=9)
def long_class_path_option_takes_an_equals_sign(w):
    rivals(w, "first", "lib/last")
    return ask("--class-path", "first.jar", "--class-path=lib/*")


@case()
def jar_option_discards_every_other_class_path(w):
    rivals(w, "variable", "option", "argument", "dist/dep")
    w.jar("dist/app.jar", MARK, manifest={"Main-Class": "p.A", "Class-Path": "dep.jar"})
    return ask("-cp", "option.jar", "-jar", "dist/app.jar", "-cp", "argument.jar", CLASSPATH="variable.jar")


@case()
def options_after_the_main_class_belong_to_the_program(w):
    rivals(w, "option", "argument")
    return ask("-cp", "option.jar", "p.A", "-cp", "argument.jar", "-Xbootclasspath/a:argument.jar")


@case()
def class_path_property_counts_as_an_option_but_expands_no_wildcard(w):
    rivals(w, "option", "lib/starred", "property")
    return ask("-cp", "option.jar", "-Djava.class.path=lib/*:property.jar")


@case(since=9)
def argument_file_has_comments_quotes_and_continued_lines(w):
    rivals(w, "old", "my lib/a", "b", "more/c")
    lines = ["# -cp old.jar", "-Dname='a b'  # a comment", "-cp", '"my lib/a.jar:\\', '     b.jar":more/*']
    w.write("conf/args", "\n".join(lines) + "\n")
    return ask("-cp", "old.jar", "@conf/args")


@case(since=9)
def jdk_java_options_come_before_the_command_line(w):
    rivals(w, "my boot", "variable", "option")
    return ask("-cp", "option.jar", JDK_JAVA_OPTIONS='-cp variable.jar "-Xbootclasspath/a:my boot.jar"')


@case()
def jdk_java_options_beat_the_classpath_variable_from_java_9(w):
    rivals(w, "options", "variable")
    return ask(JDK_JAVA_OPTIONS="-cp options.jar", CLASSPATH="variable.jar")


@case()
def java_tool_options_add_to_the_boot_path_but_cannot_set_the_class_path(w):
    rivals(w, "tool", "option", "property")
    options = "-Xbootclasspath/a:tool.jar -Djava.class.path=property.jar"
    return ask("-Xbootclasspath/a:option.jar", JAVA_TOOL_OPTIONS=options)


@case()
def underscore_java_options_come_after_the_command_line(w):
    rivals(w, "option", "property")
    return ask("-cp", "option.jar", _JAVA_OPTIONS="-Djava.class.path=property.jar")
