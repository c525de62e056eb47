"""The help proposes, and the program decides."""

import argparse

import click
import pytest

from interface_snapshot.capture.help import frames
from interface_snapshot.capture.help.crawler import Page, crawl
from interface_snapshot.capture.help.unlisted import subject_of, with_unlisted
from interface_snapshot.compare.engine import compare
from interface_snapshot.surface.gaps import gaps
from interface_snapshot.surface.model import FORMAT, Snapshot
from interface_snapshot.surface.tree import Surface
from tests.capture.help.parsers import help_above_all, shop, up_to_the_help, whole_line
from tests.capture.help.test_crawler import crawled, group, leaf

STRICT = pytest.mark.parametrize("pages_of", [whole_line, up_to_the_help])


def snapshot_of(fetch):
    return Snapshot(format=FORMAT, commands=crawl("shop", fetch))


def changes(old, new, forms=frames.ALL_FORMS):
    older = Surface(snapshot_of(old))
    newer = Surface(with_unlisted(snapshot_of(new), older, new, forms))
    return [(finding.kind, finding.flag or finding.path) for finding in compare(older, newer)]


def hidden(*spellings, **settings):
    return click.Option(spellings, hidden=True, **settings)


@STRICT
def test_a_flag_that_only_prose_names_is_kept_if_the_program_accepts_it(pages_of):
    text = "Unlike --gone, both --wrap and --card are for gifts."
    command = shop(hidden("--wrap", is_flag=True), hidden("--card"), help=text)
    [root] = crawl("shop", pages_of(command))
    assert {flag.name: flag.hidden for flag in root.flags} == {"rush": False, "wrap": True, "card": True}
    assert root.flag("card").arity == "1"


def test_a_flag_of_the_usage_line_that_is_refused_is_dropped():
    command = shop(hidden("--wrap", is_flag=True), options_metavar="[--wrap] [--stale]")
    assert [flag.name for flag in crawl("shop", whole_line(command))[0].flags] == ["rush", "wrap"]


def test_where_a_made_up_flag_passes_too_the_usage_line_stands_and_prose_does_not():
    page = Page("Usage: shop [--wrap]\n\nUnlike --gone.\n\nOptions:\n  --rush  Today\n")
    assert [flag.name for flag in crawled({}, lambda _: page)["shop"].flags] == ["rush", "wrap"]


def test_a_program_that_refuses_every_further_word_shows_nothing():
    page = Page("Usage: shop [--wrap]\n\nOptions:\n  --rush  Today\n")
    assert crawled({"--help": page})["shop"].flag("wrap")


def test_flags_after_the_help_may_be_the_helps_own():
    page = Page("Usage: shop [--rush] [--wrap]\n")
    assert len(crawled({"--help": page, "--help --help": page, "--help --wrap": page})["shop"].flags) == 2


@pytest.mark.parametrize(("kind", "choices"), [(click.Choice(["a", "b"]), ("a", "b")), (str, None)])
def test_a_placeholder_lists_choices_only_if_another_word_is_refused(kind, choices):
    command = shop(click.Option(["--as"], type=kind, metavar="<a|b>", is_eager=True))
    assert crawl("shop", up_to_the_help(command))[0].flag("as").accepts.choices == choices


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ('Use "shop options" for a list of global options.', "options"),
        ("Run 'shop help -a' to list all commands", "help -a"),
        ("shop --help --all\nAn expanded version, with all options", "--help --all"),
        ("'shop help -a' and 'shop help -g' list available subcommands", "help -a"),
        ("  --help -v  Print the full set of options", "--help -v"),
        ("See all flags with --list", "--list"),
        ("Try --helpfull", "--helpfull"),
    ],
)
def test_a_pointer_is_followed_or_else_named(sentence, words):
    root = Page(f"{leaf('shop').text}\n{sentence}\n")
    assert crawled({"--help": root, words: Page("Options:\n  --wrap  As a gift\n")})["shop"].flag("wrap")
    commands = tuple(crawled({"--help": root}).values())
    assert f'"shop {words}"' in gaps(Snapshot(format=FORMAT, commands=commands))[-1]


@pytest.mark.parametrize("sentence", ['"shop reset" restores all options.', "shop order --all\nOrders all options"])
def test_a_line_that_may_act_is_no_pointer(sentence):
    def otherwise(words):
        assert "--help" in words or "help" in words
        return Page("no", 2)

    assert not crawled({"--help": Page(f"{leaf('shop').text}\n{sentence}\n")}, otherwise)["shop"].unread


def test_a_subcommand_that_points_to_the_global_options_inherits_them():
    pointer = '\nUse "shop options" for a list of global options.\n'
    pages = {
        "--help": Page(group("shop", "order").text + pointer),
        "order --help": Page(leaf("shop order").text + pointer),
    }
    found = crawled(pages | {"options": Page("Options:\n  --town NAME  Where\n")})
    assert "town" in [flag.name for flag in found["shop order"].inherited_flags]


def test_completions_propose_commands():
    pages = {"--help": group("shop", "completion"), "completion --help": leaf("shop completion")}
    pages |= {"__complete ": Page("pay\tPay up\nstale\n:4\n"), "pay --help": leaf("shop pay")}
    assert list(crawled(pages)) == ["shop", "shop completion", "shop pay"]


