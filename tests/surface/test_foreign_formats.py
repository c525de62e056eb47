import copy
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interface_snapshot.compare.engine import RULES, compare
from interface_snapshot.errors import GateError, InputError, LimitError
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.formats.oclif import with_topic_separator
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface
from tests.support import ROOT, Repo
from tests.surface.oclif_cases import BOOLEAN, OCLIF_COMMANDS, OCLIF_FLAGS, OPTION, entry, manifest
from tests.surface.usage_cases import GLOBAL, RUN, TEXT, USAGE_COMMANDS, USAGE_FLAGS, arg, choices, cmd, spec, switch

SEVERITY = {rule.kind: rule.severity for rule in RULES}


def surface(document):
    return Surface(SnapshotReader().read(json.dumps(document).encode(), "cli.json"))


def found(old, new):
    """Everything but additions, with a "?" after each warning."""
    return [
        " ".join(filter(None, (f.kind + "?" * (SEVERITY[f.kind] == "warn"), f.path, f.flag)))
        for f in compare(surface(old), surface(new))
        if SEVERITY[f.kind] != "addition"
    ]


def cases(table):
    return pytest.mark.parametrize(("start", "broken", "expected", "harmless"), table.values(), ids=table)


@cases(USAGE_FLAGS)
def test_a_usage_flag_is_compared(start, broken, expected, harmless):
    old, new, near = (spec(flags=[switch("x", **keys)]) for keys in (start, broken, harmless or start | {"new": 1}))
    assert found(old, new) == [f"{kind} acme x" for kind in expected]
    assert found(old, near) == []


@cases(OCLIF_FLAGS)
def test_an_oclif_flag_is_compared(start, broken, expected, harmless):
    old, new, near = (manifest(flags={"x": keys}) for keys in (start, broken, harmless or start | {"new": 1}))
    assert found(old, new) == [f"{kind} cli job:run x" for kind in expected]
    assert found(old, near) == []


@cases(
    {f"usage {name}": row for name, row in USAGE_COMMANDS.items()}
    | {f"oclif {name}": row for name, row in OCLIF_COMMANDS.items()}
)
def test_a_command_is_compared(start, broken, expected, harmless):
    assert found(start, broken) == expected
    assert found(start, harmless) == []


def test_a_global_flag_keeps_the_spellings_that_a_subcommand_leaves_it():
    tool = surface(spec(cmd("job", cmd("run", flags=[switch("quiet")])), flags=[GLOBAL]))
    assert [(flag.name, flag.spellings) for flag in tool.commands["acme job run"].flags] == [
        ("quiet", ("--quiet",)),
        ("q", ("-q",)),
    ]
    assert bind(tool, ["job", "-q", "run", "--quiet"]).valid


def test_summaries_and_deprecation_messages_are_one_line():
    tool = surface(spec(flags=[switch("x", help="Flag\nMore")], args=[arg(help="Word")], top={"about": "Tool\nMore"}))
    assert [part.summary for part in (tool.root, *tool.root.flags, *tool.root.positionals)] == ["Tool", "Flag", "Word"]
    flags = {"x": OPTION | {"summary": "Flag", "description": "Long", "deprecated": {"message": "Use --y\nMore"}}}
    command = surface(manifest(description="Run\nMore", flags=flags)).commands["cli job:run"]
    assert (command.summary, command.flags[0].summary, command.flags[0].deprecated) == ("Run", "Flag", "Use --y")


def test_a_port_from_cobra_compares_only_what_both_formats_say():
    flag = {"name": "jobs", "type": "int", "default": "1"}
    cobra = {"schema_version": 3, "commands": [{"path": "acme", "runnable": True, "local_flags": [flag]}]}
    assert found(cobra, spec(flags=[switch("jobs", default=["1"], **choices("1", "2"))], args=[arg()])) == []
    assert found(cobra, spec(flags=[switch("jobs", default=["2"], **TEXT)])) == ["flag_default_changed acme jobs"]


@pytest.mark.parametrize(
    ("document", "place"),
    [
        ({"cmd": []}, "at $.cmd: Expected `object`"),
        ({"cmd": {"name": ""}}, "at $.bin: the spec does not name its program"),
        (spec(cmd("job", cmd("run", hide="yes"))), "at $.cmd.subcommands['job'].subcommands['run'].hide: Expected"),
        (spec(cmd("run", flags=[{"name": "x"}])), "at $.cmd.subcommands['run'].flags[0]: the flag has no spelling"),
        (spec(flags=[switch("x", short=["ab"])]), "at $.cmd.flags[0].short[0]: Expected"),
        (spec(top={"unknown_flags": "maybe"}), "at $.unknown_flags: Invalid"),
        ({"version": "1", "commands": []}, "at $.commands: Expected `object`"),
        ({"version": "1", "commands": {}}, "has no commands"),
        (manifest({"run": {"id": "run"}}), "at $.commands['run']: Object missing required field `flags`"),
        (manifest(flags={"x": {"type": "number"}}), "at $.commands['job:run'].flags['x'].type: Invalid"),
        ({"name": "package"}, "none of the known formats"),
    ],
)
def test_a_malformed_document_is_refused_with_its_place(document, place):
    with pytest.raises(InputError, match=rf"^cli\.json.*{re.escape(place)}"):
        surface(document)


