"""`compare` on snapshot files, with the ledgers that a reviewer gives it."""

import pytest

from tests.ledger.records import RENAME, document
from tests.support import ITEM, PROGRAM, RENAMED_ITEM, run, save


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It holds the snapshots `old` and `renamed`, and the rename's ledger in each state."""
    folder = tmp_path_factory.mktemp("snapshots")
    for name, source in (("old", PROGRAM), ("renamed", PROGRAM.replace(ITEM, RENAMED_ITEM))):
        save(folder / "app.py", source)
        run("generate", "app.py:main", "--name=shop", f"--output={name}", cwd=folder).exits(0)
    for state in ("pending", "consumed"):
        save(folder / state, document(RENAME, state=state))
    save(folder / "empty", document())
    save(folder / "foreign", document(RENAME | {"command": "till order"}))
    return folder


def compare(folder, current, approved, proposed):
    ledgers = (f"--approved-flag-migrations={approved}", f"--candidate-flag-migrations={proposed}")
    return run("compare", "--base=old", "--stable=old", f"--current={current}", "--format=json", *ledgers, cwd=folder)


def test_a_rename_passes_by_the_record_that_the_base_holds(folder):
    result = compare(folder, "renamed", "pending", "consumed").exits(0)
    assert result.kinds() == {} and result.kinds("authorized").keys() == {"base", "stable"}


def test_a_rename_without_a_record_blocks(folder):
    compare(folder, "renamed", "empty", "empty").exits(1, "flag_became_hidden")


@pytest.mark.parametrize(
    ("current", "approved", "proposed"),
    [("renamed", "empty", "consumed"), ("renamed", "pending", "pending"), ("old", "pending", "consumed")],
    ids=["it approves itself", "it leaves the record pending", "it consumes a record and changes nothing"],
)
def test_a_step_out_of_turn_gives_no_verdict(folder, current, approved, proposed):
    assert compare(folder, current, approved, proposed).exits(2).json["errors"]


def test_a_record_for_another_program_is_refused(folder):
    compare(folder, "old", "foreign", "foreign").exits(2, "does not start with the root command shop")
