"""Lists of commands, the check of a parser against its help, and the gaps that a report names."""

import textwrap

import pytest
from msgspec.structs import replace

from interface_snapshot.surface.formats.help.commands import cross_checked
from interface_snapshot.surface.gaps import gaps
from interface_snapshot.surface.model import FORMAT, Command, Flag, Snapshot
from interface_snapshot.surface.settings import Settings
from tests.surface.help.pages import ORDER_PAGES, commands_in, read

LISTS = {
    "clap": """
        Usage: shop <COMMAND>

        Commands:
          order  Place an order, or
                 change one [aliases: buy]
          alias  Name a line
    """,
    "cobra, with one space after the longest name": """
        Usage:
          shop [command]

        Available Commands:
          order, buy place an order for it
          alias      name a line

        Additional help topics:
          shop money  How prices work
    """,
    "capitals and colons": """
        USAGE
          shop <command> [flags]

        CORE COMMANDS
          order (buy):  Place an order

        MORE COMMANDS
          alias:        Name a line

        HELP TOPICS
          money:        How prices work
    """,
    "commander": """
        Usage: shop [options] [command]

        Commands:
          order|buy [options] <item>  place an order
          alias <name...>
    """,
    "yargs": """
        shop <command>

        Commands:
          shop order <item>  Place an order      [aliases: buy]
          shop alias [name]  Name a line
    """,
    "titled groups": """
        usage: shop <command> [<args>]

        These are the common commands:

        spend money (see also: shop help money)
           order, buy   Place an order

        others
           alias        Name a line

        See the manual
    """,
    "bare names": """
        Available subcommands:

        [shop]
            order, buy

        [extras]
            alias
        Note that only these are listed (error: no settings).
    """,
    "unindented": """
        Buyer commands
        order, buy  Place an order
        alias       Name a line

        Type "shop <command> -h" for help
    """,
}


@pytest.mark.parametrize("layout", LISTS)
def test_every_layout_gives_the_same_commands(layout):
    assert commands_in(LISTS[layout]) == ["order|buy", "alias"]


def test_a_list_with_commas():
    assert commands_in("All commands:\n\n    order, alias,\n    pay\n\nSee the manual.") == ["order", "alias", "pay"]


def test_a_remark_after_a_name_is_no_alias():
    assert commands_in("Commands:\n  order (default)  Buy\n  pay (p)          Pay") == ["order", "pay|p"]


def test_a_description_under_the_heading_lists_no_command():
    assert commands_in("subcommands:\n  pick one of these to run") == []


def test_a_grid_of_names():
    assert commands_in("Standard commands\n\norder   alias   pay\n2fa") == ["order", "alias", "pay", "2fa"]


def test_examples_after_a_sentence_about_commands_are_none():
    assert commands_in("To start again, you can use these commands:\n\n  shop order tea\n  shop pay") == []


def test_names_of_one_length_need_only_one_space():
    page = "Available Commands:\n  cancel-order Cancel one\n  repeat-order order the same again"
    assert commands_in(page) == ["cancel-order", "repeat-order"]


def test_a_command_that_takes_none_lists_no_commands():
    assert commands_in("Usage: shop till [OPTIONS]\n\nInteractive commands:\n  q  Quit", "shop till") == []


@pytest.mark.parametrize("layout", ORDER_PAGES)
def test_options_and_examples_are_no_commands(layout):
    assert commands_in(ORDER_PAGES[layout], "shop order") == []


def test_only_aliases_beside_the_command_count():
    assert read("Aliases:\n  shop order list, shop order ls, shop orders", "shop order list").aliases == ("ls",)


RUSH = Flag("rush", "bool", arity="0", spellings=("--rush", "-r"))
PARSED = (
    Command("shop", settings=Settings(help=("--help",)), local_flags=(RUSH,)),
    Command("shop order", aliases=("buy",)),
)
PAGE = """\
    Usage: shop [--stale] <command>

    Options:
      -r, --rush  Unlike --wait
      --help      Show this

    Commands:
      buy   Place an order
"""


def snapshot(*commands):
    return Snapshot(format=FORMAT, commands=commands)


def test_a_parser_that_has_all_of_its_help_is_unchanged():
    assert cross_checked(PARSED, {"shop": textwrap.dedent(PAGE)}) == PARSED
    assert gaps(snapshot(*PARSED)) == []


def test_a_spelling_that_the_parser_normalises_is_not_added():
    any_case = (replace(PARSED[0], settings=Settings(normalizes=("case",))),)
    assert cross_checked(any_case, {"shop": "Options:\n  -R, --Rush  Today\n"}) == any_case


def test_what_only_the_help_declares_is_added_and_named():
    page = textwrap.dedent(PAGE) + "  pay   Pay up\n\nRead before parsing:\n  --profile NAME  Settings to use\n"
    assert gaps(snapshot(*cross_checked(PARSED, {"shop": page}))) == [
        "In the help but not in the parser, so read from help alone: `shop --profile`.",
        "Flags are unknown and not compared where no help shows them: `shop pay`.",
    ]


def test_a_large_program_has_few_gaps():
    read_ones = [Command(path, from_help=True) for path in ("shop labs", "shop labs a", "shop labs a b", "shop pay")]
    failing = Command("", from_help=True, unknown=("flags",), help_page="crashes")
    unread = [replace(failing, path=f"shop c{number}") for number in range(100)]
    from_help, unknown = gaps(snapshot(*PARSED, *read_ones, *unread))
    assert from_help.startswith("Read from help alone: `shop labs` and the 2 commands below it, `shop pay`. ")
    assert "where the help fails: `shop c0`, " in unknown and "and 88 more" in unknown
