"""A small CLI with a history, written to files and served."""

import msgspec
from msgspec.structs import replace

from interface_snapshot.capture.revision import encode_commands
from interface_snapshot.service.configuration import Options, open_service
from interface_snapshot.surface.model import Accepts, Command, Flag, Group, Positional
from interface_snapshot.surface.settings import COBRA_SETTINGS, Settings
from tests.support import save

CLICK = Settings(framework="click", checks_last_value_only=True, help=("--help",))
ARGPARSE = Settings(
    framework="argparse",
    abbreviations=True,
    help=("--help", "-h"),
    two_pass=True,
    short_equals=True,
    dash_values=False,
    negative_numbers="plain",
    adds_to_default=True,
    requires_exact_flag=True,
)
DIALECTS = {"click": None, "argparse": ARGPARSE, "cobra": COBRA_SETTINGS}

ABSENT, VISIBLE = {"present": False}, {"present": True, "runnable": True}
SWITCH = {"present": True, "type": "bool", "no_opt": "true", "scope": "local"}
TEXT = {"present": True, "type": "string", "scope": "local"}


def option(name, short="", type="string", **fields):
    return Flag(name, type, spellings=(f"--{name}", *filter(None, [short])), **fields)


def switch(name, short="", **fields):
    return option(name, short, "bool", arity="0", no_opt="true", **fields)


def command(path, *flags, runnable=True, **fields):
    return Command(path, runnable, local_flags=flags, **{"settings": CLICK} | fields)


def group(path, *flags, **fields):
    return command(path, *flags, runnable=False, settings=replace(CLICK, interspersed=False), **fields)


def cobra(*paths, runnable=True, **fields):
    return {"schema_version": 3, "commands": [{"path": path, "runnable": runnable, **fields} for path in paths]}


def _record(kind, legacy, replacement, after, parameters, tool, state):
    return {
        "kind": kind,
        "legacy": {"command": legacy, "before": VISIBLE, "after": after},
        "replacement": {"command": replacement, "before": ABSENT, "after": VISIBLE},
        "schema": {"product_id": "p", "source_tool_id": "t", "replacement_tool_id": tool, "parameters": parameters},
        "state": state,
        "reason": "Tidier",
    }


def move(legacy, replacement, state="consumed", **names):
    parameters = [{"from": old, "to": new} for old, new in names.items()]
    return _record("command_move", legacy, replacement, VISIBLE | {"hidden": True}, parameters, "t", state)


def extraction(legacy, flag, replacement, **names):
    parameters = [{"from": old, "to": new} for old, new in names.items()]
    parameters.append({"from": flag, "replacement_constant": {"property": flag, "value": True}})
    record = _record("flag_extraction", legacy, replacement, VISIBLE, parameters, "u", "consumed")
    return record | {"legacy_flag": {"name": flag, "before": SWITCH, "after": SWITCH | {"hidden": True}}}


def rename(path, legacy, canonical):
    return {
        "command": path,
        "legacy": {"name": legacy, "before": TEXT, "after": TEXT | {"hidden": True, "alias_of": canonical}},
        "canonical": {"name": canonical, "before": ABSENT, "after": TEXT},
        "state": "consumed",
        "reason": "Clearer",
    }


