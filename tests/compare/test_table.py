from contextlib import redirect_stdout, suppress
from io import StringIO

import pytest

from interface_snapshot.compare.engine import RULES, compare
from interface_snapshot.compare.rules.converter_rules import REPLAYED_RULES
from tests.compare import test_snapshots
from tests.compare.programs import SEVERITY, bears_out, blocking
from tests.compare.table import CASES, capture_all, real, told

# These change what is public or what is injected, and no line is parsed otherwise.
WITHOUT_WITNESS = {"command_became_hidden", "flag_became_hidden", "bool_const_params_changed"}
WITHOUT_WITNESS |= {"prompt_confirmation_added"}


@pytest.fixture(scope="module")
def surfaces(tmp_path_factory):
    return capture_all(tmp_path_factory.mktemp("table"))


@pytest.mark.parametrize("name", CASES)
def test_a_pair_gives_exactly_its_findings_and_the_real_parsers_agree(name, surfaces):
    case = CASES[name]
    findings = compare(surfaces[case["old"]], surfaces[case["new"]])
    assert list(map(told, findings)) == case["finds"]
    old, new = real(case["old"]), real(case["new"])
    assert {finding.kind for finding in blocking(findings) if not finding.witness} <= WITHOUT_WITNESS
    for finding in findings:
        if finding.kind in ("help_spelling_lost", "flag_no_longer_exits"):
            assert prints_and_exits(old, finding.witness.argv)
            assert not prints_and_exits(new, finding.witness.argv)
        elif finding.witness:
            assert bears_out(finding.witness, old, new), finding
    for line in case.get("keeps", ()):
        before, after = old.run(line.split()), new.run(line.split())
        assert before is not None
        assert given(before) == given(after)


def prints_and_exits(program, argv):
    parse = program.parser.main if program.framework == "click" else program.parser.parse_args
    with redirect_stdout(StringIO()) as printed, suppress(SystemExit):
        parse(list(argv))
    return printed.getvalue() != ""


def given(levels):
    """The values that are set, whatever their destinations are called."""
    return sorted(words for _, values, _ in levels for words in values.values() if words)


def test_an_unchanged_program_gives_no_finding(surfaces):
    assert [each for each, surface in surfaces.items() if compare(surface, surface)] == []


def test_a_near_miss_is_harmless():
    for name, case in CASES.items():
        kinds = {found.split(" ")[0] for found in case["finds"]}
        if spared := set(case.get("spares", ())):
            assert spared <= SEVERITY.keys() - kinds, name
            assert all(SEVERITY[kind] != "block" for kind in kinds) or spared == {"flag_spelling_now_abbreviation"}, (
                name
            )


def test_every_rule_has_a_case_and_a_near_miss():
    # The gate raises these itself: when a revision has no program to compare, and from its replays.
    kinds = {rule.kind for rule in RULES} - {"console_script_removed", *(rule.kind for rule in REPLAYED_RULES)}
    shown = {found.split(" ")[0] for case in CASES.values() for found in case["finds"]}
    spared = {kind for case in CASES.values() for kind in case.get("spares", ())}
    assert kinds - shown == kinds - spared == test_snapshots.WHOLE_SNAPSHOT_RULES.keys()
