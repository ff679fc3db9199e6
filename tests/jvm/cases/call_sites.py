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
