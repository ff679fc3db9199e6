"""The rules in rules/frameworks, each on the real framework. Nothing in the code calls what fails."""

import os
import zipfile

from tests.jvm.kit import Run, Stub, main, register
from tests.jvm.programs import TEXT, TEXT_WITHOUT_TRIM, only
from tests.support.published import artifact


def named(group, version, *names):
    return [f"{group}:{name}:{version}" for name in names]


SPRING = named(
    "org.springframework", "5.3.31", *(f"spring-{x}" for x in ["context", "beans", "core", "aop", "expression", "jcl"])
)
BOOT = [*named("org.springframework.boot", "2.7.18", "spring-boot", "spring-boot-autoconfigure"), *SPRING]
JUNIT_4 = ["junit:junit:4.12", "org.hamcrest:hamcrest-core:1.3"]
JUNIT_5 = [
    *named("org.junit.jupiter", "5.12.0", "junit-jupiter-api", "junit-jupiter-engine"),
    *named("org.junit.platform", "1.12.0", *(f"junit-platform-{x}" for x in ["commons", "engine", "launcher"])),
    "org.opentest4j:opentest4j:1.3.0",
]
ANNOTATIONS = "jakarta.annotation:jakarta.annotation-api:1.3.5"
TOMCAT = ["org.apache.tomcat.embed:tomcat-embed-core:9.0.83", ANNOTATIONS]
IMPORTS = {
    SPRING[0]: "org.springframework.context.annotation org.springframework.beans.factory.annotation",
    BOOT[0]: "org.springframework.boot org.springframework.boot.autoconfigure.condition",
    TOMCAT[0]: "javax.servlet javax.servlet.annotation",
}
TRIM = "{ lib.Text.trim(); }"
UNWRAPPED = """try { %s } catch (Exception e) {
    for (Throwable cause = e; cause != null; cause = cause.getCause())
        if (cause instanceof LinkageError || cause instanceof TypeNotPresentException) throw cause;
    throw e; }"""
GONE = "package lib; public class Gone { }"


def built_on(jars, body, *sources, files=None, culprit="lib.Text", folder=""):
    """`app` is the main class's jar and `mid` a library. `lib.Text.trim` and `lib.Gone` are gone at run time."""

    def build(w):
        published = [artifact(x) for x in jars]
        imports = "".join(f"import {x}.*;" for jar in jars for x in IMPORTS.get(jar, "").split())
        written = [main(UNWRAPPED % body), *sources]
        classes = w.compile(*(x.replace(";", f"; {imports}", 1) for x in written), TEXT, GONE, against=published)
        w.jar("app.jar", {"app/": ""}, only(classes, "app/"), (files or {}).get("app", {}))
        w.jar(f"{folder}mid.jar", only(classes, "mid/"), (files or {}).get("mid", {}))
        w.jar("lib.jar", w.compile(TEXT_WITHOUT_TRIM))
        path = ["app.jar", f"{folder}mid.jar", "lib.jar", *map(str, published)]
        return Run(["-cp", os.pathsep.join(path)], culprit=culprit)

    return build


def on(jars, name, *program, **how):
    # The frameworks do the same on every JDK, and are slow to start.
    register(f"frameworks.{name}", built_on(jars, *program, **how), since=17, until=17)


# Spring


def spring(name, head, members="", *sources, jars=SPRING, **how):
    body = 'new AnnotationConfigApplicationContext("app").close();'
    shop = f"package app; @Configuration(proxyBeanMethods = false) {head} {{ {members} }}"
    on(jars, f"spring_{name}", body, shop, *sources, **how)


def bean(members):
    return f"package mid; public class Till {{ {members} }}"


SHOP = "public class Shop"
TILL = "@Bean mid.Till till() { return new mid.Till(); }"
BROKEN_BEAN = '@Bean String name() { lib.Text.trim(); return ""; }'

spring("component_in_the_main_jar", SHOP, BROKEN_BEAN)
spring("inherited_bean_method", f"{SHOP} extends mid.Till", "", bean(BROKEN_BEAN))
spring("overridden_bean_method", f"{SHOP} extends mid.Till", 'public String name() { return ""; }',
       bean(BROKEN_BEAN.replace("String", "public String")), culprit=None)  # fmt: skip
