import copy
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interface_snapshot.compare.engine import RULES, compare
from interface_snapshot.errors import GateError, InputError, LimitError
from interface_snapshot.surface.binder import bind
from interface_snapshot.surface.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface
from tests.support import ROOT, Repo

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
    """Each row is a start, an edit that must be found, what is found, and a harmless edit."""
    return pytest.mark.parametrize(("start", "broken", "expected", "harmless"), table.values(), ids=table)


def cmd(name, *subcommands, **keys):
    return {"name": name, "subcommands": {each["name"]: each for each in subcommands}, **keys}


def spec(*subcommands, top=None, **keys):
    return {"bin": "acme", "unknown_flags": "error", "cmd": cmd("acme", *subcommands, **keys), **(top or {})}


def switch(name, /, **keys):
    return {"name": name, "long": [name], **keys}


def value(**keys):
    return {"arg": {"name": "VALUE", "required": True, **keys}}


def arg(name="FILE", **keys):
    return {"name": name, **keys}


def choices(*words, **keys):
    return value(choices={"choices": words, **keys})


def manifest(commands=None, **keys):
    return {"version": "1.0.0", "commands": commands or {"job:run": entry(**keys)}}


def entry(**keys):
    return {"flags": {}, "args": {}, **keys}


BOOLEAN, OPTION = {"type": "boolean"}, {"type": "option"}
TEXT = value()

USAGE_FLAGS = {
    "long": ({"long": ["x", "ex"]}, {}, ["flag_removed"], {"long": ["ex", "x"]}),
    "short": ({"short": ["a"]}, {"short": ["b"]}, ["flag_shorthand_changed"], {"short": ["b", "a"]}),
    "hidden alias": ({"hidden_aliases": ["ex"]}, {}, ["flag_removed"], {"long": ["x", "ex"]}),
    "hidden short": ({"hidden_short_aliases": ["a"]}, {}, ["flag_shorthand_changed"], {"short": ["a"]}),
    "negation": ({"negate": "--no-x"}, {}, ["flag_removed"], {"negate": "--no-x", "name": "other"}),
    "hiding": ({}, {"hide": True}, ["flag_became_hidden"], {"help": "Other words"}),
    "deprecation": ({}, {"deprecated": "Use --y"}, ["flag_deprecated?"], {"deprecated": None}),
    "count": ({"count": True}, {}, ["flag_no_opt_changed", "flag_type_changed"], {"count": True, "var": True}),
    "value": (TEXT, {}, ["flag_arity_changed", "flag_type_changed"], value(name="OTHER")),
    "required": (TEXT, TEXT | {"required": True}, ["flag_became_required"], value(required=False)),
    "default": (
        TEXT | {"default": "a"},
        TEXT | {"default": ["b"]},
        ["flag_default_changed"],
        value(default=["a"]) | {"required": True},
    ),
    "env": ({"env": "X"}, {"env": "Y"}, ["env_var_removed"], {"env": "Y", "deprecated_env": ["X"]}),
    "env order": (
        {"env": "X", "env_fallback": ["Y"]},
        {"env": "Y", "env_fallback": ["X"]},
        ["env_var_order_changed"],
        {"env": "X", "deprecated_env": ["Y"]},
    ),
    "choices": (choices("a", "b"), choices("a"), ["choices_narrowed"], choices("a", strict=False)),
    "choice alias": (
        choices("a", "b"),
        choices("a", details=[{"value": "a"}]),
        ["choices_narrowed"],
        choices("a", details=[{"value": "a", "aliases": [{"value": "b"}]}]),
    ),
    "case": (choices("a", ignore_case=True), choices("a"), ["choices_narrowed"], choices("a", "b", ignore_case=True)),
    "choices from env": (TEXT, choices(env="KINDS"), ["converter_changed?"], choices("a", strict=False)),
    "repetition": (TEXT | {"var": True}, TEXT, ["flag_repeatability_changed"], TEXT | {"var": True, "var_min": 0}),
    "several values": (value(var=True), TEXT | {"var": True}, ["flag_arity_changed"], value(var=True) | {"var": True}),
    "two values": (
        value(var=True, var_min=2, var_max=2),
        value(var=True, var_min=3, var_max=3),
        ["flag_arity_changed"],
        value(var=True, var_min=2, var_max=2, value_names=["A", "B"]),
    ),
    "bounds": (value(var=True, var_max=5), value(var=True, var_max=3), ["converter_changed?"], None),
    "bare value": (
        TEXT | {"default_missing": "a"},
        TEXT | {"default_missing": "b"},
        ["flag_no_opt_changed"],
        TEXT | {"default_missing": "a", "value_optional": True},
    ),
    "optional value": (TEXT | {"value_optional": True}, TEXT, ["flag_arity_changed"], None),
    "delimiter": (value(delimiter=","), value(delimiter=";"), ["flag_type_changed"], None),
    "equals sign": (TEXT, TEXT | {"require_equals": True}, ["converter_changed?"], TEXT | {"require_equals": False}),
    "validation": (choices("a"), value(choices={"choices": ["a"]}, validate="ok"), ["converter_changed?"], None),
}


