"""What a page declares of its flags is read in every layout, and nothing else is."""

import argparse
import optparse
import random

import click
import pytest

from interface_snapshot.surface.formats.help.labels import labelled
from interface_snapshot.surface.formats.help.page import read_page
from interface_snapshot.surface.model import Flag
from tests.surface.help.pages import ORDER_FLAGS, ORDER_PAGES, flags_in, noted, read


@pytest.mark.parametrize("layout", ORDER_PAGES)
def test_every_layout_gives_the_same_flags(layout):
    found = flags_in(ORDER_PAGES[layout], "shop order")
    assert [noted.removesuffix("=false") for noted in found] == ORDER_FLAGS


@pytest.mark.parametrize("cell", ["COUNT --count", "COUNT,--count", "COUNT, --count"])
def test_a_boxed_row_may_start_with_the_name_that_the_value_has_as_a_positional(cell):
    page = f"╭─ Parameters ─╮\n│ {cell}  How many │\n╰──────────────╯"
    assert [flag.name for flag in read_page(page).flags] == ["count"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--[no-]color  Use colour", "--color!--no-color"),
        ("--color, --no-color  Use colour", "--color!--no-color"),
        ("--shout / --quiet  How loud", "--shout!--quiet"),
        ("--color[=WHEN]  Use colour", "--color:?"),
        ('--color string[="auto"]   use colour', "--color:?"),
        ("--tag [name]  a tag", "--tag:?"),
        ("--tag <names...>  tags", "--tag:+"),
        ("--tag <TAG>...  Tags", "--tag:+"),
        ("--tag [TAG ...]  tags", "--tag:*"),
        ("--tag TAG[,TAG...]  tags", "--tag:1"),
        ("--point <X> <Y>  Where", "--point:2"),
        ("-v, --verbose...  Say more", "--verbose/-v"),
        ("-v, --verbose count   say more", "--verbose/-v"),
        ("-v|vv|vvv, --verbose  Say more", "--verbose/-v"),
        ("-a   --all   Everything", "--all/-a"),
        ("--define:K=V  Replace K", "--define:1"),
        ("--all  --rush and the rest", "--all"),
        ("--new  The new name [aliases: -o, --old]", "--new/--old/-o"),
        ("--wait=true:\n\tWait for it.", "--wait=true"),
        ("--sort-by='':\n\tA field.", '--sort-by:1=""'),
        ('-name string\n    \tyour name (default "a b")', "-name:1=a b"),
        ("--a-very-long-spelling <file> Read the FILE", "--a-very-long-spelling:1"),
        ("--from <file|url>  Where", "--from:1"),
        ("--dir DIR  Where (default: the current folder)", "--dir:1"),
        ("--dir DIR  Where (default behaviour)", "--dir:1"),
        ("--wait N  How long (default: 10 seconds)", "--wait:1=10"),
        ("--mode MODE  How [default: flat; required]", "--mode:1=flat"),
        ("--mode=<option>  [default: a] How <options: a|b>", "--mode:1=a{a,b}"),
        ("--port value, -p value  the port (default: 80) [$PORT]", "--port/-p:1=80"),
        ("-f, [--force], [--no-force]  # Overwrite", "--force/-f!--no-force"),
        ("--tags strings   tags (default [a,b])", "--tags:1=[a,b]"),
        ("--mode MODE  One of: 'flat' (default), 'deep'", "--mode:1"),
        ("--mode MODE  One of: flat, wide or deep.", "--mode:1{deep,flat,wide}"),
        ("--cache  Use it (default: on)", "--cache=true"),
        ("--depth  How deep (default: 3)", "--depth~=3"),
        ("--out DIR  Where  (default dist)", "--out:1=dist"),
        ("--format  How to print (default: esm)", "--format~=esm"),
        ('--to   How\n [choices: "esm", "co\n       mmon"] [de\n       fault: "esm"]', "--to~=esm{common,esm}"),
        ("-h, --host NAME  The server", "--host/-h:1"),
    ],
)
def test_one_entry(line, expected):
    page = read_page(f"Options:\n  {line}\n")
    assert [noted(flag) for flag in page.flags] == [expected]


def test_usage_lines_declare_flags_but_their_placeholders_do_not():
    page = """
        usage: shop [-ab] [-C <dir>] [--log[=<file>]] [--core-opts]
                    --key=KEY [-- --theirs]
    """
    assert flags_in(page) == ["-C:1", "-a~", "-b~", "--key:1", "--log:?"]


