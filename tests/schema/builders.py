"""Small catalogs, records and comparisons for the Schema tests."""

import json

from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.entries import (
    CommandChange,
    Constant,
    FlagChange,
    FlagState,
    ParameterMapping,
    SchemaMapping,
)
from interface_snapshot.ledger.flag_extraction import FlagExtraction
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.ledger.migrations import Grant
from interface_snapshot.ledger.requiredness_change import RequirednessChange
from interface_snapshot.ledger.states import ABSENT_COMMAND, HIDDEN_COMMAND, VISIBLE_COMMAND
from interface_snapshot.schema.catalog import read_catalog
from interface_snapshot.schema.comparison import compare_catalogs
from interface_snapshot.schema.rules import RULES

BLOCKING = {rule.kind for rule in RULES if rule.severity == "block"}
STRING, INTEGER, NUMBER, NULL = ({"type": name} for name in ("string", "integer", "number", "null"))
CONSUMED = {"state": "consumed", "reason": "Agreed."}


def parameter(type="string", required=False, **fields):
    return {"type": type, "required": required, "field_provenance": {}, **fields}


def tool(parameters=None, id="box.ship", path="box ship", **fields):
    """`parameters` may be just names, separated by spaces."""
    if not isinstance(parameters, dict):
        parameters = {name: parameter() for name in (parameters or "").split()}
    safety = {"availability": "available", "effect": "write", "risk": "low", "confirmation": "no", "idempotency": "no"}
    identity = {"canonical_path": id, "primary_cli_path": path, "interface_mode": "cli", "field_provenance": {}}
    return identity | safety | {"parameters": parameters} | fields


def raw(*tools):
    return {"kind": "schema", "products": [{"id": "box", "tools": list(tools)}]}


def mcp(input_schema=None, **fields):
    return {"tools": [{"name": "find", "inputSchema": input_schema or {"type": "object"}, **fields}]}


def record(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def array(items, **keywords):
    return {"type": "array", "items": items, **keywords}


def read(document):
    return read_catalog(document if isinstance(document, bytes) else json.dumps(document).encode(), "tools.json")


def findings(old, new):
    return compare_catalogs(read(new), {"base": read(old)}, [], "post")["base"]


def blocking(found):
    return [(f.kind, f.flag, f.before, f.after) for f in found if f.kind in BLOCKING]


def three_way(stable, base, candidate, *grants):
    """The kind and parameter of each blocking finding, against the base and against stable."""
    found = compare_catalogs(read(candidate), {"base": read(base), "stable": read(stable)}, grants, "post")
    return tuple([row[:2] for row in blocking(found[name])] for name in ("base", "stable"))


def now(migration):
    return Grant(migration, {"base": "before", "stable": "before"})


def merged(migration):
    return Grant(migration, {"base": "after", "stable": "before"}, merged=True)


def undone(migration):
    return merged(migration)._replace(undone=True)


def rename(legacy, canonical, command="post box ship"):
    change = FlagChange(canonical, before=FlagState(present=False))
    return FlagRename(kind="flag_rename", command=command, legacy=FlagChange(legacy), canonical=change, **CONSUMED)


def requiredness(name, command="post box ship"):
    return RequirednessChange(kind="requiredness_change", command=command, flag=FlagChange(name), **CONSUMED)


def move(names=(), product="box", id="box.ship"):
    return CommandMove(
        kind="command_move",
        legacy=CommandChange("post box ship", VISIBLE_COMMAND, HIDDEN_COMMAND),
        replacement=CommandChange("post send", ABSENT_COMMAND, VISIBLE_COMMAND),
        schema=SchemaMapping(product, id, id, tuple(ParameterMapping(*pair) for pair in dict(names).items())),
        **CONSUMED,
    )


def extraction(names, product="box"):
    mappings = [ParameterMapping(*pair) for pair in names.items()]
    mappings.append(ParameterMapping("fast", replacement_constant=Constant("express", value=True)))
    return FlagExtraction(
        kind="flag_extraction",
        legacy=CommandChange("post box ship", VISIBLE_COMMAND, VISIBLE_COMMAND),
        replacement=CommandChange("post box rush", ABSENT_COMMAND, VISIBLE_COMMAND),
        legacy_flag=FlagChange("fast"),
        schema=SchemaMapping(product, "box.ship", "box.rush", tuple(mappings)),
        **CONSUMED,
    )
