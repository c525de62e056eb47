"""Severities and records, on findings that are given as values."""

import pytest

from interface_snapshot.commands.ledger.planning import plan_cleanup
from interface_snapshot.compare.findings import Finding
from interface_snapshot.gate.authorizing import Authorizer
from interface_snapshot.gate.differences import Differences, Found, severity_of
from interface_snapshot.ledger.entries import ReviewedChange
from interface_snapshot.ledger.lifecycle import Terms
from interface_snapshot.ledger.reading import Ledger, check_records
from tests.ledger.test_lifecycle_machine import FIRST, view


def differences(base, stable, inherited=(), surface="examples"):
    found = Found({"base": {surface: base}, "stable": {surface: stable}}, {surface: inherited})
    return Differences("x", view(FIRST), {"base": view(FIRST), "stable": view(FIRST)}, found=found)


@pytest.mark.parametrize(("overrides", "level"), [({}, "warn"), ({"flag_default_changed": "block"}, "block")])
def test_a_finding_that_only_warns_blocks_where_the_policy_says_so(overrides, level):
    assert severity_of(Finding("flag_default_changed", "x get", only_warns=True), overrides) == level


def test_mending_one_commands_output_excuses_no_other():
    get, put = (Finding("example_output_changed", path, before="$.key", source="generated") for path in FIRST)
    broken = Finding("example_output_changed", "x get", before="$.id", source="generated")
    assert differences([get, put], [], [broken]).findings("examples")["base"] == [put]


def test_sample_values_only_illustrate_a_record():
    finding = Finding("converter_refuses_value", "x get", "id", before="b")
    record = ReviewedChange(kind=finding.kind, path="x get", flag="id", before="a", state="pending", reason="Agreed.")
    ledgers = Ledger(reviewed=(record,)), Ledger(reviewed=(record.with_state("consumed"),))
    decision = Authorizer(differences([finding], [finding], surface="interface"), *ledgers, Terms()).decide(
        ["interface"]
    )
    assert not decision.violations and [len(each.authorized) for each in decision.comparisons] == [1, 1]


@pytest.mark.parametrize("is_released", [False, True])
def test_a_receipt_for_output_that_no_longer_blocks_stays_until_it_is_released(is_released):
    line = "x get --id '*.txt'"
    record = ReviewedChange(kind="example_output_changed", path="x get", flag=line, state="consumed", reason="Agreed.")
    check_records([record], "ledger")
    own = Ledger(reviewed=(record,))
    authorizer = Authorizer(differences([], []), own, own, Terms(), released=own if is_released else None)
    assert bool(authorizer.decide(["examples"]).violations) == is_released


@pytest.mark.parametrize("is_released", [False, True])
def test_cleanup_keeps_the_receipt_of_an_automatic_line_that_did_not_run(is_released):
    own = Ledger(
        reviewed=(ReviewedChange(kind="example_output_changed", path="x get", state="consumed", reason="Ok."),)
    )
    authorizer = Authorizer(differences([], []), own, own, Terms(), released=own if is_released else None)
    assert bool(plan_cleanup(authorizer).delete) == is_released
