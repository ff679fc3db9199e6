"""Failures that are no linkage error. Each entry of rules/refusals.toml has a case that is named after it."""

import os
import zipfile

from tests.jvm.kit import Run, case, main, register
from tests.support.published import artifact


def published(name, body, common, broken, mended, culprit, *, sources=(), since=8, release=8):
    """A program that fails with the `broken` artifacts, and runs with the `mended` ones if there are any."""

    def build(w):
        def jars(more):
            return [artifact(x) for x in f"{more} {common}".split()]

        def launch(more):
            return ["-cp", os.pathsep.join(["app.jar", *map(str, jars(more))])]

        program = sources or [main(body)]
        w.jar("app.jar", w.compile(*program, against=jars(mended or broken), release=release))
        w.mended = None if mended is None else launch(mended)
        return Run(launch(broken), culprit=culprit)

    register(f"refusals.{name}", build, since)


def each(group, names, version):
    return " ".join(f"{group}:{name}:{version}" for name in names.split()) + " "


JACKSON = "com.fasterxml.jackson.core", "jackson-core jackson-databind jackson-annotations"
published(
    "jackson-scala",
    """new com.fasterxml.jackson.databind.ObjectMapper()
        .registerModule(new com.fasterxml.jackson.module.scala.DefaultScalaModule());""",
    """com.fasterxml.jackson.module:jackson-module-scala_2.13:2.13.2 org.scala-lang:scala-library:2.13.8
        com.thoughtworks.paranamer:paranamer:2.8""",
    each(*JACKSON, "2.17.2"),
    each(*JACKSON, "2.13.2"),
    "com.fasterxml.jackson.module.scala.JacksonModule",
)

PLATFORM = each("org.junit.platform", "junit-platform-engine junit-platform-commons", "1.12.0")
PLATFORM += "org.opentest4j:opentest4j:1.3.0 "
JUPITER = each("org.junit.jupiter", "junit-jupiter-api junit-jupiter-engine", "5.12.0")
LAUNCHER = "org.junit.platform:junit-platform-launcher"
LAUNCH = """org.junit.platform.launcher.core.LauncherFactory.create()
    .execute(org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder.request().build());"""
FACTORY = "org.junit.platform.launcher.core.LauncherFactory"
published("junit-launcher", LAUNCH, PLATFORM + JUPITER, f"{LAUNCHER}:1.11.4", f"{LAUNCHER}:1.12.0", FACTORY)
published("junit-engine", LAUNCH, f"{PLATFORM} {LAUNCHER}:1.12.0", "", JUPITER, "org.junit.platform.engine.TestEngine")

BOOT = each("org.springframework.boot", "spring-boot spring-boot-autoconfigure", "2.7.18")
BOOT += each("org.springframework", "spring-core spring-jcl spring-context spring-beans", "5.3.31")
BOOT += each("org.springframework", "spring-aop spring-expression", "5.3.31")
APPLICATION = """package app; @org.springframework.boot.autoconfigure.EnableAutoConfiguration public class Main {
    public static void main(String[] args) { org.springframework.boot.SpringApplication.run(Main.class).close(); } }"""
published(
    "spring-cloud",
    "",
    BOOT,
    "org.springframework.cloud:spring-cloud-commons:3.0.6",
    "org.springframework.cloud:spring-cloud-commons:3.1.8",
    "org.springframework.cloud.configuration.CompatibilityVerifierProperties",
    sources=[APPLICATION],
)
LOGBACK = each("ch.qos.logback", "logback-classic logback-core", "1.2.12")
SLF4J_1 = "org.slf4j:slf4j-api:1.7.30 "
SIMPLE = "org.slf4j:slf4j-simple:1.7.30 "
published(
    "boot-logback",
    "",
    BOOT + SLF4J_1,
    SIMPLE + LOGBACK,
    LOGBACK,
    "ch.qos.logback.classic.LoggerContext",
    sources=[APPLICATION],
)