spring("private_setter_of_a_library_bean", SHOP, TILL, bean(f"@Autowired private void open() {TRIM}"))
spring("private_lifecycle_method", SHOP, f"@javax.annotation.PostConstruct private void open() {TRIM}",
       jars=[*SPRING, ANNOTATIONS])  # fmt: skip
spring("lists_the_methods_of_a_bean", SHOP, TILL, bean("private void unused(lib.Gone gone) { }"), culprit="lib.Gone")
spring("lists_the_methods_of_an_implementation", SHOP, "@Bean mid.Till till() { return mid.Till.open(); }",
       "package mid; public interface Till { static Till open() { return new Drawer(); } }",
       "package mid; class Drawer implements Till { void unused(lib.Gone gone) { } }", culprit="lib.Gone")  # fmt: skip
WEB = [*SPRING, *named("org.springframework", "5.3.31", "spring-web", "spring-webmvc", "spring-test"),
       "javax.servlet:javax.servlet-api:4.0.1"]  # fmt: skip
REQUEST = """org.springframework.test.web.servlet.setup.MockMvcBuilders
    .standaloneSetup(new AnnotationConfigApplicationContext("app").getBean("till")).build()
    .perform(org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get("/"));"""
on(WEB, "spring_handler_of_a_library_bean", REQUEST, f"package app; @Configuration {SHOP} {{ {TILL} }}",
   f"""package mid; import org.springframework.web.bind.annotation.*;
       @RestController public class Till {{ @GetMapping("/") public void open() {TRIM} }}""")  # fmt: skip
ENABLE = """package mid; import java.lang.annotation.*;
    @Retention(RetentionPolicy.RUNTIME) @Import(Till.class) public @interface EnableTill { }"""
spring("import_through_an_enable_annotation", f"@mid.EnableTill {SHOP}", "", ENABLE, bean(BROKEN_BEAN))
spring("profile_that_is_not_active", f"@mid.EnableTill {SHOP}", "", ENABLE, bean(f'@Profile("a") {BROKEN_BEAN}'),
       culprit=None)  # fmt: skip


def uber_jar(name, own_members, culprit):
    """Spring, a main class with no package, and a library's broken component that nothing scans, in one jar."""

    def build(w):
        published = [artifact(x) for x in SPRING]
        head = "import org.springframework.context.annotation.*; @Configuration(proxyBeanMethods = false)"
        body = 'new AnnotationConfigApplicationContext(Class.forName("Shop")).close();'
        start = main(UNWRAPPED % body).replace("package app;", head)
        sources = [start, f"{head} {SHOP} {{ {own_members} }}", f"package mid; {head} class Till {{ {BROKEN_BEAN} }}"]
        members = w.compile(*sources, TEXT, against=published) | w.compile(TEXT_WITHOUT_TRIM)
        for jar in published:
            with zipfile.ZipFile(jar) as archive:
                members |= {x: archive.read(x) for x in archive.namelist() if x.endswith(".class")}
        w.jar("app.jar", members)
        return Run(["-cp", "app.jar"], main="Main", culprit=culprit)

    register(f"frameworks.spring_uber_jar_{name}", build, since=17, until=17)


uber_jar("component_of_a_library", "", None)
uber_jar("component_with_no_package", BROKEN_BEAN, "lib.Text")

# Spring Boot

FACTORIES = "META-INF/spring.factories"
IN_IMPORTS = {"META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports": "mid.Till\n"}
LISTENER = "org.springframework.context.ApplicationListener"


def boot(name, source, listed=IN_IMPORTS, members="", settings="", **how):
    shop = f"package app; @org.springframework.boot.autoconfigure.SpringBootApplication {SHOP} {{ {members} }}"
    files = {"mid": listed, "app": {"application.properties": settings}}
    on(
        BOOT,
        f"boot_{name}",
        'SpringApplication.run(Class.forName("app.Shop")).close();',
        shop,
        source,
        files=files,
        **how,
    )


boot("auto_configuration_in_imports", bean(BROKEN_BEAN))
boot("auto_configuration_in_factories", bean(BROKEN_BEAN),
     {FACTORIES: "org.springframework.boot.autoconfigure.EnableAutoConfiguration=\\\r\n  mid.Till\r\n"})  # fmt: skip
