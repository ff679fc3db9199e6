from cpscan.checks import split_package
from cpscan.model.overlaps import ClashingPackage, PackageClash, SplitPackages
from tests.checks.models import jar, removals

ONE, OTHER = jar("a.jar", own=True), jar("b.jar")
UNUSED = ClashingPackage("p/q", ("p/q/A", "p/q/B"))


def clash(kind, *packages):
    names = tuple(package.name for package in packages)
    (finding,) = split_package.check([SplitPackages((ONE, OTHER), names, (PackageClash(kind, ONE, OTHER, packages),))])
    return finding


def test_a_split_is_harmless_on_a_class_path():
    (finding,) = split_package.check([SplitPackages((ONE, OTHER), ("p/q", ""))])
    assert (finding.kind, finding.message) == ("plain", "a.jar and b.jar share 2 packages: (unnamed) and p.q")


def test_a_module_and_its_patch_are_no_split():
    entries = jar("patch.jar", module="m"), jar("m.jar", module="m")
    assert list(split_package.check([SplitPackages(entries, ("p",))])) == []


def test_a_seal_is_latent_until_both_jars_are_used():
    finding = clash("sealed", UNUSED)
    assert finding.message == "SecurityException: sealing violation: package p.q is sealed, in a.jar and b.jar"
    assert (finding.kind, removals(finding)) == ("latent", ["b.jar"])


def test_a_failure_names_only_what_is_loaded():
    finding = clash("signers", UNUSED, ClashingPackage("r", ("r/A", "r/B", "r/C"), loaded=("r/A", "r/C")))
    assert (finding.kind, finding.members, finding.classes) == ("fails", ("r",), ("r.A", "r.C"))
    assert "signer information does not match" in finding.message