# These two programs begin as generated code does.
published(
    "antlr",
    """org.antlr.v4.runtime.RuntimeMetaData.checkVersion("4.10.1", "4.10.1");
    new org.antlr.v4.runtime.atn.ATNDeserializer().deserialize(new char[] { 4, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0 });""",
    "",
    "org.antlr:antlr4-runtime:4.9.3",
    "org.antlr:antlr4-runtime:4.10.1",
    "org.antlr.v4.runtime.RuntimeMetaData",
)
published(
    "protobuf",
    """com.google.protobuf.RuntimeVersion.validateProtobufGencodeVersion(
        com.google.protobuf.RuntimeVersion.RuntimeDomain.PUBLIC, 4, 28, 2, "", Main.class.getName());""",
    "",
    "com.google.protobuf:protobuf-java:4.27.0",
    "com.google.protobuf:protobuf-java:4.28.2",
    "com.google.protobuf.RuntimeVersion",
)

published(
    "jersey-injection",
    'javax.ws.rs.client.ClientBuilder.newClient().target("http://127.0.0.1:1").request().get();',
    each("org.glassfish.jersey.core", "jersey-client jersey-common", "2.29.1")
    + """jakarta.ws.rs:jakarta.ws.rs-api:2.1.6 org.glassfish.hk2.external:jakarta.inject:2.6.1
        jakarta.annotation:jakarta.annotation-api:1.3.5""",
    "",
    None,
    "org.glassfish.jersey.internal.inject.InjectionManagerFactory",
)
for name, api, call, service, since in [
    ("javax-validation", "javax.validation:validation-api:2.0.1.Final",
     "javax.validation.Validation.buildDefaultValidatorFactory()", "javax.validation.spi.ValidationProvider", 8),
    ("jakarta-validation", "jakarta.validation:jakarta.validation-api:3.0.2",
     "jakarta.validation.Validation.buildDefaultValidatorFactory()", "jakarta.validation.spi.ValidationProvider", 8),
    ("javax-persistence", "javax.persistence:javax.persistence-api:2.2",
     'javax.persistence.Persistence.createEntityManagerFactory("a")', "javax.persistence.spi.PersistenceProvider", 8),
    ("jakarta-persistence", "jakarta.persistence:jakarta.persistence-api:3.0.0",
     'jakarta.persistence.Persistence.createEntityManagerFactory("a")', "jakarta.persistence.Persistence", 8),
    ("javax-jaxb", "javax.xml.bind:jaxb-api:2.3.1",
     "javax.xml.bind.JAXBContext.newInstance(Main.class)", "javax.xml.bind.JAXBContext", 11),
    ("jakarta-jaxb", "jakarta.xml.bind:jakarta.xml.bind-api:3.0.1",
     "jakarta.xml.bind.JAXBContext.newInstance(Main.class)", "jakarta.xml.bind.JAXBContextFactory", 8),
    ("jakarta-json", "jakarta.json:jakarta.json-api:2.1.3",
     "jakarta.json.Json.createObjectBuilder()", "jakarta.json.spi.JsonProvider", 8),
]:  # fmt: skip
    published(name, f"{call};", api, "", None, service, since=since)
published(
    "absent_provider_is_tolerated",
    """try { javax.validation.Validation.buildDefaultValidatorFactory(); }
    catch (javax.validation.ValidationException e) { }""",
    "javax.validation:validation-api:2.0.1.Final",
    "",
    None,
    None,
)

LOG = 'org.slf4j.LoggerFactory.getLogger("a").info("b");'
LOG4J = "org.apache.logging.log4j"
published(
    "log4j-2-loop",
    LOG,
    "org.slf4j:slf4j-api:2.0.7 " + each(LOG4J, "log4j-api log4j-slf4j2-impl", "2.20.0"),
    f"{LOG4J}:log4j-to-slf4j:2.20.0",
    "",
    "org.apache.logging.slf4j.SLF4JLoggerContext",
)
LOG4J_1 = each("org.slf4j", "slf4j-log4j12 log4j-over-slf4j", "1.7.30")
published("log4j-1-loop", LOG, SLF4J_1 + LOG4J_1, "", SIMPLE, "org.apache.log4j.Log4jLoggerFactory")
COMMONS = each("org.slf4j", "slf4j-jcl jcl-over-slf4j", "1.7.30")
published("commons-logging-loop", LOG, SLF4J_1 + COMMONS, "", SIMPLE, "org.slf4j.impl.JCLLoggerFactory")