boot("listener_cannot_be_loaded", "package mid; public class Till extends lib.Gone { }",
     {FACTORIES: f"{LISTENER}=mid.Till"}, culprit="lib.Gone")  # fmt: skip
PROCESSOR = f"""public static class Setup implements org.springframework.boot.env.EnvironmentPostProcessor {{
    public void postProcessEnvironment(
        org.springframework.core.env.ConfigurableEnvironment e, SpringApplication a) {TRIM} }}"""
boot("factory_with_a_nested_name", bean(PROCESSOR),
     {FACTORIES: "org.springframework.boot.env.EnvironmentPostProcessor=mid.Till.Setup"})  # fmt: skip
boot("default_bean", bean(f"@ConditionalOnMissingBean {BROKEN_BEAN}"))
BY_DEFAULT = '@ConditionalOnProperty(prefix = "till", name = "enabled", matchIfMissing = true)'
boot("feature_that_is_on_by_default", bean(f"{BY_DEFAULT} {BROKEN_BEAN}"))
boot("feature_that_is_switched_on", bean(f'@ConditionalOnProperty("till.opens-late") {BROKEN_BEAN}'),
     settings="till.opensLate = true\r\n")  # fmt: skip
boot("bean_that_needs_another", bean(f"@ConditionalOnBean(Runnable.class) {BROKEN_BEAN}"),
     members="@Bean Runnable job() { return () -> { }; }")  # fmt: skip
BINDER = "org.springframework.boot.context.properties.ConfigurationPropertiesBindingPostProcessor"
boot("bean_that_is_always_there", f"""package mid;
     @org.springframework.boot.autoconfigure.AutoConfigureOrder(Integer.MAX_VALUE) @ConditionalOnBean({BINDER}.class)
     public class Till {{ {BROKEN_BEAN} }}""")  # fmt: skip
NOT_WEB = """static class NotWeb extends NoneNestedConditions {
    NotWeb() { super(ConfigurationPhase.PARSE_CONFIGURATION); }
    @ConditionalOnWebApplication static class Web { } }"""
boot("nested_conditions", bean(f"{NOT_WEB} @Conditional(NotWeb.class) {BROKEN_BEAN}"))
FAILING = [
    '@ConditionalOnClass(name = "lib.Gone")',
    '@ConditionalOnMissingClass("lib.Text")',
    "@ConditionalOnMissingBean",
    "@ConditionalOnWebApplication",
    BY_DEFAULT,
]
boot(
    "conditions_fail",
    bean("".join(f"{condition} {BROKEN_BEAN.replace('name', f'name{n}')}" for n, condition in enumerate(FAILING))),
    members='@Bean String own() { return ""; }',
    settings="till.enabled=false",
    culprit=None,
)
# Boot only asks whether these classes are there.
WEB_CLASSES = [
    "org.springframework.web.reactive.DispatcherHandler",
    "org.springframework.web.reactive.HandlerResult",
    "org.glassfish.jersey.servlet.ServletContainer",
]
boot(
    "with_jersey_is_not_reactive",
    bean(f"@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE) {BROKEN_BEAN}"),
    IN_IMPORTS | {f"{name.replace('.', '/')}.class": Stub(name) for name in WEB_CLASSES},
    culprit=None,
)
on(BOOT, "boot_is_there_and_never_started", "", bean(BROKEN_BEAN), files={"mid": IN_IMPORTS}, culprit=None)

# Servlet containers. Tomcat logs what an application throws.

SERVE = """
    Throwable[] thrown = {null};
    java.util.logging.Logger.getLogger("").getHandlers()[0].setFilter(record -> {
        if (thrown[0] == null) thrown[0] = record.getThrown();
        return false;
    });
    org.apache.catalina.startup.Tomcat tomcat = new org.apache.catalina.startup.Tomcat();
    tomcat.setAddDefaultWebXmlToWebapp(false);
    org.apache.catalina.Context context = tomcat.addWebapp("", new java.io.File("web").getAbsolutePath());
    ((org.apache.tomcat.util.scan.StandardJarScanner) context.getJarScanner()).setScanClassPath(false);
    %s
    try { tomcat.start(); } finally { tomcat.stop(); }
    if (thrown[0] != null) throw thrown[0];"""
