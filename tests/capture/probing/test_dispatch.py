"""Programs that look their commands up by hand, and what their help adds to their parsers."""

import pytest

from interface_snapshot.capture import probing
from interface_snapshot.surface.gaps import gaps
from tests.support import SOURCE, Repo, capture, launch_of

LEAVES = """
import argparse, sys
def leaf(name, flag):
    parser = argparse.ArgumentParser(prog=f"shop {name}")
    parser.add_argument(flag)
    parser.parse_args(sys.argv[2:])
    raise RuntimeError("No action may run.")
def pull(): leaf("pull", "--all")
def push(): leaf("push", "--force")
def usage(*names):
    print("Usage: shop COMMAND\\n\\nCommands:")
    for name in names: print(f"  {name}    Do it")
"""
BY_HAND = {
    "listed in the help": """
def main():
    name = "".join(sys.argv[1:2])
    try: command = eval(name.encode().decode())
    except Exception: return usage("pull", "push")
    command()
""",
    "compared, and one is unlisted": """
def main():
    if sys.argv[1] == "pull": pull()
    elif sys.argv[1] == "push": push()
    else: usage("pull")
""",
    "in a table, with no help at all": """
TABLE = {"pull": pull, "push": push}
def main():
    TABLE.get(sys.argv[1], lambda: sys.exit("Unknown command"))()
""",
    "listed beside a word that is no command": """
def main():
    {"pull": pull, "push": push}.get(sys.argv[1], lambda: usage("pull", "push", "tutorial"))()
""",
}
ARGPARSE = """\
import argparse


def main():
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers()
    commands.add_parser("order").add_argument("--share", help="Up to 100%% of it")
    parser.parse_args()
"""


def flags(surface):
    return {path: [flag.name for flag in command.flags] for path, command in surface.commands.items()}


@pytest.mark.parametrize("dispatcher", BY_HAND.values(), ids=BY_HAND)
def test_each_command_is_read_from_the_parser_behind_its_page(tmp_path, dispatcher):
    surface = capture(tmp_path, LEAVES + dispatcher)
    assert flags(surface) == {"shop": [], "shop pull": ["all"], "shop push": ["force"]}
    assert not surface.commands["shop push"].from_help


def test_a_listed_command_whose_help_fails_keeps_its_path_and_is_named(tmp_path):
    source = """
def main():
    if sys.argv[1] == "migrate": raise RuntimeError("No settings")
    pull() if sys.argv[1] == "pull" else usage("pull", "migrate")
"""
    surface = capture(tmp_path, LEAVES + source)
    assert "flags" in surface.commands["shop migrate"].unknown
    assert "where the help fails: `shop migrate`" in " ".join(gaps(surface.snapshot))


def test_a_flag_that_only_the_help_declares_is_taken_from_it_and_prose_is_not(tmp_path):
    source = """
import argparse
def main():
    epilog = "more options:\\n  --trace FILE  Handled by the launcher\\n\\nUnlike rsync's --delete, it removes nothing."
    parser = argparse.ArgumentParser(epilog=epilog, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--all")
    parser.parse_args()
"""
    root = capture(tmp_path, source).root
    assert [(flag.name, flag.from_help) for flag in root.flags] == [("all", False), ("trace", True)]


def test_labels_in_the_help_are_marks(tmp_path):
    source = """
import click
@click.command(help="[EXPERIMENTAL] Order things")
@click.option("--old", help="Deprecated: use --new")
@click.option("--late", help="Go fast.\\n\\nIt may skip things (deprecated since 1.2)")
@click.option("--list", help="List deprecated packages")
def main(): ...
"""
    root = capture(tmp_path, source).root
    assert (root.experimental, [flag.name for flag in root.flags if flag.deprecated]) == (True, ["late", "old"])


def test_a_long_capture_reports_its_pages(tmp_path):
    told = []
    probing.describe(launch_of(tmp_path, LEAVES + BY_HAND["listed in the help"]), tmp_path, told.append)
    assert "Reading the help of shop: page 2 of 3" in told


def test_a_subcommands_help_that_now_crashes_blocks_and_a_rewording_does_not(tmp_path):
    shop = Repo(tmp_path, files={SOURCE: ARGPARSE})
    shop.edit("Up to", "At most").check().exits(0)
    assert shop.edit("%%", "%").check().exits(1).kinds() == {"base": ["help_broken"], "stable": ["help_broken"]}


def test_python_m_is_promised_only_where_it_worked(tmp_path):
    module = "src/shop/__main__.py"
    shop = Repo(tmp_path, files={module: "from shop.cli import main\n\nmain()\n"})
    assert shop.run("generate").json["module_entry"] == "shop"
    shop.edit("main()", 'main(prog_name="shop")', module).check().exits(0)
    assert shop.edit("shop.cli", "shop.app", module).check().exits(1).kinds()["base"] == ["module_entry_removed"]
    shop.merge("v2.0.0").git("rm", module)
    shop.check().exits(0)