def test_a_word_that_shows_its_siblings_page_is_an_alias():
    pages = {
        "--help": group("shop", "order", "buy"),
        "order --help": leaf("shop order"),
        "buy --help": leaf("shop order"),
    }
    assert {path: command.aliases for path, command in crawled(pages).items()} == {"shop": (), "shop order": ("buy",)}


def test_a_row_among_commands_is_one_under_any_heading():
    root = Page("Usage: shop <command>\n\nSpend money:\n  ls, list  List\n      pay   Pay\n      tip   Tip\n")
    found = crawled({"--help": root, "list --help": leaf("shop ls"), "pay --help": leaf("shop pay")})
    assert found["shop list"].flag("rush") and "flags" in found["shop tip"].unknown


def test_an_entry_that_cannot_be_read_is_named():
    page = Page("Usage: shop\n\nOptions:\n  --rush  Today\n  --wrap* a b c d  As a gift\n")
    assert crawled({}, lambda _: page)["shop"].unread == ("--wrap* a b c d As a gift",)


@STRICT
@pytest.mark.parametrize("settings", [{"is_flag": True}, {}, {"type": click.Path(exists=True)}])
def test_a_flag_that_left_the_help_is_hidden_if_it_works_and_else_removed(pages_of, settings):
    old = pages_of(shop(click.Option(["--wrap"], **settings)))
    assert changes(old, pages_of(shop(hidden("--wrap", **settings)))) == [("flag_became_hidden", "wrap")]
    assert changes(old, pages_of(shop())) == [("flag_removed", "wrap")]


def test_a_notice_on_use_is_a_mark():
    def warn(context, parameter, given):
        if given:
            click.echo("Flag --wrap has been deprecated")

    old = whole_line(shop(click.Option(["--wrap"], is_flag=True)))
    new = whole_line(shop(hidden("--wrap", is_flag=True, is_eager=True, callback=warn), add_help_option=True))
    frame = frames.Frame((), ("--help",), new([("--help",)])[0])
    assert frames.try_spellings({(frame, "--wrap"): "1"}, new)[frame, "--wrap"].notice.endswith("deprecated")
    assert not frames.try_spellings({(frame, "--wrap"): "1"}, old)[frame, "--wrap"].notice


def parser_with(*spellings, unlisted=(), required=()):
    parser = argparse.ArgumentParser("shop")
    for spelling in (*spellings, *unlisted):
        parser.add_argument(spelling, action="store_true", help=argparse.SUPPRESS if spelling in unlisted else "Yes")
    for spelling in required:
        parser.add_argument(spelling, required=True)
    return help_above_all(parser)


@pytest.mark.parametrize("required", [(), ("--town",)])
def test_a_parser_that_always_prints_its_help_is_asked_by_a_refusal(required):
    old = parser_with("--rush", "--wrap", "--card", required=required)
    new = parser_with("--rush", unlisted=["--wrap"], required=required)
    assert changes(old, new) == [("flag_removed", "card"), ("flag_became_hidden", "wrap")]
    assert changes(old, new, frames.HELP_FORMS) == [("flag_removed", "card"), ("flag_removed", "wrap")]


def test_the_beginning_of_another_flag_is_no_hidden_flag():
    assert ("flag_removed", "wrap") in changes(parser_with("--wrap"), parser_with("--wrapping"))


def test_a_program_that_only_warns_of_unknown_flags_tells_by_its_words():
    def fetch(requests):
        unknown = [[word for word in words if word not in ("--help", "--rush", "--quiet")] for words in requests]
        return [Page(leaf("shop").text + "".join(f"Ignored {word}\n" for word in words)) for words in unknown]

    [frame] = frames.find_frames([subject_of(crawl("shop", fetch)[0])], frames.HELP_FORMS, fetch).values()
    tried = frames.try_spellings({(frame, "--quiet"): "1", (frame, "--gone"): "1"}, fetch)
    assert [each.exists for each in tried.values()] == [True, False]


def test_a_complaint_that_repeats_the_value_is_no_sign_of_a_flag():
    def answer(words):
        unknown = [word for word in words if word not in ("--help", "--rush", "--quiet")]
        if unknown and unknown[0].startswith("--no-"):
            del unknown[1:]
        return Page(leaf("shop").text + (f"Ignored {'='.join(unknown)}" if unknown else ""))

    def fetch(requests):
        return list(map(answer, requests))

    [frame] = frames.find_frames([subject_of(crawl("shop", fetch)[0])], frames.HELP_FORMS, fetch).values()
    assert not frames.try_spellings({(frame, "--gone"): "1"}, fetch)[frame, "--gone"].exists


def test_a_command_that_left_the_list_keeps_its_flags_and_subcommands():
    def program(*flags, **settings):
        seed = click.Command("seed", params=[click.Option([flag]) for flag in flags])
        return whole_line(click.Group("shop", [click.Command("pay"), click.Group("db", [seed], **settings)]))

    old = program("--rows", "--file")
    assert changes(old, program("--rows", hidden=True)) == [
        ("command_became_hidden", "shop db"),
        ("flag_removed", "file"),
    ]
    assert changes(old, whole_line(click.Group("shop", [click.Command("pay")]))) == [("command_removed", "shop db")]