OWN_LISTENER = SERVE % 'context.addApplicationListener("APP.".toLowerCase().concat("Opening"));'
STARTS = f"implements ServletContextListener {{ public void contextInitialized(ServletContextEvent e) {TRIM} }}"
IN_LIB = "web/WEB-INF/lib/"

on(TOMCAT, "tomcat_listener_in_the_main_jar", OWN_LISTENER, f"package app; @WebListener public class Opening {STARTS}",
   folder=IN_LIB)  # fmt: skip
on(TOMCAT, "tomcat_lists_the_members_of_a_listener", OWN_LISTENER,
   "package app; @WebListener public class Opening implements ServletContextListener { lib.Gone unused; }",
   folder=IN_LIB, culprit="lib.Gone")  # fmt: skip
on(TOMCAT, "tomcat_runs_the_initializer_of_a_library", SERVE % "",
   f"""package mid; public class Till implements ServletContainerInitializer {{
       public void onStartup(java.util.Set<Class<?>> classes, ServletContext context) {TRIM} }}""",
   files={"mid": {"META-INF/services/javax.servlet.ServletContainerInitializer": "mid.Till"}},
   folder=IN_LIB)  # fmt: skip
FRAGMENT = "<web-fragment><listener><listener-class>mid.Till</listener-class></listener></web-fragment>"
on(TOMCAT, "tomcat_runs_the_listener_of_a_fragment", SERVE % "", f"package mid; public class Till {STARTS}",
   files={"mid": {"META-INF/web-fragment.xml": FRAGMENT}}, folder=IN_LIB)  # fmt: skip

# JUnit

RUN_4 = """
    for (org.junit.runner.notification.Failure failure
            : org.junit.runner.JUnitCore.runClasses(Class.forName("APP.".toLowerCase().concat("SumTest")))
                .getFailures())
        throw failure.getException();"""
TEST = "package app; %s { @org.junit.Test public void adds() %s }"

on(JUNIT_4, "junit_test_in_the_main_jar", RUN_4, TEST % ("public class SumTest", TRIM))
on(JUNIT_4, "junit_inherited_setup_method", RUN_4, TEST % ("public class SumTest extends mid.Till", "{ }"),
   bean(f"@org.junit.Before public void open() {TRIM}"))  # fmt: skip
on(JUNIT_4, "junit_lists_the_methods_of_a_test", RUN_4,
   TEST % ("public class SumTest", "{ } private void unused(lib.Gone gone) { }"), culprit="lib.Gone")  # fmt: skip
on(JUNIT_4, "junit_runner_of_a_library", RUN_4,
   TEST % ("@org.junit.runner.RunWith(mid.Till.class) public class SumTest", "{ }"),
   """package mid; public class Till extends org.junit.runners.BlockJUnit4ClassRunner {
       public Till(Class<?> test) throws Exception { super(test); lib.Text.trim(); } }""")  # fmt: skip
# As a build tool does, it starts the launcher in a way that cannot be followed.
RUN_5 = """
    Class<?> factory = Class.forName("ORG.".toLowerCase().concat("junit.platform.launcher.core.LauncherFactory"));
    ((org.junit.platform.launcher.Launcher) factory.getMethod("create").invoke(null)).discover(
        org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder.request().build());"""
ENGINE = """package mid; import org.junit.platform.engine.*; public class Till implements TestEngine {
    public String getId() { return "till"; }
    public TestDescriptor discover(EngineDiscoveryRequest request, UniqueId id) { lib.Text.trim(); return null; }
    public void execute(ExecutionRequest request) { } }"""
on(JUNIT_5, "junit_engine_runs_for_a_test_class", RUN_5, ENGINE,
   "package app; class SumTest { @org.junit.jupiter.api.Test void adds() { } }",
   files={"mid": {"META-INF/services/org.junit.platform.engine.TestEngine": "mid.Till"}})  # fmt: skip

# Others

RUNNABLES = "META-INF/micronaut/java.lang.Runnable/"
SERVICES = (
    "for (Runnable x : io.micronaut.core.io.service.SoftServiceLoader.load(Runnable.class).collectAll()) x.run();"
)
on(["io.micronaut:micronaut-core:3.10.4", "org.slf4j:slf4j-api:1.7.36"], "micronaut_service_of_the_application",
   SERVICES, f"package app; public class Job implements Runnable {{ public void run() {TRIM} }}",
   files={"app": dict.fromkeys(["META-INF/micronaut/", RUNNABLES, f"{RUNNABLES}app.Job"], "")})  # fmt: skip