def test_a_usage_line_of_a_listed_command_declares_nothing_for_its_parent():
    assert flags_in("Usage:\n  shop [--quiet]\n  shop order [--rush]\n\nCommands:\n  order  Buy") == ["--quiet~"]


def test_the_help_flag_is_kept_apart():
    assert read(ORDER_PAGES["clap"]).help_spellings == ("--help", "-h")


@pytest.mark.parametrize("text", ["", "Done.", "error: unknown option --help", "- one\n- two", "-----\nTotal: -5"])
def test_other_output_is_no_help(text):
    assert not read_page(text).usable


def random_flags(chance):
    """Declarations whose descriptions are full of other flags."""
    words = ["use", "--other", "-x", "FILE", "with", "the", "--gone=1", "or", "Options:", "well-known", "--old,", "it."]
    flags = []
    for letter in chance.sample("abcdefgijk", 5):
        long = f"--{letter}{'-long' * chance.randrange(6)}o"
        spellings = chance.choice([[long], [f"-{letter}", long], [f"-{letter}"]])
        flags.append((spellings, chance.random() < 0.5, " ".join(chance.choices(words, k=chance.randrange(1, 25)))))
    return flags


def by_argparse(flags, width):
    parser = argparse.ArgumentParser("shop", formatter_class=lambda prog: argparse.HelpFormatter(prog, width=width))
    for spellings, is_switch, text in flags:
        parser.add_argument(*spellings, action="store_true" if is_switch else "store", help=text)
    return parser.format_help()


def by_optparse(flags, width):
    parser = optparse.OptionParser(prog="shop", formatter=optparse.IndentedHelpFormatter(width=width))
    for spellings, is_switch, text in flags:
        parser.add_option(*spellings, action="store_true" if is_switch else "store", help=text)
    return parser.format_help()


def by_click(flags, width):
    options = [click.Option(spellings, is_flag=is_switch, help=text) for spellings, is_switch, text in flags]
    command = click.Command("shop", params=options, help=flags[0][2].replace("Options:", "more"))
    return command.get_help(click.Context(command, info_name="shop", terminal_width=width))


@pytest.mark.parametrize("format_help", [by_argparse, by_optparse, by_click])
def test_a_real_parser_is_read_exactly_at_any_width(format_help):
    chance = random.Random(7)
    for _ in range(150):
        flags = random_flags(chance)
        text = format_help(flags, chance.randrange(50, 140))
        page = read_page(text, "shop")
        found = sorted((sorted(flag.spellings), flag.arity == "0") for flag in (*page.flags, *page.usage_flags))
        assert found == sorted((sorted(spellings), is_switch) for spellings, is_switch, _ in flags), text


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("Deprecated: use --b", "deprecated"),
        ("DEPRECATED. Use --b", "deprecated"),
        ("Deprecated - use --b", "deprecated"),
        ("Deprecated", "deprecated"),
        ("Go fast (deprecated since 1.2)", "deprecated"),
        ("[EXPERIMENTAL] Go", "experimental"),
        ("**Experimental** Go [deprecated]", "deprecated experimental"),
        ("List deprecated packages", ""),
        ("Deprecated packages are listed", ""),
        ("Experimental-feature switches", ""),
        ("Which to list (deprecated|active)", ""),
    ],
)
def test_labels(text, marks):
    flag = labelled(Flag("a", "bool"), text)
    assert [mark for mark in ("deprecated", "experimental") if getattr(flag, mark)] == marks.split()


def test_a_spelling_that_was_cut_off_to_fit_is_no_flag():
    page = read_page("Options:\n  --forwarded-allo…  TEXT  Whom to trust\n  -v…  Say more\n  --port N  Where\n")
    assert sorted(flag.name for flag in page.flags) == ["port", "v"]


def test_one_word_in_braces_is_a_choice_unless_it_names_one():
    page = read_page("Options:\n  --as {tar}  How\n  --to {file}  Where\n  --in {format}  How\n")
    assert {flag.name: flag.accepts.choices for flag in page.flags} == {"as": ("tar",), "to": None, "in": None}


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("Order it\n\n$ shop order [-r,--rush] [--count #0]", ["--count:1", "--rush/-r~"]),
        ("syntax: shop order\n  [--count N]\tHow many\n  [--rush]", ["--count:1", "--rush~"]),
        ("Order it, as in\n\n$ shop order --count 3", []),
    ],
    ids=["after a prompt", "under another heading", "an example"],
)
def test_a_usage_line_need_not_be_called_so(page, expected):
    assert flags_in(page, "shop order") == expected
