"""Programs that look their commands up by hand, and what their help adds to their parsers."""

import pytest

from interface_snapshot.capture import probing
from interface_snapshot.capture.probing import describing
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
    "looked for in the whole line": """
def main():
    if "push" in sys.argv: push()
    elif "pull" in sys.argv[1:]: pull()
    else: usage()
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


def test_a_word_that_is_looked_for_in_the_line_is_a_command_only_if_it_does_something(tmp_path):
    source = """
def main():
    if "pytest" in sys.argv: pass
    if "status" in sys.argv: return print("Up to date")
    parser = argparse.ArgumentParser(); parser.add_argument("--all"); parser.parse_args()
"""
    assert flags(capture(tmp_path, LEAVES + source)) == {"shop": ["all"], "shop status": []}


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
    assert (root.experimental, [flag.name for flag in root.flags if flag.deprecated]) == (False, ["old"])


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
    assert shop.run("generate").json["module_entries"] == ["shop"]
    shop.edit("main()", 'main(prog_name="shop")', module).check().exits(0)
    shop.write("src/store/__init__.py", "from shop.cli import main\n")
    shop.edit("shop.cli:main", "store:main", "pyproject.toml").check().exits(0)
    assert shop.edit("shop.cli", "shop.app", module).check().exits(1).kinds()["base"] == ["module_entry_removed"]
    shop.merge("v2.0.0").git("rm", module)
    shop.check().exits(0)


def test_help_that_a_module_formats_for_a_docstring_is_not_the_programs(tmp_path):
    source = """
import argparse
helper = argparse.ArgumentParser(add_help=False); helper.add_argument("--magic")
__doc__ = helper.format_help()
def main():
    parser = argparse.ArgumentParser(); parser.add_argument("--all"); parser.parse_args()
"""
    assert flags(capture(tmp_path, source)) == {"shop": ["all"]}


def test_commands_that_may_follow_each_other_are_not_each_others_subcommands(tmp_path):
    source = """
import argparse, sys
def main():
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers()
    commands.add_parser("pull", aliases=["get"]).add_argument("--all", action="store_true")
    commands.add_parser("push").add_argument("--force", action="store_true")
    parsers = commands.choices
    for word in sys.argv[1:]:
        if parsers.get(word): parsers[word].parse_known_args(sys.argv[1:])
    parser.print_help()
"""
    assert flags(capture(tmp_path, source)) == {"shop": [], "shop pull": ["all"], "shop push": ["force"]}


@pytest.mark.parametrize(
    "start",
    [
        "def main():\n    print('Welcome'); name = sys.argv.copy()[1]",
        "def main():\n    name = ([] + sys.argv)[1]",
        "def main():\n    name = sys.argv.pop(1); sys.argv.insert(1, name)",
        "name = sys.argv[1]\ndef main():",
        """import queue, threading
def main():
    asked, told = queue.Queue(), queue.Queue()
    threading.Thread(target=lambda: told.put(asked.get()), daemon=True).start()
    asked.put(sys.argv[1]); name = told.get()""",
    ],
    ids=["copied", "added", "popped", "at import", "beside a thread"],
)
def test_pages_share_a_start_only_up_to_where_the_line_matters(tmp_path, start):
    dispatch = '\n    {"pull": pull, "push": push}.get(name, lambda: usage("pull", "push"))()'
    surface = capture(tmp_path, LEAVES + start + dispatch)
    assert flags(surface) == {"shop": [], "shop pull": ["all"], "shop push": ["force"]}


def test_every_command_of_a_large_parser_is_asked_and_rendered(tmp_path):
    source = """
import argparse
def main():
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers()
    for number in range(1300):
        hint = "100% of it" if number == 700 else "All"
        commands.add_parser(f"c{number}").add_argument("--n", type=int, default=str(number), help=hint)
    parser.parse_args()
"""
    _, *commands = capture(tmp_path, source).commands.values()
    assert {each.name: each.flags[0].binds.omitted for each in commands} == {f"c{n}": n for n in range(1300)}
    assert [each.name for each in commands if each.help_page != "works"] == ["c700"]


def test_a_variable_behind_a_default_is_found_in_each_of_very_many_commands(tmp_path, monkeypatch):
    monkeypatch.setattr(describing, "_MOST_WITHOUT_A_SAMPLE", 10)
    monkeypatch.setattr(describing, "_SAMPLE_SIZE", 2)
    source = """
import argparse, os
def main():
    region = os.environ.get("SHOP_REGION")
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("command", choices=[f"c{number}" for number in range(12)])
    chosen, rest = parser.parse_known_args()
    own = argparse.ArgumentParser(); own.add_argument("--region", default=region)
    if chosen.command == "c7": own.add_argument("--zone", default=os.environ.get("SHOP_ZONE"))
    own.parse_args(rest)
"""
    _, *commands = capture(tmp_path, source).commands.values()
    assert sorted(name for each in commands for flag in each.flags for name in flag.env) == [
        *["SHOP_REGION"] * 12,
        "SHOP_ZONE",
    ]


def test_a_command_whose_page_is_a_topic_of_the_help_is_found_although_the_import_prints(tmp_path):
    source = """
print("Shop 1.0", file=sys.stderr)
def main():
    topic = {"pull": "--all", "push": "--force"}.get(sys.argv[-1])
    if not topic: return usage("pull", "push")
    parser = argparse.ArgumentParser(prog=sys.argv[-1]); parser.add_argument(topic); parser.parse_args(sys.argv[1:2])
"""
    assert flags(capture(tmp_path, LEAVES + source)) == {"shop": [], "shop pull": ["all"], "shop push": ["force"]}
