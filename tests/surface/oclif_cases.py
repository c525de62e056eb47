"""oclif manifests. Each row is a start, an edit that must be found, what is found, and a harmless edit."""

BOOLEAN, OPTION = {"type": "boolean"}, {"type": "option"}


def manifest(commands=None, **keys):
    return {"version": "1.0.0", "commands": commands or {"job:run": entry(**keys)}}


def entry(**keys):
    return {"flags": {}, "args": {}, **keys}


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
        manifest(args=[{"name": "from"}, {"name": "to"}]),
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
