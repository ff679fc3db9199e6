"""Errors as Log4j, Spring Boot, Surefire and Gradle retell them."""

import os
import subprocess

import pytest

from cpscan.diagnosis.stack_traces import reported_errors
from tests.inputs.making import write
from tests.support.published import artifact
from tests.support.tools import program

LOG4J = [
    *(f"org.apache.logging.log4j:log4j-{name}:2.23.1" for name in ("api", "core", "layout-template-json")),
    *(f"com.fasterxml.jackson.core:jackson-{name}:2.17.2" for name in ("core", "databind", "annotations")),
]
BOOT = [
    "org.springframework.boot:spring-boot:2.7.18",
    *(f"org.springframework:spring-{name}:5.3.31" for name in ("core", "jcl", "context", "beans", "aop", "expression")),
]
LAYOUTS = {
    "array": '<JsonLayout complete="true"/>',
    "one-line": '<JsonLayout compact="true"/>',
    "trace-as-string": '<JsonLayout stacktraceAsString="true"/>',
    "ecs": '<JsonTemplateLayout eventTemplateUri="classpath:EcsLayout.json"/>',
    "logstash": '<JsonTemplateLayout eventTemplateUri="classpath:LogstashJsonEventLayoutV1.json"/>',
}
MAIN = """package app;
import org.springframework.boot.SpringApplication;
public class Main {
    public static void main(String[] args) {
        org.apache.logging.log4j.Logger log = org.apache.logging.log4j.LogManager.getLogger("shop");
        try { trim(); } catch (Error e) { log.error("failed", e); }
        try { zip(); } catch (Error e) { log.error("failed", new RuntimeException("no start", e)); }
        SpringApplication boot = new SpringApplication(Main.class);
        boot.addInitializers(context -> trim());
        try { boot.run(); } catch (Throwable e) { }
    }
    static void trim() { lib.Text.trim("", 1); }
    static void zip() { new lib.Zip(); }
}"""
TRIM = ("lib/Text", "void trim(java.lang.String, int)")


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("retold")
    path = os.pathsep.join([".", *(str(artifact(name)) for name in LOG4J + BOOT)])
    files = "".join(f'<File name="{name}" fileName="{name}.log">{x}</File>' for name, x in LAYOUTS.items())
    used = "".join(f'<AppenderRef ref="{name}"/>' for name in LAYOUTS)
    write(
        folder / "log4j2.xml",
        f"""<Configuration><Appenders>{files}<File name="boot" fileName="boot.log"/></Appenders><Loggers>
        <Logger name="shop" additivity="false">{used}</Logger><Root level="error"><AppenderRef ref="boot"/></Root>
        </Loggers></Configuration>""",
    )
    write(folder / "Main.java", MAIN)
    write(folder / "Zip.java", "package lib; public class Zip {}")
    write(folder / "Text.java", "package lib; public class Text { public static void trim(String s, int n) {} }")
    javac = [program("javac"), "-proc:none", "-cp", path, "-d", "."]
    subprocess.run([*javac, "Main.java", "Zip.java", "Text.java"], cwd=folder, check=True)
    write(folder / "Text.java", "package lib; public class Text {}")
    subprocess.run([*javac, "Text.java"], cwd=folder, check=True)
    (folder / "lib/Zip.class").unlink()
    keep_log4j = "-Dorg.springframework.boot.logging.LoggingSystem=none"
    subprocess.run([program("java"), keep_log4j, "-cp", path, "app.Main"], cwd=folder, check=True)
    return {file.stem: file.read_text() for file in folder.glob("*.log")}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_log4j_json(logs, layout):
    method, missing, cause = reported_errors(logs[layout])
    assert (method.throws, method.member) == ("NoSuchMethodError", TRIM)
    assert method.frames == (("app/Main", "trim"), ("app/Main", "main"))
    assert (str(missing), missing.frames[0]) == ("NoClassDefFoundError: lib/Zip", ("app/Main", "zip"))
    assert str(cause) == "ClassNotFoundException: lib.Zip"