FILES = (Positional("files", "string", arity="*"),)
QUIET, VERBOSE = switch("quiet", "-q"), switch("verbose", "-v")
SHIP = (
    option("speed", accepts=Accepts(choices=("slow", "fast"))),
    option("boxes", type="int", accepts=Accepts(minimum=1, maximum=9, maximum_open=True)),
    option("token", required=True, env=("ACME_TOKEN",), summary="Credential for the carrier"),
    switch("air"),
    switch("sea"),
)
SHIPPING = {"summary": "Send parcels", "groups": (Group("exclusive", ("air", "sea")),)}
PREVIOUS = [
    group("acme", VERBOSE),
    group("acme job", option("region"), aliases=("j",)),
    command("acme job list", switch("all"), aliases=("ls", "show")),
    command("acme job run", QUIET, option("line", "-l"), positionals=FILES),
    group("acme labs"),
    command("acme labs try"),
    command("acme post", option("text"), switch("thread", "-t"), QUIET),
    command("acme ship", *SHIP, option("item", "-i"), QUIET, **SHIPPING),
]
CURRENT = [
    group("acme", VERBOSE),
    group("acme job", option("region"), aliases=("j",)),
    command("acme job list", aliases=("ls",), summary="List the jobs"),
    command(
        "acme job run",
        *(QUIET, option("lane"), option("line", "-l", hidden=True, alias_of="lane")),
        hidden=True,
        positionals=FILES,
    ),
    command("acme post", option("text"), switch("thread", "-t", hidden=True), QUIET),
    command("acme reply", option("body"), QUIET, bool_const_params={"thread": True}),
    command("acme ship", *SHIP, option("item", "-i", hidden=True, alias_of="sku"), option("sku"), QUIET, **SHIPPING),
    group("acme task", option("region")),
    command("acme task start", QUIET, option("queue"), positionals=FILES, summary="Start a task"),
]
MOVES = [
    move("acme job run", "acme task start", lane="queue"),
    extraction("acme post", "thread", "acme reply", text="body", quiet="quiet"),
]
RENAMES = [rename("acme job run", "line", "lane")]
DOCUMENTS = {
    "acme_ship.md": "# Shipping\n\nÉtiquettes first.\n\nParcels go by air or sea.\n",
    "guide/intro.md": "Hello",
}


def write_snapshot(path, commands):
    return save(path, commands if isinstance(commands, dict) else encode_commands(commands))


def write_acme(folder, current=CURRENT, previous=PREVIOUS, moves=MOVES, renames=RENAMES, dialect="click"):
    """Returns the options that serve it."""
    for name, commands in (("current", current), ("previous", previous)):
        if DIALECTS[dialect]:
            commands = [replace(each, settings=DIALECTS[dialect]) for each in commands]
        write_snapshot(folder / f"{name}.json", commands)
    for name, records in (("command", moves), ("flag", renames)):
        save(folder / f"ledgers/approved-{name}-migrations-v1.json", {"version": 1, "migrations": records})
    for name, text in DOCUMENTS.items():
        save(folder / "docs" / name, text)
    paths = {"provider": "current.json", "previous": "previous.json", "ledgers": "ledgers", "documents": "docs"}
    return {name: {"acme": str(folder / path)} for name, path in paths.items()}


def as_words(options):
    return [f"--{option}={name}={value}" for option, named in options.items() for name, value in named.items()]


class Served:
    """Each tool as a method, which gives what a client would decode."""

    def __init__(self, **options):
        self.service = open_service(Options(**options), None)

    @classmethod
    def of(cls, folder, options=None, **snapshots):
        files = {name: str(write_snapshot(folder / f"{name}.json", each)) for name, each in snapshots.items()}
        return cls(provider=files, **options or {})

    def __getattr__(self, tool):
        return lambda **arguments: msgspec.json.decode(msgspec.json.encode(self.service.call(tool, arguments)))

    def pages(self, tool, **arguments):
        pages = [getattr(self, tool)(**arguments)]
        while "nextCursor" in pages[-1]:
            pages.append(getattr(self, tool)(**arguments, cursor=pages[-1]["nextCursor"]))
        return pages


def ids(*pages):
    return [item["id"] for page in pages for item in page["items"]]


def code(result):
    return result["error"]["code"].removeprefix("CG_")


def slots(result):
    return [slot["value"]["id"] if slot["ok"] else code(slot) for slot in result["results"]]


def warnings(result):
    return [warning["code"] for warning in result["meta"]["warnings"]]


def size(result):
    return len(msgspec.json.encode(result))