published(
    "closed-package",
    "new com.thoughtworks.xstream.XStream(new com.thoughtworks.xstream.io.xml.DomDriver());",
    "com.thoughtworks.xstream:xstream:1.4.10 xmlpull:xmlpull:1.1.3.1",
    "",
    None,
    "java.util.TreeMap",
    since=17,
)


@case(since=17)
def cglib(w):
    body = "net.sf.cglib.proxy.Enhancer.create(Main.class, net.sf.cglib.proxy.NoOp.INSTANCE);"
    args = w.program(body, "cglib:cglib-nodep:3.3.0")
    w.mended = ["--add-opens", "java.base/java.lang=ALL-UNNAMED", *args]
    return Run(args, culprit="java.lang.ClassLoader")


def on_the_jdk(name, body, culprit=None, *, members="", since=8, until=999, options=(), mended=None):
    def build(w):
        w.jar("app.jar", w.compile(main(body, members)))
        w.mended = mended and [*mended, "-cp", "app.jar"]
        return Run([*options, "-cp", "app.jar"], culprit=culprit)

    register(f"refusals.{name}", build, since, until)


OPEN = 'String.class.getDeclaredField("value").setAccessible(true);'
OPENS = ["--add-opens=java.base/java.lang=ALL-UNNAMED"]
HELPER = "static void open(Class<?> c, String n) throws Exception { c.getDeclaredField(n).setAccessible(true); }"
on_the_jdk("private_field_is_opened", OPEN, "java.lang.String", since=17, mended=OPENS)
on_the_jdk("private_field_is_opened_on_an_old_jdk", OPEN, until=15)
on_the_jdk("opened_by_a_helper", 'open(String.class, "value");', "java.lang.String", members=HELPER, since=17)
on_the_jdk("public_member_is_opened", 'String.class.getDeclaredMethod("length").setAccessible(true);')
on_the_jdk("unsafe_is_opened", 'Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe").setAccessible(true);')
LOOKUP = "java.lang.invoke.MethodHandles.Lookup.class.getDeclaredConstructor(Class.class%s).setAccessible(true);"
IF_THERE = "try { %s } catch (NoSuchMethodException e) { }"
on_the_jdk("constructor_to_open_has_gone", IF_THERE % (LOOKUP % ", int.class"))
on_the_jdk("constructor_is_opened", IF_THERE % (LOOKUP % ""), "java.lang.invoke.MethodHandles$Lookup", since=17)
on_the_jdk("opening_is_tried", f"try {{ {OPEN} }} catch (RuntimeException e) {{ }}")
on_the_jdk(
    "opening_is_tried_by_the_caller",
    "try { open(); } catch (Exception e) { }",
    members=f"static void open() throws Exception {{ {OPEN} }}",
)
on_the_jdk(
    "handler_of_an_opening_throws",
    f"try {{ {OPEN} }} catch (Exception e) {{ throw e; }}",
    "java.lang.String",
    since=17,
)
on_the_jdk("opening_is_for_java_8", f'if (System.getProperty("java.version").startsWith("1.")) {{ {OPEN} }}')
on_the_jdk(
    "hidden-field",
    'java.lang.reflect.Field.class.getDeclaredField("modifiers").setAccessible(true);',
    "java.lang.reflect.Field",
    since=17,
)

