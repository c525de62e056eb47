"""What a scan says of a line, and what a fix makes of it."""

import pytest
from msgspec.structs import replace

from tests.usage.shop import GROUP, SHOP, command, refused, scan, scanner_of, switch


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("shop ordre --rush", ["ordre"]),
        ("shop order --rsuh --fromat=json", ["--rsuh", "--fromat"]),
        ("shop order -rx", ["-x"]),
        ("shop order --format yaml", ["yaml"]),
        ("shop paint green", ["green"]),
        ("shop --confg a.toml order", ["--confg"]),
        ("shop order --cuont -5", ["--cuont"]),
        ("shop order --cuont=$N", ["--cuont"]),
        ("shop -c $FILE ordre", ["ordre"]),
        ("shop [OPTIONS] order --rsuh", ["--rsuh"]),
        ("shop order [--rush] {{ a b }} ... --rsuh", ["--rsuh"]),
        ("shop order", []),
        ("shop order --help", []),
        ("shop order --sku --not-a-flag", []),
        ("shop run --anything", []),
        ("shop <command> --anything", []),
        ("shop COMMAND --anything", []),
        ("shop subcommand --help", []),
        ("shop $OPTIONS anything", []),
        ("shop {order|paint} --anything", []),
        ("shop order --format FORMAT --format=<f> --format $F --format json|csv", []),
        ("shop order --<type> -r/--rush --[no-]rush [--anything]", []),
        ("shop paint [OPTIONS] green", []),
        ("shop opaque --anything", []),
        ("shop -v plugin anything", []),
        ("shop order --beta 1", []),
    ],
)
def test_only_a_literal_word_that_the_parser_refuses_is_a_finding(line, words):
    assert refused("a.md", f"```\n{line}\n```") == [(2, word) for word in words]


@pytest.mark.parametrize(
    "text", ["shop 1.2.0", "shop version 1.2", "shop is a tool", "shop = Shop", "shop copied 3 files", "shop Server"]
)
def test_prose_and_output_are_no_lines_unless_a_prompt_says_so(text):
    assert scan("a.md", f"```\n{text}\n```") == (0, [], [], [])
    assert len(refused("a.md", f"```\n$ {text}\n```")) == 1


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("shop ordre", "Did you mean `order`?"),
        ("shop order --rsuh", "Did you mean `--rush`?"),
        ("shop order --verbose", "It belongs to `shop`; put it right after that command."),
        ("shop order --format yaml", "--format takes: json, csv."),
    ],
)
def test_a_finding_says_how_to_mend_the_line(line, advice):
    assert [finding.detail for finding in scan("a.sh", line).invalid] == [advice]


def test_a_flag_that_the_help_does_not_list_may_be_hidden():
    result = scan("a.sh", "shop listed --all --secret")
    assert (result.invalid, [finding.before for finding in result.doubtful]) == ([], ["--secret"])


def test_a_default_command_takes_the_words_that_name_no_other():
    root = command("shop", settings=replace(GROUP, default_command="find", unknown_options=True))
    find = command("shop find", switch("csv"), settings=replace(GROUP, interspersed=True, extra_args=True))
    result = scan("a.sh", "shop a.db --csv\nshop a.db --cvs\nshop $WHAT --cvs", scanner_of(root, find))
    assert [(finding.location.line, finding.path) for finding in result.invalid] == [(2, "shop find")]


def test_hidden_and_deprecated_spellings_warn():
    result = scan("a.sh", "shop order --item a --fax --rush\nshop debug")
    assert [(finding.before, finding.after, finding.detail) for finding in result.legacy] == [
        ("--item", "hidden", "Use `--sku`."),
        ("--fax", "deprecated", ""),
        ("debug", "hidden", ""),
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "\ufeff`--item` \xe9\r\n> ```\r\n> shop order\t@ 'a b' | x --item  # --item\r\n> ```\r\n"),
        ("a.md", "| `shop order @ a` | `x --item` `shop order @=--item`|\n|-|-|\n"),
        ("a.md", '`shop order @="a  b" <notes>` and `shop order "@" a` and `shop order --sku --item`'),
        ("a.rst", "``--item`` and ``shop order @ a``, ``shop order @ b``::\n\n\tshop order\t@ \\\n\t  a\n"),
        ("a.yml", "- {name: --item, run: shop order @ a}\n- run: >\n    shop order\n    @ a\n"),
        ("Makefile", "a:\n\tshop order $(X) @ $$b\n"),
    ],
)
def test_a_fix_changes_the_spelling_and_no_other_byte(path, text):
    assert SHOP.fix(path, text.replace("@", "--item").encode()).data == text.replace("@", "--sku").encode()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("shop order -ri a", "shop order -r --sku a"),
        ("shop order -ia", "shop order --sku=a"),
        ("shop order -ri'a b'", "shop order -ri'a b'"),
        ("shop order --item a --sku b", "shop order --item a --sku b"),
        ("shop order --fax", "shop order --fax"),
        ("shop order --it'em' a", "shop order --it'em' a"),
    ],
)
def test_a_fix_is_made_only_where_it_is_proved(old, new):
    assert SHOP.fix("a.sh", old.encode()).data.decode() == new


def test_a_slip_in_a_commands_name_is_not_taken_for_a_verb():
    scanner = scanner_of(command("shop", runnable=False, settings=GROUP), command("shop upgrade"))
    result = scan("a.md", "`shop upgraed head` and `shop upgraded itself`", scanner)
    assert [finding.before for finding in result.invalid] == ["upgraed"]
