"""Each trait that no built-in parser's property test covers: a line that it changes, with and without it."""

import pytest

from interface_snapshot.compare.engine import compare
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.model import Command, Flag, Positional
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
