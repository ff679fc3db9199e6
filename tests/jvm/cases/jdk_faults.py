"""Library code that does not fit the JDK: Java 17 does not export `sun.security.x509`."""

from tests.jvm.programs import program

HIDDEN = "sun.security.x509.X500Name"
USE = f'new {HIDDEN}("CN=a");'
TAKEN, SKIPPED = "if (System.nanoTime() != 1) ", "if (System.nanoTime() == 1) "
# The name is no argument of forName, so it is a guess that the plugin is made.
BY_A_GUESS = 'String[] names = {"mid.Plugin"}; Class.forName(names[args.length]).getConstructor().newInstance();'
PLUGIN = "class mid.Plugin { public Plugin() { Names.go(); } }"


def on_17(name, body, *sources, **expected):
    stub = f"class {HIDDEN} {{ public X500Name(String name) {{ }} }}"
    program(f"jdk_faults.{name}", body, *sources, stub, drop=[HIDDEN], since=17, until=17, release=8, **expected)


STEPS = "".join(f"public static void s{n}() {{ {TAKEN} s{n + 1}(); }}" for n in range(8))
on_17(
    "behind_many_branches",
    "mid.Names.s0();",
    f"class mid.Names {{ {STEPS} static void s8() {{ {USE} }} }}",
    culprit=HIDDEN,
)
on_17(
    "guessed_use_of_a_class_that_cannot_initialise",
    BY_A_GUESS,
    PLUGIN,
    f"class mid.Names {{ static Names one = new Names(); Names() {{ {USE} }} static void go() {{ }} }}",
    culprit=HIDDEN,
)
on_17(
    "guessed_branch_of_an_initialiser_is_a_warning",
    BY_A_GUESS,
    PLUGIN,
    f"class mid.Names {{ static {{ {SKIPPED} {USE} }} static void go() {{ }} }}",
    findings={"illegal-access": "warning"},
)
on_17(
    "adapter_that_is_only_loaded_by_name_is_info",
    "mid.Names.go();",
    f"class mid.Adapter {{ static {{ {USE} }} }}",
    """class mid.Names { public static void go() throws Exception {
        String[] names = {"java.lang.Object", "mid.Adapter"}; Class.forName(names[0]).newInstance(); } }""",
    findings={"illegal-access": "info"},
)
