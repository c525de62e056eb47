"""Each trait that no built-in parser's property test covers: a line that it changes, with and without it."""

import pytest

from interface_snapshot.compare.engine import compare
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.model import Command, Flag, Group, Positional
from interface_snapshot.surface.settings import Settings
from tests.compare.table import told
from tests.compare.test_unknowns import surface

FLAGS = (
    Flag("all", "bool", arity="0", no_opt="true", spellings=("--all", "-a")),
    Flag("color", "string", arity="?", no_opt="auto", spellings=("--color",)),
    Flag("name", "string", spellings=("--name", "-n")),
)


def shop(**traits):
    words = (Positional("words", "string", arity="*"),)
    return surface(Command("shop", runnable=True, settings=Settings(**traits), local_flags=FLAGS, positionals=words))


def read(line, **traits):
    binding = bind(shop(**traits), line.split())
    return {slot: " ".join(held) for slot, held in binding.values()[0].items() if held} if binding.valid else None


@pytest.mark.parametrize(
    ("traits", "line", "plain", "changed"),
    [
        ({"clusters": False}, "-an5", {"all": "true", "name": "5"}, None),
        ({"any_dashes": True, "clusters": False}, "-name=x --a", None, {"all": "true", "name": "x"}),
        ({"short_equals": True}, "-n=5", {"name": "=5"}, {"name": "5"}),
        ({"switch_values": True}, "--all=false", None, {"all": "false"}),
        ({"optional_values_attached": True}, "--color x", {"color": "x"}, {"color": "auto", "<words>": "x"}),
        ({"optional_values_attached": True}, "--color=x", {"color": "x"}, {"color": "x"}),
        ({"dash_values": False}, "--name -x", {"name": "-x"}, None),
        ({"dash_values": False}, "--name=-x", {"name": "-x"}, {"name": "-x"}),
        ({"negative_numbers": "plain"}, "-5", None, {"<words>": "-5"}),
        ({"negative_numbers": "plain"}, "-1e3", None, None),
        ({"negative_numbers": "prefix"}, "-1e3", None, {"<words>": "-1e3"}),
    ],
)
def test_a_trait_changes_how_a_line_is_read(traits, line, plain, changed):
    assert (read(line), read(line, **traits)) == (plain, changed)


@pytest.mark.parametrize("trait", ["any_dashes", "switch_values"])
def test_losing_a_leniency_blocks_and_gaining_it_passes(trait):
    [finding] = compare(shop(**{trait: True}), shop())
    assert told(finding) == f"parser_setting_changed shop: {trait}=true => {trait}=false"
    assert finding.witness
    assert compare(shop(), shop(**{trait: True})) == []


def test_topics_may_be_parted_by_spaces_and_the_longest_name_wins():
    def acme(*matching):
        root = Command("acme", settings=Settings(finds_command_first=True, command_matching=matching))
        return surface(root, *(Command(f"acme {name}", True, settings=Settings()) for name in ("org", "org:list")))

    spaced = acme("topics")
    assert bind(spaced, ["org", "list"]).command is spaced.resolve("acme org list") is spaced.commands["acme org:list"]
    assert bind(spaced, ["org", "other"]).command.path == "acme org"
    assert [finding.witness.argv for finding in compare(spaced, acme())] == [("org", "list")]
    assert compare(acme(), spaced) == []


def function(**second):
    """`f(a, b)`, whose parameters may be given by place or by name."""
    fields = {"a": {"required": True}, "b": second}
    flags = tuple(Flag(name, "int", dest=name, spellings=(f"--{name}",), **each) for name, each in fields.items())
    places = tuple(Positional(name, "int", dest=name, **each) for name, each in fields.items())
    return surface(Command("f", True, settings=Settings(named_positionals=True), local_flags=flags, positionals=places))


def test_a_positional_that_is_given_by_name_takes_no_word_and_its_changes_are_reported_once():
    assert bind(function(), ["--a", "1", "2"]).values() == [{"a": ("1",), "b": ("2",)}]
    for new, kind in (
        (function(default="2"), "flag_default_changed"),
        (function(required=True), "flag_became_required"),
    ):
        [finding] = compare(function(default="1"), new)
        assert (finding.kind, finding.witness.argv) == (kind, ("1",))


def test_a_flag_may_require_another_one_way_and_starting_to_blocks():
    def grouped(*groups):
        return surface(Command("shop", True, settings=Settings(), local_flags=FLAGS, groups=groups))

    needy = grouped(Group("requires", ("name", "all")))
    assert [bind(needy, line.split()).valid for line in ("--all", "-n x --all", "-n x")] == [True, True, False]
    [finding] = compare(grouped(), needy)
    assert (finding.after, finding.witness.argv) == ("name only with all", ("--name", "a"))
    assert compare(grouped(Group("together", ("all", "name"))), needy) == []


def command_first(root=(), **traits):
    settings = Settings(finds_command_first=True, **traits)
    top = Command("acme", runnable=bool(root), settings=settings, local_flags=root)
    return surface(top, Command("acme push", runnable=True, settings=settings, local_flags=FLAGS))


def test_a_subcommands_switch_may_come_first_only_where_the_group_can_see_it():
    assert bind(command_first(sees_flags_below=True), ["-a", "push"]).valid
    assert not bind(command_first(), ["-a", "push"]).valid


def test_a_group_that_gains_a_line_of_its_own_demands_nothing_of_the_old_ones():
    listing = Flag("list", "bool", arity="0", required=True, spellings=("--list",))
    assert compare(command_first(), command_first((listing,))) == []
    assert [f.kind for f in compare(command_first(FLAGS), command_first((*FLAGS, listing)))] == ["required_flag_added"]
