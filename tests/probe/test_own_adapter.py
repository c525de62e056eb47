"""The adapter in the manual, on the parser in the manual."""

import pytest

from tests.support import CURRENT, ROOT, SOURCE, Repo, blocks

PARSER, ADAPTER = blocks(ROOT / "docs/adapters.md", "python")
ADAPTER_FILE = "tools/adapter.py"
PROGRAM = """\
import sys

from shop.tiny import Tiny


def order(item, count):
    raise RuntimeError("No action may run.")


def main():
    tiny = Tiny()
    tiny.command("order", order, item="tea", count=1)
    tiny.run(sys.argv[1:])
"""


@pytest.fixture
def shop(tmp_path):
    files = {SOURCE: PROGRAM, "src/shop/tiny.py": PARSER, ADAPTER_FILE: ADAPTER}
    return Repo(tmp_path, f'{CURRENT}adapter = "{ADAPTER_FILE}"\n', files=files)


def test_an_addition_passes_and_a_break_is_confirmed_by_the_real_parser(shop):
    shop.edit("count=1", 'count=1, note=""').check().exits(0, "flag_added")
    findings = shop.edit('item="tea"', 'sku="tea"').edit("count=1", "count=2").check().exits(1).findings()
    shown = {(each["kind"], each["witness"]["confirmed"], each["location"]["file"]) for each in findings}
    assert shown == {("flag_removed", True, SOURCE), ("flag_default_changed", True, SOURCE)}


def test_a_change_cannot_blind_the_adapter_that_judges_it(shop):
    shop.edit("flags=flags, ", "", ADAPTER_FILE).edit(", count=1", "").check().exits(1, "flag_removed")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("root = Command()", "root = Comand()", "NameError: name 'Comand' is not defined (line 19)"),
        ("module.Tiny,", "module.Tidy,", "Tidy"),
        ("class TinyAdapter(Adapter):", "class TinyAdapter(Adapter)", "SyntaxError"),
        ("dest=key,", "dest=key, env='SHOP',", "a string as `env`"),
        ('("shop.tiny",)', '("shop.tiny")', "a string as `modules`"),
        ("dest=key,", "dest=key, arity='many',", "arity"),
    ],
)
@pytest.mark.sampled
def test_a_fault_in_the_adapter_is_named(shop, old, new, message):
    shop.edit(old, new, ADAPTER_FILE).run("generate").exits(2, message, f"Mend {ADAPTER_FILE}")


def test_a_fault_in_its_replay_is_named_beside_the_finding(shop):
    shop.edit("return Binding(", "return Bindng(", ADAPTER_FILE).merge()
    shop.edit(", count=1", "").check().exits(1, "could not be replayed", "'Bindng' is not defined")
