"""Published libraries, used as their makers intend. With their optional dependencies absent, nothing fails."""

from tests.jvm.kit import Run, case


@case()
def jackson_round_trip(w):
    body = (
        "com.fasterxml.jackson.databind.ObjectMapper m = new com.fasterxml.jackson.databind.ObjectMapper(); "
        "m.readTree(m.writeValueAsString(java.util.Arrays.asList(1, 2)));"
    )
    jars = """
        com.fasterxml.jackson.core:jackson-databind:2.15.2
        com.fasterxml.jackson.core:jackson-core:2.15.2
        com.fasterxml.jackson.core:jackson-annotations:2.15.2
    """
    return Run(w.program(body, jars))


@case()
def log4j_without_its_optional_libraries(w):
    body = 'org.apache.logging.log4j.LogManager.getLogger("a").info("b");'
    jars = """
        org.apache.logging.log4j:log4j-api:2.20.0
        org.apache.logging.log4j:log4j-core:2.20.0
    """
    return Run(w.program(body, jars))


@case()
def netty_without_any_logging_library(w):
    body = "io.netty.buffer.PooledByteBufAllocator.DEFAULT.buffer(8).writeInt(1).release();"
    jars = """
        io.netty:netty-buffer:4.1.96.Final
        io.netty:netty-common:4.1.96.Final
    """
    return Run(w.program(body, jars))


@case()
def slf4j_without_a_provider(w):
    body = 'org.slf4j.LoggerFactory.getLogger("a").info("b");'
    jars = """
        org.slf4j:slf4j-api:1.7.36
    """
    return Run(w.program(body, jars))


@case()
def http_client_is_built(w):
    body = "org.apache.http.impl.client.HttpClients.createDefault().close();"
    jars = """
        org.apache.httpcomponents:httpclient:4.5.14
        org.apache.httpcomponents:httpcore:4.4.16
        commons-logging:commons-logging:1.1.3
        commons-codec:commons-codec:1.16.1
    """
    return Run(w.program(body, jars))


@case()
def guava_without_its_annotations(w):
    body = 'com.google.common.cache.CacheBuilder.newBuilder().maximumSize(1).build().put("a", "b");'
    jars = """
        com.google.guava:guava:32.1.3-jre
        com.google.guava:failureaccess:1.0.1
    """
    return Run(w.program(body, jars))


@case(since=11)
def jaxb_with_only_the_api_of_activation(w):
    body = """javax.xml.bind.JAXBContext.newInstance(Main.class).createUnmarshaller()
        .unmarshal(new javax.xml.transform.stream.StreamSource(new java.io.StringReader("<a/>")), Main.class);"""
    jars = """
        javax.xml.bind:jaxb-api:2.3.1
        org.glassfish.jaxb:jaxb-runtime:2.3.1
        org.glassfish.jaxb:txw2:2.3.1
        com.sun.istack:istack-commons-runtime:3.0.7
        javax.activation:javax.activation-api:1.2.0
    """
    return Run(w.program(body, jars))


@case()
def log4j_behind_its_bridge(w):
    body = """org.apache.log4j.Logger.getLogger("a").info("b");
        org.apache.commons.beanutils.BeanUtils.describe(new Main());"""
    jars = """
        org.slf4j:log4j-over-slf4j:1.7.36
        org.slf4j:slf4j-api:1.7.36
        log4j:log4j:1.2.17
        commons-beanutils:commons-beanutils:1.9.4
        commons-collections:commons-collections:3.2.2
        commons-logging:commons-logging:1.2
    """
    return Run(w.program(body, jars))
