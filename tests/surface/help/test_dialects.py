"""What a layout states beyond spellings: types, defaults that go without saying, and what is required."""

import textwrap

import pytest

from interface_snapshot.compare.engine import compare
from interface_snapshot.surface.formats.help.commands import command_from_page
from interface_snapshot.surface.formats.help.listings import Listed
from interface_snapshot.surface.model import FORMAT, Snapshot
from interface_snapshot.surface.tree import Surface
from tests.surface.help.pages import commands_in, flags_in, read

CLAP = """
    Usage: shop [OPTIONS] <ITEM> [NOTE]

    Arguments:
      <ITEM>  What
      [NOTE]  For whom

    Options:
          --town <TOWN>  Where
      -h, --help         Print help
"""
COBRA = """
    Usage:
      shop [flags]

    Flags:
          --count int     how many
      -h, --help          help for shop
          --rush          send it today
          --town string   where
"""
GO = "Usage of shop:\n  -count int\n    \thow many\n  -rush\n    \tsend it today\n  -town string\n    \twhere\n"
YARGS = "shop\n\nOptions:\n  --help  Show help  [boolean]\n  --town  Where      [string]\n"


def surface_of(text):
    command = command_from_page("shop", read(text), Listed("shop"), None)
    return Surface(Snapshot(format=FORMAT, commands=(command,)))


@pytest.mark.parametrize(
    ("page", "old", "new", "kinds"),
    [
        (CLAP, "[OPTIONS] ", "[OPTIONS] --town <TOWN> ", ["flag_became_required"]),
        (CLAP, "[NOTE]", "<NOTE>", ["positional_became_required"]),
        (CLAP, "ITEM", "GOODS", []),
        (CLAP, "<ITEM> [NOTE]", "<ITEM> [-- <ANY>...]", []),
        (COBRA, "town string", "town int", ["flag_type_changed"]),
        (COBRA, "count int", "count string", []),
        (COBRA, "town string", "town PLACE", []),
        (COBRA, "today", "today (default true)", ["flag_default_changed"]),
        (COBRA, "how many", "how many (default 3)", ["flag_default_changed"]),
        (COBRA, "how many", "how many (default: 3)", []),
        (GO, "today", "today (default true)", ["flag_default_changed"]),
        (GO, "town string", "town int", ["flag_type_changed"]),
        (GO, "  -rush", "  -r\tshort\n  -rush", ["flag_added"]),
        (GO.replace("-town", "-t"), "  -rush", "  -today\n    \tsooner\n  -rush", ["flag_added"]),
        (YARGS, "[string]", "[string] [required]", ["flag_became_required"]),
    ],
)
def test_what_a_dialect_states_is_compared(page, old, new, kinds):
    assert old in page
    assert [finding.kind for finding in compare(surface_of(page), surface_of(page.replace(old, new)))] == kinds


def test_dots_repeat_the_flag_only_in_the_old_layout_of_clap():
    entry = "    --tag <TAG>...    A tag\n"
    assert flags_in(f"USAGE:\n    shop [OPTIONS]\n\nOPTIONS:\n{entry}") == ["--tag:1"]
    assert flags_in(f"Usage: shop [OPTIONS]\n\nOptions:\n{entry}") == ["--tag:+"]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("--since <date|span>  When", "--since:1"),
        ("--as <json|text>  How (default: text)", "--as:1=text{json,text}"),
        ("--paint SPEC  Names are limited to two choices: red, blue. Then a style.", "--paint:1"),
        ("--size=[~]SIZE[%]  The box", "--size:1"),
        ("-., --hidden  All of them", "--hidden/-."),
    ],
)
def test_what_is_unclear_is_unknown(entry, expected):
    assert flags_in(f"Options:\n  {entry}\n") == [expected]


def test_the_first_entry_under_any_heading_may_fill_its_column():
    assert flags_in("BOXES\n  --size=[~]SIZE The size of\n                 the box\n") == ["--size:1"]


def test_a_description_need_not_be_indented():
    page = read("OPTIONS\n\n--rush, -r\nSend it today.\ndefault: false\n\n--wrap\nAs a gift.\n")
    assert [(flag.name, flag.default) for flag in page.flags] == [("rush", "false"), ("wrap", "")]


def test_names_may_be_aligned_to_the_right():
    page = """
        Commands:
              add      Add one, or
                       several
           o, order    Order it
              pay      Pay up
    """
    assert commands_in(textwrap.dedent(page)) == ["add", "order|o", "pay"]
