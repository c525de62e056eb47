"""The files in written/ were written by the release that used `interface-snapshot/1`, from those in programs/."""

from pathlib import Path

import pytest

from interface_snapshot.compare.engine import RULES, compare
from interface_snapshot.documents import encode_json
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface
from tests.support import POLICY, SOURCE, Repo, capture

WRITTEN = Path(__file__).with_name("written")
PROGRAMS = Path(__file__).with_name("programs")
ADDITIONS = {rule.kind for rule in RULES if rule.severity == "addition"}


def stored(name):
    return Surface(SnapshotReader().read((WRITTEN / f"{name}.json").read_bytes(), name))


def program(name):
    return (PROGRAMS / f"{name}.py").read_text(encoding="utf-8")


def reported(old, new):
    return [(f.kind, f.flag, f.before, f.after) for f in compare(old, new) if f.kind not in ADDITIONS]


@pytest.mark.parametrize("name", ["click_before", "argparse_program"])
def test_a_program_agrees_with_its_stored_snapshot(tmp_path, name):
    assert reported(stored(name), capture(tmp_path, program(name))) == []


def test_a_stored_snapshot_still_shows_what_it_could_express(tmp_path):
    assert reported(stored("click_before"), capture(tmp_path, program("click_after"))) == [
        ("command_became_hidden", "", "", ""),
        ("flag_removed", "coupon", "", ""),
        ("flag_became_hidden", "item", "", ""),
        ("flag_no_opt_changed", "level", "info", "debug"),
        ("flag_default_changed", "retries", "3", "(computed)"),
        ("flag_default_changed", "size", "[s,m]", "[m]"),
        ("required_flag_added", "sku", "", ""),
        ("flag_became_repeatable", "tag", "", ""),
    ]


def test_a_stored_snapshot_is_written_in_the_new_format_without_loss():
    old = stored("argparse_program").snapshot
    assert old.format == "interface-snapshot/2"
    assert SnapshotReader().read(encode_json(old), "again.json") == old


def test_stored_records_take_every_step_even_where_the_change_no_longer_blocks(tmp_path):
    files = {SOURCE: program("click_before"), POLICY: (WRITTEN / POLICY).read_bytes()}
    repo = Repo(tmp_path, files=files)
    for state, source in (("pending", "click_before"), ("consumed", "click_after")):
        for ledger in (WRITTEN / "ledgers").iterdir():
            repo.write(f"ledgers/{ledger.name}", ledger.read_text(encoding="utf-8").replace('"pending"', f'"{state}"'))
        result = repo.write(SOURCE, program(source)).check().exits(0)
        repo.merge()
    assert {finding["flag"] for finding in result.findings("authorized") if "flag" in finding} >= {"coupon", "size"}
    repo.check().exits(0)
