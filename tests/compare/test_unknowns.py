"""What one side cannot express is not compared, and nothing else is lost."""

import pytest
from msgspec.structs import replace

from interface_snapshot.compare.engine import compare
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.model import FORMAT, Accepts, Command, Flag, Snapshot
from interface_snapshot.surface.settings import Settings
from interface_snapshot.surface.tree import Surface
from tests.compare.programs import blocking
from tests.compare.table import real, told

HELP_GAPS = (
    *("arity", "types", "values", "env", "positionals", "groups"),
    *("settings", "evidence", "defaults", "required", "hidden"),
)


def surface(*commands, **fields):
    return Surface(Snapshot(format=FORMAT, commands=commands, **fields))


def page(path, *flags, **fields):
    """A command that is known from its help alone."""
    settings = Settings(interspersed=" " in path, help=("--help",))
    fields = {"runnable": True, "settings": settings, "unknown": HELP_GAPS, "from_help": True, **fields}
    return Command(path, local_flags=flags, **fields)


def unreadable(path):
    return Command(path, unknown=("flags",), from_help=True)


def value(name, *others, **fields):
    return Flag(name, "string", spellings=(f"--{name}", *others), **fields)


def switch(name, *others):
    return Flag(name, "bool", arity="0", no_opt="true", spellings=(f"--{name}", *others))


def choice(name, *choices):
    return value(name, accepts=Accepts(choices=choices))


def found(old, new):
    return list(map(told, compare(old, new)))


PARSED = """command(
    option("--jobs", "-j", type=click.IntRange(1, 9), default=2, envvar="JOBS"),
    option("--format", type=Choice(["json", "xml"]), required=True),
    option("--tag", multiple=True, default=["a", "b"]),
    option("--color/--no-color", default=True),
    option("--verbose", count=True),
    option("--upper", "case", flag_value="upper"),
    option("--lower", "case", flag_value="lower"),
    option("--debug", is_flag=True, hidden=True),
    argument("path"),
)"""
LISTED = [
    value("jobs", "-j", default="2"),
    choice("format", "json", "xml"),
    value("tag", default="a, b"),
    *map(switch, ("color", "no-color", "verbose", "upper", "lower")),
]


def test_a_parser_and_its_own_help_page_are_the_same_interface():
    parsed, listed = real(PARSED).surface, surface(page("shop", *LISTED))
    assert found(parsed, listed) == found(listed, parsed) == []


@pytest.mark.parametrize("missing", LISTED, ids=lambda flag: flag.name)
def test_each_flag_that_leaves_the_page_is_removed_whichever_source_had_it(missing):
    fewer = surface(page("shop", *(flag for flag in LISTED if flag is not missing)))
    for old in (real(PARSED).surface, surface(page("shop", *LISTED))):
        [finding] = blocking(compare(old, fewer))
        assert finding.kind == "flag_removed"
        assert missing.spelling in finding.witness.argv


def test_a_flag_that_the_page_listed_may_not_turn_out_hidden():
    old = surface(page("shop", switch("debug")))
    assert found(old, real('command(option("--debug", is_flag=True, hidden=True))').surface) == [
        "flag_became_hidden shop debug"
    ]


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        (value("x", default="1"), value("x", default="2"), ["flag_default_changed"]),
        (value("x", default="1"), value("x"), []),
        (value("x"), value("x", default="1"), []),
        (choice("x", "a", "b"), choice("x", "a"), ["choices_narrowed"]),
        (choice("x", "a", "b"), value("x"), []),
        (value("x"), choice("x", "a"), []),
        (value("x"), value("x", required=True), []),
        (value("x", "-x"), value("x"), ["flag_removed"]),
        (switch("x"), value("x"), ["flag_no_opt_changed", "flag_type_changed"]),
        (replace(switch("x"), unknown=("arity",)), value("x"), []),
        (value("x"), replace(switch("x"), unknown=("arity",)), []),
        (replace(switch("x"), default="true"), replace(switch("x"), default="false"), ["flag_default_changed"]),
        (replace(switch("x"), default="true"), switch("x"), []),
        (value("x"), switch("x"), ["flag_arity_changed", "flag_type_changed"]),
    ],
)
def test_two_pages_are_compared_in_what_both_state(old, new, kinds):
    before, after = surface(page("shop", old)), surface(page("shop", new))
    assert [finding.kind for finding in compare(before, after)] == kinds
    marked_once = [surface(page("shop", flag, unknown=()), unknown=HELP_GAPS) for flag in (old, new)]
    assert [finding.kind for finding in compare(*marked_once)] == kinds


