"""Linking an invokedynamic checks access to each class in its method types (JVMS 5.4.3.5)."""

from tests.jvm.programs import program

# In each of these the lambda never runs.
program(
    "call_sites.lambda_takes_a_class_that_the_jdk_hides",
    "java.util.function.Consumer<sun.security.x509.X500Name> unused = name -> { };",
    "class sun.security.x509.X500Name { }",
    drop=["sun.security.x509.X500Name"],
    culprit="sun.security.x509.X500Name",
    since=17,
    release=8,
)
program(
    "call_sites.lambda_takes_a_class_that_is_no_longer_public",
    "java.util.function.Consumer<lib.Item> unused = item -> { };",
    "class lib.Item { }",
    to=["package lib; class Item { }"],
    culprit="lib.Item",
)
program(
    "call_sites.lambda_takes_a_class_of_its_own_package",
    "java.util.function.Consumer<Item> unused = item -> { };",
    "package app; class Item { }",
)


def by_java_version(name, otherwise, culprit):
    """No analysis can follow this test of the version. On Java 17 it takes the second arm."""
    test = 'static boolean isOld() { return System.getProperty("java.vm.version").hashCode() == 0; }'
    arms = f'if (isOld()) new sun.security.x509.X500Name("CN=a"); else {otherwise}'
    program(
        f"call_sites.{name}",
        "mid.Names.make();",
        f"class mid.Names {{ {test} public static void make() {{ {arms} }} }}",
        "class sun.security.x509.X500Name { public X500Name(String name) { } }",
        drop=["sun.security.x509.X500Name"],
        culprit=culprit,
        since=17,
        until=17,
        release=8,
    )


by_java_version("hidden_class_in_both_arms", 'new sun.security.x509.X500Name("CN=b");', "sun.security.x509.X500Name")
by_java_version("hidden_class_in_one_arm", "System.out.println();", None)
