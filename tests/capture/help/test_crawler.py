"""Which words are commands, given what a program answers."""

import pytest

from interface_snapshot.capture.help.crawler import TIMED_OUT, NoHelp, Page, crawl
from interface_snapshot.errors import LimitError
from interface_snapshot.surface.model import Command, Flag

TRACEBACK = Page("Traceback (most recent call last):\nKeyError: 'settings'", 1)


def group(path, *names):
    rows = "".join(f"  {name}   Does it\n" for name in names)
    return Page(f"Usage: {path} <command>\n\nCommands:\n{rows}\nOptions:\n  -q, --quiet  Say less\n")


def leaf(path):
    return Page(f"Usage: {path} [options]\n\nOptions:\n  --rush  Today\n  -q, --quiet  Say less\n")


def refusal(arguments):
    return Page(f"unknown command: {arguments[-2:][0]}", 2)


def crawled(pages, otherwise=refusal, **options):
    """The commands by path. `pages` holds the answers by their arguments."""

    def fetch(batch):
        return [pages.get(" ".join(arguments)) or otherwise(arguments) for arguments in batch]

    return {command.path: command for command in crawl("shop", fetch, **options)}


def test_a_tree_is_walked_and_a_parents_flag_is_inherited():
    pages = {"--help": group("shop", "order"), "order --help": group("shop order", "add")}
    found = crawled(pages | {"order add --help": leaf("shop order add")})
    assert list(found) == ["shop", "shop order", "shop order add"]
    add = found["shop order add"]
    assert ([f.name for f in add.local_flags], [f.name for f in add.inherited_flags]) == (["rush"], ["quiet"])
    assert add.from_help and add.help_page == "works"


@pytest.mark.parametrize("otherwise", [refusal, lambda _: group("shop", "order", "gone")])
def test_a_listed_word_that_is_treated_like_any_other_is_no_command(otherwise):
    pages = {"--help": group("shop", "order", "gone"), "order --help": leaf("shop order")}
    assert list(crawled(pages, otherwise)) == ["shop", "shop order"]


def test_where_one_page_serves_all_commands_they_keep_their_paths():
    found = crawled({}, lambda _: group("shop", "order", "pay"))
    assert [path for path, command in found.items() if "flags" in command.unknown] == ["shop order", "shop pay"]


@pytest.mark.parametrize(
    ("answer", "help_page"),
    [(TRACEBACK, "crashes"), (Page("", -11), "crashes"), (Page("1.0"), ""), (Page("", TIMED_OUT), "")],
)
def test_a_listed_command_without_help_keeps_its_path(answer, help_page):
    command = crawled({"--help": group("shop", "order"), "order --help": answer})["shop order"]
    assert "flags" in command.unknown and command.help_page == help_page


def test_the_help_command_is_tried_where_the_flag_is_refused():
    found = crawled({"help": group("shop", "order"), "help order": leaf("shop order")})
    assert found["shop order"].flag("rush")


def test_a_refusal_with_a_usage_line_gives_way_to_a_whole_page():
    pages = {"--help": group("shop", "order"), "order --help": Page("usage: shop order [-n]", 2)}
    assert crawled(pages)["shop order"].flag("n")
    assert crawled(pages | {"help order": leaf("shop order")})["shop order"].flag("rush")


def test_the_commands_of_a_topic_follow_the_root():
    pages = {"--help": group("shop", "order"), "order --help": group("shop order", "order:add")}
    assert crawled(pages | {"order:add --help": leaf("shop order:add")})["shop order:add"].flag("rush")


def test_a_word_outside_a_list_of_commands_needs_a_page_of_its_own():
    root = Page("usage: shop {order,tea}\n\nThings to do:\n  pay   Pay up\n  rest  Sit down\n")
    pages = {"order --help": leaf("shop order"), "pay --help": leaf("shop pay")}
    assert list(crawled(pages, lambda _: root)) == ["shop", "shop order", "shop pay"]


def test_a_row_may_name_a_command_by_several_words():
    pages = {"--help": group("shop", "order add"), "order add --help": leaf("shop order add")}
    found = crawled(pages, lambda arguments: Page("no such thing", 2))
    assert list(found) == ["shop", "shop order", "shop order add"]


def test_a_page_that_echoes_its_arguments_does_not_go_on_for_ever():
    found = crawled({}, lambda arguments: group(" ".join(("shop", *arguments[:-1])), "order"))
    assert "shop order order" not in found


def test_a_tree_without_end_is_refused():
    with pytest.raises(LimitError, match="32 levels"):
        crawled({}, lambda arguments: group(" ".join(("shop", *arguments[:-1])), f"level{len(arguments)}"))


def test_an_excluded_command_is_never_asked():
    def otherwise(arguments):
        assert "labs" not in arguments
        return leaf("shop order")

    found = crawled({"--help": group("shop", "order", "labs")}, otherwise, exclude=["shop labs"])
    assert found["shop order"].flag("rush") and "flags" in found["shop labs"].unknown


def test_a_pointer_to_the_full_help_is_followed():
    short = Page("Usage: shop [options]\n  --rush  Today\n\nFor the rest, use --help all.")
    found = crawled({"--help": short, "--help all": Page("Usage: shop [options]\n  --wrap  As a gift\n")})
    assert [flag.name for flag in found["shop"].flags] == ["rush", "wrap"]


def test_a_described_parser_is_kept_and_checked_against_its_page():
    rush = Flag("rush", "bool", arity="0", spellings=("--rush",))
    parser = (Command("x", local_flags=(rush,)), Command("x add"))
    found = crawled({"--help": group("shop", "order"), "order --help": leaf("shop order")._replace(described=parser)})
    assert list(found) == ["shop", "shop order", "shop order add"]
    assert [(flag.name, flag.from_help) for flag in found["shop order"].flags] == [("quiet", True), ("rush", False)]


@pytest.mark.parametrize("answer", [Page("Done."), Page("", 1), TRACEBACK])
def test_a_program_without_help_fails(answer):
    with pytest.raises(NoHelp, match="neither a parser nor usable help"):
        crawled({}, lambda _: answer)


def test_the_first_word_of_a_name_of_two_need_not_be_a_command():
    pages = {"--help": group("shop", "order", "db seed", "old one"), "order --help": leaf("shop order")}
    found = crawled(pages | {"db seed --help": leaf("shop db seed")})
    assert list(found) == ["shop", "shop db", "shop db seed", "shop order"]
    assert found["shop db"].implied and not found["shop db"].runnable and found["shop db seed"].flag("rush")