def test_a_default_that_a_page_states_is_compared_with_the_parsers():
    parsed = real('command(option("--jobs", default=2))').surface
    assert found(parsed, surface(page("shop", value("jobs", default="3")))) == [
        "flag_default_changed shop jobs: 2 => 3"
    ]


def test_a_gap_in_one_flag_hides_nothing_in_the_next():
    def shop(kind):
        vague = Flag("vague", kind, spellings=("--vague",), unknown=("types",))
        return surface(Command("shop", runnable=True, local_flags=(Flag("plain", kind, spellings=("--plain",)), vague)))

    assert found(shop("string"), shop("int")) == ["flag_type_changed shop plain: string => int"]


def test_a_command_without_known_flags_hides_no_removal_elsewhere_and_not_its_own():
    old = surface(page("shop"), page("shop list", switch("all")), unreadable("shop migrate"))
    findings = compare(old, surface(page("shop"), page("shop list")))
    assert [(told(finding), finding.witness.argv) for finding in findings] == [
        ("flag_removed shop list all", ("list", "--all")),
        ("command_removed shop migrate", ("migrate",)),
    ]


def test_a_command_that_can_no_longer_be_read_blocks_once_and_the_reverse_passes():
    known = surface(page("shop"), page("shop db", value("url", required=True)), page("shop db drop"))
    unknown = surface(page("shop"), unreadable("shop db"))
    assert found(known, unknown) == ["command_became_unreadable shop db"]
    assert found(unknown, known) == []


def test_a_hidden_command_or_an_alias_is_not_missed_on_a_page_but_a_visible_command_is():
    parsed = real('group(command(name="debug", hidden=True), command(name="list"), command(name="show"))').surface
    commands = [replace(each, aliases=("ls",)) if each.name == "list" else each for each in parsed.snapshot.commands]
    assert found(surface(*commands), surface(page("shop"), page("shop list"))) == ["command_removed shop show"]


def test_an_alias_that_leaves_a_page_is_removed():
    old, new = (surface(page("shop"), page("shop list", aliases=aliases)) for aliases in (("ls",), ()))
    assert found(old, new) == ["command_alias_removed shop ls: list =>"]


def test_a_lost_spelling_is_no_abbreviation_where_nobody_knows_of_abbreviations():
    parsed = real('parser(add("--log", "--log-file"))').surface
    listed = page("shop", value("log-file"), settings=Settings(help=("--help", "-h")))
    assert found(parsed, surface(listed)) == ["flag_removed shop log", "flag_added shop log-file"]


def test_the_binder_lets_pass_what_it_cannot_judge_and_no_more():
    vague = replace(switch("depth"), unknown=("arity",))
    shop = surface(page("shop"), page("shop list", switch("all"), vague), unreadable("shop migrate"))
    assert bind(shop, ["list", "--depth", "--depth=3"]).valid
    assert not bind(shop, ["list", "--all=3"]).valid
    assert bind(shop, ["migrate", "--fake", "app"]).valid
    assert bind(shop, ["list", "--all", "word"]).valid
    assert not bind(shop, ["list", "--none"]).valid


def test_a_flag_that_leaves_the_parser_is_removed_although_the_page_still_lists_it():
    parsed = Command("shop", runnable=True, local_flags=(value("out"),))
    stale = replace(parsed, local_flags=(value("out", from_help=True, unknown=("types",)),))
    assert found(surface(parsed), surface(stale)) == ["flag_removed shop out"]
    assert found(surface(stale), surface(parsed)) == []