@pytest.mark.parametrize(("depth", "limit"), [(40, "32 levels of commands"), (150, "200 levels of JSON")])
def test_a_spec_nested_past_a_limit_is_refused(depth, limit):
    nested = RUN
    for _ in range(depth):
        nested = cmd("run", nested)
    with pytest.raises(LimitError, match=limit):
        surface(spec(nested))


def test_the_gate_judges_a_committed_manifest(tmp_path):
    files = {"oclif.manifest.json": manifest(flags={"force": BOOLEAN})}
    repo = Repo(tmp_path, '[[cli]]\nname = "cli"\nfile = "oclif.manifest.json"\n', files=files)
    result = repo.write("oclif.manifest.json", manifest()).check().exits(1)
    assert result.kinds() == {"base": ["flag_removed"], "stable": ["flag_removed"]}
    assert result.findings()[0]["witness"]["argv"] == ["job:run", "--force"]


@pytest.mark.parametrize(
    ("argv", "with_spaces", "with_colons"),
    [
        ("org:list --all", "cli org:list", "cli org:list"),
        ("org list --all", "cli org:list", "cli org"),
        ("org ls", "cli org:list", "cli org"),
        ("org user add ann", "cli org:user:add", None),
        ("org acme", "cli org", "cli org"),
        ("org list --none", None, None),
    ],
)
def test_oclif_topics_are_separated_as_the_package_says(argv, with_spaces, with_colons):
    flags, args = {"all": BOOLEAN}, {"name": {}}
    listing = entry(flags=flags, aliases=["org ls"])
    commands = {"org": entry(flags=flags, args=args), "org:list": listing, "org:user:add": entry(args=args)}
    written = json.dumps(manifest(commands)).encode()
    for package, expected in (
        ({"oclif": {"topicSeparator": " "}}, with_spaces),
        ({"oclif": {}}, with_colons),
        ({}, with_spaces),
    ):
        binding = bind(surface(json.loads(with_topic_separator(written, json.dumps(package).encode()))), argv.split())
        assert (binding.command.path if binding.valid else None) == expected


def test_an_oclif_program_may_start_to_take_spaces_but_not_stop(tmp_path):
    spaces, colons = {"oclif": {"topicSeparator": " "}}, {"oclif": {"topicSeparator": ":"}}
    files = {"oclif.manifest.json": manifest(), "package.json": colons}
    repo = Repo(tmp_path, '[[cli]]\nname = "cli"\nfile = "oclif.manifest.json"\n', files=files)
    repo.write("package.json", spaces).check().exits(0)
    assert repo.merge("v1.1.0").write("package.json", colons).check().exits(1).kinds()["base"] == [
        "parser_setting_changed"
    ]


def test_the_documented_cobra_snapshot_is_read():
    page = (ROOT / "docs/exporters.md").read_text(encoding="utf-8")
    assert bind(surface(json.loads(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])), ["s", "-f"]).valid


def objects(node):
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from objects(child)


def corpus(commands, flags):
    documents = [row[side] for row in commands.values() for side in (0, 1, 3)] + flags
    return json.loads(json.dumps(documents))


CORPORA = [
    corpus(USAGE_COMMANDS, [spec(RUN, flags=[switch("x", **row[0]), GLOBAL]) for row in USAGE_FLAGS.values()]),
    corpus(OCLIF_COMMANDS, [manifest(flags={"x": row[0]}, args={"path": {}}) for row in OCLIF_FLAGS.values()]),
]
WORDS = st.sampled_from(["", " ", "-", "--", "=", "a", "x", "aa", "-a", "--bb", "FILE", "<FILE>", "a b", "run", "é"])
SCALARS = st.none() | st.booleans() | st.integers(-1, 1001) | WORDS
VALUES = st.booleans() | SCALARS | st.lists(WORDS, max_size=3) | st.dictionaries(WORDS, SCALARS, max_size=2)


@pytest.mark.parametrize("documents", CORPORA, ids=["usage", "oclif"])
def test_any_edit_is_refused_or_can_be_compared(documents):
    """Edits graft real keys, with real or odd values, onto any object, so that most results are still readable."""
    entries = st.sampled_from([item for document in documents for node in objects(document) for item in node.items()])
    edits = st.lists(st.tuples(st.integers(0, 99), entries, st.just(...) | VALUES), max_size=6)

    @settings(max_examples=400)
    @given(st.sampled_from(documents), st.sampled_from(documents + CORPORA[0][:3]), edits)
    def holds(document, other, edits):
        edited = copy.deepcopy(document)
        for index, (key, real), odd in edits:
            nodes = list(objects(edited))
            nodes[index % len(nodes)][key] = copy.deepcopy(real if odd is ... else odd)
        try:
            tool = surface(edited)
        except GateError as error:
            assert str(error).startswith("cli.json")
            return
        assert {finding.kind for finding in compare(tool, tool)} <= {"command_alias_collision"}
        for reference in map(surface, (document, other)):
            compare(reference, tool)
            compare(tool, reference)

    holds()