@cases(USAGE_FLAGS)
def test_a_usage_flag_is_compared(start, broken, expected, harmless):
    old, new, near = (spec(flags=[switch("x", **keys)]) for keys in (start, broken, harmless or start | {"new": 1}))
    assert found(old, new) == [f"{kind} acme x" for kind in expected]
    assert found(old, near) == []


def pair(first=None, second=None, **keys):
    return spec(flags=[switch("aa", short=["a"], **first or {}), switch("bb", **second or {})], **keys)


def group(*members, **keys):
    return [{"name": "group", "members": members, **keys}]


RUN, TIGHTENED = cmd("run"), ["group_tightened acme"]
GLOBAL = switch("quiet", short=["q"]) | {"global": True}

USAGE_COMMANDS = {
    "command": (spec(RUN), spec(cmd("go")), ["command_removed acme run"], spec(cmd("go", aliases=["run"]))),
    "alias": (
        spec(cmd("run", hidden_aliases=["r"])),
        spec(RUN),
        ["command_alias_removed acme r"],
        spec(cmd("run", aliases=["r"])),
    ),
    "hiding": (spec(RUN), spec(cmd("run", hide=True)), ["command_became_hidden acme run"], spec(cmd("run", help="Go"))),
    "deprecation": (spec(), spec(deprecated="Gone soon"), ["command_deprecated? acme"], spec(deprecated=None)),
    "bin": (spec(), spec(top={"bin": "other"}), ["command_removed acme"], spec(top={"name": "Acme Tool"})),
    "subcommand required": (
        spec(RUN),
        spec(RUN, subcommand_required=True),
        ["command_became_non_runnable acme"],
        spec(RUN, cmd("go")),
    ),
    "help without arguments": (spec(), spec(arg_required_else_help=True), ["parser_setting_changed acme"], spec(RUN)),
    "global": (
        spec(RUN, flags=[GLOBAL]),
        spec(RUN, flags=[GLOBAL | {"global": False}]),
        ["flag_removed acme run quiet"],
        spec(cmd("run", flags=[switch("quiet", short=["q"])]), flags=[GLOBAL]),
    ),
    "shadowed global": (
        spec(RUN, flags=[GLOBAL]),
        spec(cmd("run", flags=[switch("quick", short=["q"])]), flags=[GLOBAL]),
        ["flag_shorthand_changed acme run quiet"],
        spec(cmd("run", flags=[switch("quick", short=["k"])]), flags=[GLOBAL]),
    ),
    "help flags": (
        spec(flags=[switch("help"), switch("about", action="help_long"), switch("host", short=["h"])]),
        spec(),
        ["flag_removed acme host"],
        spec(flags=[switch("host", short=["h"])]),
    ),
    "positional": (spec(args=[arg()]), spec(), ["positional_removed acme <FILE>"], spec(args=[arg("PATH")])),
    "required positional": (
        spec(args=[arg()]),
        spec(args=[arg(required=True)]),
        ["positional_became_required acme <FILE>"],
        spec(args=[arg(), arg("MORE")]),
    ),
    "variadic": (
        spec(args=[arg(var=True)]),
        spec(args=[arg()]),
        ["positionals_rebound acme"],
        spec(args=[arg("FILES", var=True)]),
    ),
    "positional values": (
        spec(args=[arg(default=["a"], env="X", choices={"choices": ["a", "b", "c"]})]),
        spec(args=[arg(default=["b"], choices={"choices": ["a", "b"]})]),
        [f"{kind} acme <FILE>" for kind in ("choices_narrowed", "env_var_removed", "positional_default_changed")],
        spec(args=[arg(default="a", env="X")]),
    ),
    "automatic dashes": (
        spec(args=[arg(var=True, double_dash="Automatic")]),
        spec(args=[arg(var=True, double_dash="Optional")]),
        ["parser_setting_changed acme"],
        spec(args=[arg(var=True, double_dash="automatic")]),
    ),
    "required dashes": (
        spec(args=[arg()]),
        spec(args=[arg(double_dash="Required")]),
        ["converter_changed? acme <FILE>"],
        spec(args=[arg(double_dash="Optional")]),
    ),
    "unknown flags": (
        spec(cmd("run", args=[arg()]), top={"unknown_flags": None}),
        spec(cmd("run", args=[arg()])),
        ["parser_setting_changed acme run"],
        spec(cmd("run", args=[arg()], unknown_flags="value")),
    ),
    "external subcommands": (
        spec(RUN, external_subcommand=True),
        spec(RUN),
        ["parser_setting_changed acme"],
        spec(RUN, mounts=[{"run": "acme tasks"}]),
    ),
    "default subcommand": (
        spec(RUN, top={"default_subcommand": "run"}),
        spec(RUN),
        ["parser_setting_changed acme"],
        spec(RUN, flags=[GLOBAL], top={"default_subcommand": "run"}),
    ),
    "another default subcommand": (
        spec(cmd("run", args=[arg()]), cmd("show", args=[arg()]), top={"default_subcommand": "run"}),
        spec(cmd("run", args=[arg()]), cmd("show", args=[arg()]), top={"default_subcommand": "show"}),
        ["parser_setting_changed acme"],
        spec(cmd("show", args=[arg()]), cmd("run", args=[arg()]), top={"default_subcommand": "run"}),
    ),
    "conflict": (pair(), pair(None, {"conflicts": ["-a"]}), TIGHTENED, pair({"conflicts": ["--elsewhere"]})),
    "exclusive flag": (pair(), pair({"exclusive": True}), TIGHTENED, pair({"exclusive": False})),
    "conflict with a positional": (
        pair(args=[arg()]),
        pair({"conflicts": ["FILE"]}, args=[arg()]),
        TIGHTENED,
        pair(args=[arg(), arg("NEW", conflicts=["-a"])]),
    ),
    "group": (pair(), pair(groups=group("-a", "--bb")), TIGHTENED, pair(groups=group("-a", "--bb", multiple=True))),
    "required group": (
        pair({"conflicts": ["--bb"]}),
        pair(groups=group("-a", "--bb", required=True)),
        TIGHTENED,
        pair(groups=group("-a", "--bb")),
    ),
    "required unless": (
        pair({"required_unless": ["--bb"]}),
        pair({"required": True}),
        ["flag_became_required acme aa"],
        pair(groups=group("-a", "--bb", required=True, multiple=True)),
    ),
    "newly required unless": (pair(), pair({"required_unless_all": ["--bb"]}), TIGHTENED, pair()),
    "mutual dependency": (pair(), pair({"requires": ["--bb"], "required_if": ["--bb"]}), TIGHTENED, pair()),
    "dependency": (pair(), pair({"requires": ["--bb"]}), ["converter_changed? acme aa"], pair({"requires": []})),
    "dependency from the other end": (
        pair({"requires": ["--bb"]}),
        pair(None, {"requires": ["-a"]}),
        ["converter_changed? acme aa", "converter_changed? acme bb"],
        pair(None, {"required_if": ["-a"]}),
    ),
    "values before a required subcommand": (
        spec(RUN, flags=[switch("x", **TEXT)], subcommand_required=True),
        spec(RUN, flags=[switch("x", value_optional=True, **TEXT)], subcommand_required=True),
        ["converter_changed? acme x"],
        spec(RUN, flags=[switch("x", short=["x"], **TEXT)], subcommand_required=True),
    ),
    "conflict before a required subcommand": (
        spec(RUN, flags=[switch("aa"), switch("bb")], subcommand_required=True),
        spec(RUN, flags=[switch("aa", conflicts=["--bb"]), switch("bb")], subcommand_required=True),
        ["converter_changed? acme aa", "converter_changed? acme bb"],
        spec(RUN, flags=[switch("aa"), switch("bb"), switch("cc")], subcommand_required=True),
    ),
}