@pytest.mark.parametrize(
    "form", [str, lambda log: log.replace("\n", "\nshop-1  | "), lambda log: " ".join(log.split())]
)
def test_spring_boot_failure_block(logs, form):
    assert "NoSuchMethodError" not in logs["boot"]
    (error,) = reported_errors(form(logs["boot"]))
    assert (error.throws, error.member, error.frames) == ("NoSuchMethodError", TRIM, (("app/Main", "trim"),))


# As printed by Surefire 2.22.2 and 3.5.2, and by Gradle 9.
@pytest.mark.parametrize(
    "line, throws, member",
    [
        ("[ERROR]   ShopTest.a:2 » NoSuchMethod 'void lib.Text.trim(java.lang.String, int)'", "NoSuchMethod", TRIM),
        ("[ERROR]   ShopTest.a:2 ? NoSuchMethod lib.Text.trim(Ljava/lang/String;I)V", "NoSuchMethod", TRIM),
        ("  ShopTest.a:2 » NoSuchMethod 'void lib.Text.trim(java.lang.St...", "NoSuchMethod", ("lib/Text", "trim")),
        ("  ShopTest.a:2 » NoSuchMethod 'void lib.Text.tr...", "NoSuchMethod", None),
        ("[ERROR]   ShopTest.c:2 » NoSuchField SIZE", "NoSuchField", ("", "SIZE")),
        ("[ERROR]   ShopTest.h:3->help:3 NoClassDefFound a/B", "NoClassDefFound", None),
        ("[ERROR]   ShopTest » NoClassDefFound a/B", "NoClassDefFound", None),
        ("    java.lang.NoSuchMethodError at ShopTest.java:2", "NoSuchMethod", None),
        ("> 'void lib.Text.trim(java.lang.String, int)'", "NoSuchMethod", TRIM),
    ],
)
def test_one_line_summary(line, throws, member):
    (error,) = reported_errors(line)
    assert (error.throws, error.member) == (f"{throws}Error", member)


def test_name_that_surefire_cut_short_is_no_class():
    (error,) = reported_errors("[ERROR]   ShopTest.b:2 » NoClassDefFound org/apache/comm...")
    assert error.is_cut and error.classes == []


@pytest.mark.parametrize(
    "line",
    [
        "[ERROR]   ShopTest.g:3 » NoSuchMethod java.lang.String.zz(int)",  # NoSuchMethodException
        "[ERROR] Login.java:42 Verify the token",
        "10:00:00 INFO shop.Orders:42 Find order 7",
    ],
)
def test_line_that_looks_like_a_summary_is_no_linkage_error(line):
    assert not list(reported_errors(line))


def test_summary_does_not_repeat_an_error_that_the_log_has_in_full():
    log = """java.lang.NoClassDefFoundError: org/apache/commons/Zip
    \tat app.ShopTest.b(ShopTest.java:2)
    [ERROR]   ShopTest.b:2 » NoClassDefFound org/apache/comm...
    [ERROR]   ShopTest.c:2 » NoSuchField SIZE"""
    assert [str(error) for error in reported_errors(log)] == [
        "NoClassDefFoundError: org/apache/commons/Zip",
        "NoSuchFieldError: SIZE",
    ]


@pytest.mark.parametrize("piece", ["a", "a.", "a/", "'", " ", "at ", "(", " (", "1", '{"', ',"', "\\", "VerifyError: "])
def test_long_word_is_read_in_linear_time(piece):
    """A quadratic reader would need hours for this."""
    word = piece * (500_000 // len(piece))
    errors = list(reported_errors(f"{word}\njava.lang.NoSuchMethodError: {word}\n\tat {word}\nVerifyError: x\n{word}"))
    readings = [(error.classes, error.member, error.cast) for error in errors]
    assert (["x"], None, []) in readings
