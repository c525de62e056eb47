"""Usage specs. Each row is a start, an edit that must be found, what is found, and a harmless edit."""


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