MANY = OPTION | {"multiple": True}

OCLIF_FLAGS = {
    "char": (BOOLEAN | {"char": "a"}, BOOLEAN, ["flag_shorthand_changed"], BOOLEAN | {"charAliases": ["a"]}),
    "one-letter alias": (BOOLEAN | {"aliases": ["a"]}, BOOLEAN, ["flag_shorthand_changed"], BOOLEAN | {"char": "a"}),
    "alias": (OPTION | {"aliases": ["ex"]}, OPTION, ["flag_removed"], OPTION | {"aliases": ["why", "ex"]}),
    "negation": (BOOLEAN | {"allowNo": True}, BOOLEAN, ["flag_removed"], BOOLEAN | {"allowNo": True, "char": "a"}),
    "value": (BOOLEAN, OPTION, ["flag_no_opt_changed", "flag_type_changed"], BOOLEAN | {"allowNo": True}),
    "hiding": (OPTION, OPTION | {"hidden": True}, ["flag_became_hidden"], OPTION | {"summary": "Other words"}),
    "deprecation": (OPTION, OPTION | {"deprecated": {}}, ["flag_deprecated?"], OPTION | {"deprecated": False}),
    "required": (
        OPTION | {"default": 1},
        OPTION | {"required": True},
        ["flag_became_required"],
        OPTION | {"default": "1", "required": True},
    ),
    "default": (
        OPTION | {"default": {"count": 5, "unit": "s"}},
        OPTION | {"default": {"count": 6, "unit": "s"}},
        ["flag_default_changed"],
        OPTION | {"default": {"unit": "s", "count": 5}},
    ),
    "uncached default": (
        OPTION,
        OPTION | {"default": "ann"},
        ["flag_default_changed"],
        OPTION | {"default": "ann", "noCacheDefault": True},
    ),
    "described default": (
        OPTION | {"default": "5 minutes", "hasDynamicHelp": True},
        OPTION | {"default": "6 minutes", "hasDynamicHelp": True},
        ["converter_changed?"],
        None,
    ),
    "env": (OPTION | {"env": "X"}, OPTION | {"env": "Y"}, ["env_var_removed"], None),
    "options": (OPTION | {"options": ["a", "b"]}, OPTION | {"options": ["a"]}, ["choices_narrowed"], OPTION),
    "multiple": (MANY, OPTION, ["flag_arity_changed", "flag_repeatability_changed"], MANY | {"delimiter": None}),
    "delimiter": (MANY | {"delimiter": ","}, MANY, ["flag_type_changed"], None),
}