URL_LOADER = "java.net.URLClassLoader"
on_the_jdk("loader-cast", f"(({URL_LOADER}) ClassLoader.getSystemClassLoader()).getURLs();", URL_LOADER, since=9)
OWN_LOADER = "ClassLoader loader = Main.class.getClassLoader();"
on_the_jdk("own_loader_is_cast", f"{OWN_LOADER} (({URL_LOADER}) loader).getURLs();", URL_LOADER, since=9)
on_the_jdk("loader_is_tested", f"{OWN_LOADER} if (loader instanceof {URL_LOADER}) (({URL_LOADER}) loader).getURLs();")

ENGINE = 'javax.script.ScriptEngine engine = new javax.script.ScriptEngineManager().getEngineByName("nashorn");'
on_the_jdk("nashorn", f'{ENGINE} engine.eval("1");', "javax.script.ScriptEngine", since=15)
on_the_jdk("engine_in_a_field", 'engine.eval("1");', "app.Main", members=f"static {ENGINE}", since=15)
on_the_jdk("engine_is_tested", f'{ENGINE} if (engine != null) engine.eval("1");')

on_the_jdk("security-manager", "System.setSecurityManager(null);", "java.lang.System", since=18)
on_the_jdk("security_manager_on_an_old_jdk", "System.setSecurityManager(null);", until=17)
SUBJECT = "javax.security.auth.Subject.getSubject(java.security.AccessController.getContext());"
on_the_jdk("get-subject", SUBJECT, "javax.security.auth.Subject", since=23)
on_the_jdk("get_subject_is_tried", f"try {{ {SUBJECT} }} catch (UnsupportedOperationException e) {{ }}")
on_the_jdk("set-policy", "java.security.Policy.setPolicy(null);", "java.security.Policy", since=24)
on_the_jdk("thread-stop", "new Thread().stop();", "java.lang.Thread", since=20, until=25)

ABSENT = 'Class.forName("lib.Absent");'
WRAPPED = f"try {{ {ABSENT} }} catch (ClassNotFoundException e) {{ throw new IllegalStateException(e); }}"
on_the_jdk("for-name", ABSENT, "lib.Absent")
on_the_jdk(
    "wrapped_probe_is_tried",
    "try { probe(); } catch (IllegalStateException e) { }",
    members=f"static void probe() {{ {WRAPPED} }}",
)
on_the_jdk(
    "handler_goes_round_its_loop",
    "open();",
    members=f"""static void open() throws Exception {{ for (int n = 0; ; ) {{ if (n++ > 0) return;
        try {{ {OPEN} }} catch (RuntimeException e) {{ }} }} }}""",
)
on_the_jdk(
    "opened_through_a_field",
    'value = String.class.getDeclaredField("value"); value.setAccessible(true);',
    "java.lang.String",
    members="static java.lang.reflect.Field value;",
    since=17,
)
on_the_jdk(
    "listener_is_never_called",
    f"""new Thread().setUncaughtExceptionHandler(new Thread.UncaughtExceptionHandler() {{
        public void uncaughtException(Thread t, Throwable e) {{ {SUBJECT} }} }});""",
    since=23,
)


def lucene(name, service, culprit):
    """A merge has kept an empty copy of one service file."""

    def build(w):
        core = artifact("org.apache.lucene:lucene-core:7.7.3")
        w.jar("app.jar", w.compile(main("org.apache.lucene.codecs.Codec.getDefault();"), against=[core]))
        with zipfile.ZipFile(core) as archive:
            members = {x: archive.read(x) for x in archive.namelist() if not x.endswith(("/", "MANIFEST.MF"))}
        w.jar("all.jar", members | {f"META-INF/services/org.apache.lucene.codecs.{service}": b""})
        w.mended = ["-cp", f"app.jar{os.pathsep}{core}"]
        return Run(["-cp", f"app.jar{os.pathsep}all.jar"], culprit=f"org.apache.lucene.codecs.{culprit}")

    register(f"refusals.{name}", build, 17, 17)


lucene("lucene-codec", "Codec", "Codec")
lucene("lucene-postings", "PostingsFormat", "lucene70.Lucene70Codec")
lucene("lucene-doc-values", "DocValuesFormat", "lucene70.Lucene70Codec")