PARSERS = """package mid; public class %s extends javax.xml.parsers.SAXParserFactory {
    public javax.xml.parsers.SAXParser newSAXParser() { %s return null; }
    public void setFeature(String name, boolean value) { }
    public boolean getFeature(String name) { return false; } }"""
for name, order, culprit in [("takes_the_first_provider", "mid.Old\nmid.New", "lib.Text"),
                             ("passes_over_the_second_provider", "mid.New\nmid.Old", None)]:  # fmt: skip
    on([], f"jaxp_{name}", "javax.xml.parsers.SAXParserFactory.newInstance().newSAXParser();",
       PARSERS % ("Old", "lib.Text.trim();"), PARSERS % ("New", ""),
       files={"mid": {"META-INF/services/javax.xml.parsers.SAXParserFactory": order}}, culprit=culprit)  # fmt: skip
on(["jakarta.xml.bind:jakarta.xml.bind-api:2.3.2"], "jaxb_calls_create_context_by_reflection",
   "javax.xml.bind.JAXBContext.newInstance(String.class);",
   bean("public static Object createContext(Class[] c, java.util.Map m) { lib.Text.trim(); return null; }"),
   files={"mid": {"META-INF/services/javax.xml.bind.JAXBContext": "mid.Till"}})  # fmt: skip

LOGBACK = [*named("ch.qos.logback", "1.2.13", "logback-classic", "logback-core"), "org.slf4j:slf4j-api:1.7.36"]
APPENDER = '<appender name="a" class="mid.Till"/><root><appender-ref ref="a"/></root>'
for name, text, culprit in [("", APPENDER, "lib.Text"), ("_in_a_comment", f"<!-- {APPENDER} -->", None)]:
    on(LOGBACK, f"logback_appender{name}", 'org.slf4j.LoggerFactory.getLogger("a").info("b");',
       f"""package mid; public class Till extends ch.qos.logback.core.AppenderBase<Object> {{
           protected void append(Object e) {TRIM} }}""",
       files={"app": {"logback.xml": f"<configuration>{text}</configuration>"}}, culprit=culprit)  # fmt: skip
on(["log4j:log4j:1.2.17"], "log4j_appender", 'org.apache.log4j.Logger.getLogger("a").info("b");',
   f"""package mid; public class Till extends org.apache.log4j.ConsoleAppender {{
       public void append(org.apache.log4j.spi.LoggingEvent e) {TRIM} }}""",
   files={"app": {"log4j.properties": "log4j.rootLogger=INFO, a\nlog4j.appender.a=mid.Till\n"}})  # fmt: skip
PLEXUS = [
    "org.codehaus.plexus:plexus-container-default:2.1.1",
    "org.codehaus.plexus:plexus-classworlds:2.6.0",
    "org.codehaus.plexus:plexus-utils:3.4.2",
    "org.apache.xbean:xbean-reflect:3.7",
]
COMPONENTS = """<component-set><components><component>
<role>java.lang.Runnable</role><implementation>mid.Till</implementation></component></components></component-set>"""
on(PLEXUS, "plexus_component", "new org.codehaus.plexus.DefaultPlexusContainer().lookup(Runnable.class);",
   f"package mid; public class Till implements Runnable {{ public Till() {TRIM} public void run() {{ }} }}",
   files={"mid": {"META-INF/plexus/components.xml": COMPONENTS}})  # fmt: skip
on(["com.typesafe:config:1.4.3"], "class_in_reference_conf",
   'Class.forName(com.typesafe.config.ConfigFactory.load().getString("till.class")).newInstance();',
   bean(f"public Till() {TRIM}"), files={"mid": {"reference.conf": 'till { class = "mid.Till" }\n'}})  # fmt: skip
on(["com.typesafe:config:1.4.3"], "foreign_class_in_reference_conf", "com.typesafe.config.ConfigFactory.load();",
   f"package app; public class Extra {{ public Extra() {TRIM} }}",
   files={"mid": {"reference.conf": 'till { extra = "app.Extra" }\n'}}, culprit=None)  # fmt: skip