@cases(OCLIF_FLAGS)
def test_an_oclif_flag_is_compared(start, broken, expected, harmless):
    old, new, near = (manifest(flags={"x": keys}) for keys in (start, broken, harmless or start | {"new": 1}))
    assert found(old, new) == [f"{kind} cli job:run x" for kind in expected]
    assert found(old, near) == []


def trio(second=None, **first):
    return manifest(flags={"aa": BOOLEAN | first, "bb": OPTION | (second or {}), "cc": BOOLEAN})


def related(kind, *flags):
    return trio(relationships=[{"type": kind, "flags": flags}])


JOB_TIGHTENED, CHECKED = ["group_tightened cli job:run"], ["converter_changed? cli job:run aa"]

OCLIF_COMMANDS = {
    "move to another topic": (
        manifest(),
        manifest({"task:start": entry()}),
        ["command_removed cli job:run"],
        manifest({"task:start": entry(aliases=["job run", "task:start"], pluginName="renamed")}),
    ),
    "alias": (manifest(aliases=["go"]), manifest(), ["command_alias_removed cli go"], manifest(hiddenAliases=["go"])),
    "hiding": (manifest(), manifest(hidden=True), ["command_became_hidden cli job:run"], manifest(summary="Run")),
    "state": (manifest(), manifest(state="deprecated"), ["command_deprecated? cli job:run"], manifest(state="beta")),
    "strict": (manifest(strict=False), manifest(), ["parser_setting_changed cli job:run"], manifest(strict=False, a=1)),
    "unknown flags": (
        manifest(strict=False, **{"--": False}),
        manifest(strict=False),
        ["parser_setting_changed cli job:run"],
        manifest(strict=False, **{"--": False}, summary="Run"),
    ),
    "single command": (
        manifest({".": entry(flags={"force": BOOLEAN})}),
        manifest({".": entry()}),
        ["flag_removed cli force"],
        manifest({"Symbol(SINGLE_COMMAND_CLI)": entry(flags={"force": BOOLEAN})}),
    ),
    "renamed flag": (
        manifest(flags={"old": BOOLEAN | {"allowNo": True}, "help": BOOLEAN}),
        manifest(flags={"new": BOOLEAN | {"aliases": ["old"]}}),
        ["flag_removed cli job:run old"],
        manifest(flags={"new": BOOLEAN | {"aliases": ["old"], "allowNo": True}}),
    ),
    "order of arguments": (
        manifest(args=[arg("from"), arg("to")]),
        manifest(args={"to": {}, "from": {}}),
        ["positionals_rebound cli job:run"],
        manifest(args={"from": {}, "to": {}}),
    ),
    "required argument": (
        manifest(args={"path": {"default": "."}}),
        manifest(args={"path": {"required": True}}),
        ["positional_became_required cli job:run <path>"],
        manifest(args={"path": {"required": True, "default": "."}}),
    ),
    "argument values": (
        manifest(args={"kind": {"multiple": True, "options": ["a", "b"]}}),
        manifest(args={"kind": {"options": ["a"]}}),
        ["positionals_rebound cli job:run", "choices_narrowed cli job:run <kind>"],
        manifest(args={"kinds": {"multiple": True}}),
    ),
    "exclusive": (trio(), trio(exclusive=["bb"]), JOB_TIGHTENED, trio(exclusive=["aa", "unknown"])),
    "combinable": (trio(), trio(combinable=["bb"]), JOB_TIGHTENED, trio(combinable=["bb", "cc"])),
    "relationship": (trio(exclusive=["bb"]), related("none", "cc"), JOB_TIGHTENED, related("none", "bb")),
    "conditional conflict": (trio(), related("none", {"name": "bb"}), CHECKED, related("none")),
    "mutual dependency": (trio(), trio({"dependsOn": ["aa"]}, dependsOn=["bb"]), JOB_TIGHTENED, trio(dependsOn=[])),
    "dependency": (trio(dependsOn=["bb"]), related("all", "bb", "cc"), CHECKED, related("some", {"name": "bb"})),
    "dependency on a default": (
        trio({"default": "a"}),
        trio({"default": "a"}, dependsOn=["cc"]),
        CHECKED,
        trio({"default": "a"}, dependsOn=["bb"]),
    ),
    "one of several": (related("some", "bb", "cc"), related("all", "bb", "cc"), CHECKED, related("some", "cc", "bb")),
}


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


def test_the_documented_cobra_snapshot_is_read():
    page = (ROOT / "docs/other-languages.md").read_text(encoding="utf-8")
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
