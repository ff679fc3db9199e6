from pathlib import Path

import pytest

from cpscan.gate.catalogue import catalogue
from cpscan.model.errors import InputError
from cpscan.model.request import Request
from cpscan.model.verdict import is_predicted, is_unread
from tests.gate.models import finding, judged, missing, policy, shadowed, unread

EVERY_KIND = [finding(rule.id, kind, "a") for rule in catalogue().values() for kind in rule.kinds]


def severities(report):
    return [found.severity for found in report.findings]


def test_the_default_pack_grades_every_kind_of_every_rule():
    assert set(policy().levels) == {(found.rule, found.kind) for found in EVERY_KIND}


def test_crashes_fails_only_on_predictions_unread_input_and_bans():
    for found in judged(*EVERY_KIND, packs=("crashes",)).findings:
        assert (found.severity == "error") == (is_predicted(found) or is_unread(found) or found.rule == "banned")


@pytest.mark.parametrize("kind", ["same", "overridden"])
def test_strict_fails_on_any_duplicate(kind):
    assert judged(shadowed("a b", kind)).passed
    assert not judged(shadowed("a b", kind), config='extends = "strict"').passed


def test_a_severity_is_set_for_a_rule_or_for_one_kind():
    config = '[severity]\nshadowed-class.same = "warning"\nmissing-member = "off"'
    report = judged(shadowed("a b"), shadowed("c d", "same"), missing("a", "A.m"), config=config)
    assert severities(report) == ["error", "warning"]


def test_the_config_is_found_from_a_folder_below(tmp_path, monkeypatch):
    policy('fail_on = "info"\nbaseline = "ci/known.json"')
    (tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a/b")
    assert policy().fail_on == "info"
    assert Path(policy().baseline).resolve() == tmp_path / "ci/known.json"
    assert policy(no_config=True).fail_on == "error"


def test_flags_win():
    config = 'extends = "strict"\nfail_on = "never"\n[severity]\nshadowed-class = "off"'
    assert severities(judged(shadowed("a b", "same"), config=config)) == []
    assert severities(judged(shadowed("a b", "same"), packs=("strict",))) == ["error"]
    assert not judged(shadowed("a b"), rules=("shadowed-class",), fail_on="error").passed


@pytest.mark.parametrize(
    ("options", "release"), [({}, 11), ({"release": 21}, 21), ({"java_home": "/jdk"}, None), ({"pid": 7}, None)]
)
def test_the_configs_release_yields_to_any_option_that_names_a_jdk(options, release):
    request = policy('release = 11\nmain = "a.B"').complete(Request(main=("c.D",), **options))
    assert (request.release, request.main) == (release, ("c.D", "a.B"))


def test_own_packs_extend_each_other_and_add_to_the_knowledge(tmp_path):
    (tmp_path / "packs").mkdir()
    Path("packs/team.toml").write_text('extends = ["company.toml"]\nknowledge.repeated_resources = ["team.conf"]')
    Path("packs/company.toml").write_text('extends = ["team.toml", "crashes"]')
    found = policy('extends = "packs/team.toml"')
    assert {"team.conf", "reference.conf"} <= set(found.knowledge.repeated_resources)
    assert found.levels["version-conflict", "versions"] == "warning"


@pytest.mark.parametrize(
    "options",
    [
        {"fail_on": "never"},
        {"rules": ("shadowed-class",)},
        {"packs": ("crashes",)},
        {"config": '[severity]\nbroken-entry = "off"'},
        {"config": '[[ignore]]\nrule = "broken-entry"\nartifact = "cut"\nreason = "known"'},
    ],
)
def test_unread_input_never_passes(options):
    report = judged(unread(), **options)
    assert (report.passed, severities(report)) == (False, ["error"])


IGNORE = '[[ignore]]\nrule = "banned"\nartifact = "a"\nreason = "r"\n'


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('# fail-on = 1\nfail-on = "info"', "cpscan.toml:2: unknown key 'fail-on'; did you mean 'fail_on'?"),
        ('fail_on = "warn"', "cpscan.toml:1: unknown level 'warn'; did you mean 'warning'?"),
        (
            '[severity]\n\nshadow-class = "off"',
            "cpscan.toml:3: unknown rule 'shadow-class'; did you mean 'shadowed-class'?",
        ),
        (
            '[severity.split-package]\nplan = "off"',
            "cpscan.toml:2: unknown kind of split-package 'plan'; did you mean 'plain'?",
        ),
        ('[severity]\nbanned = "ERROR"', "cpscan.toml:2: unknown severity 'ERROR'; did you mean 'error'?"),
        ('severity.broken-entry.broken = "info"', "cpscan.toml:1: an entry that cannot be read is always an error"),
        (IGNORE * 2 + "expiry = 2030-01-01", "cpscan.toml:9: unknown key 'expiry'; did you mean 'expires'?"),
        (IGNORE + IGNORE.replace("banned", "ban"), "cpscan.toml:6: unknown rule 'ban'; did you mean 'banned'?"),
        (IGNORE + "release = 17", "cpscan.toml:5: 'release' belongs above the first [table]"),
        (
            IGNORE + IGNORE.replace('reason = "r"', ""),
            "cpscan.toml:5: ignore[1]: Object missing required field `reason`",
        ),
        (IGNORE.replace('"r"', '" "'), "cpscan.toml:4: ignore[0].reason: Expected text that is not blank"),
        (IGNORE.replace('artifact = "a"', ""), "an ignore needs `artifact`, `artifacts`, `class` or `resource`"),
        ('[[ban]]\nreason = "r"', "cpscan.toml:1: ban[0]: a ban needs either `artifact` or `package`"),
        ('\nextends = "strikt"', "cpscan.toml:2: unknown pack 'strikt'; did you mean 'strict'?"),
        ('extends = "team.toml"', "cpscan.toml:1: there is no pack team.toml"),
        ("version = 2\nfuture = 1", "cpscan.toml:1: this cpscan reads version 1 of the format, not 2"),
        ('release = "17"', "cpscan.toml:1: release: Expected `int | null`, got `str`"),
        ("ignore = 3\nseverity = 3", "cpscan.toml:1: ignore: Expected `array`, got `int`"),
        ("[severity", "cpscan.toml: not valid TOML"),
    ],
)
def test_a_mistake_is_refused_with_its_place(config, message):
    with pytest.raises(InputError) as refusal:
        policy(config)
    assert message in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_as_windows_saves_it(encoding):
    Path("cpscan.toml").write_text(IGNORE.replace('"r"', '"geprüft: 日本語"'), encoding, newline="\r\n")
    assert policy().ignores[0][0].reason == "geprüft: 日本語"
