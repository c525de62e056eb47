"""One sound record of each kind, for the sample program."""

TEXT = {"present": True, "type": "string", "scope": "local"}
SWITCH = {"present": True, "type": "bool", "no_opt": "true", "scope": "local"}
VISIBLE, ABSENT = {"present": True, "runnable": True}, {"present": False}
PENDING = {"state": "pending", "reason": "Agreed."}

RENAME = {
    "command": "shop order",
    "legacy": {
        "name": "item",
        "before": TEXT | {"required": True},
        "after": TEXT | {"hidden": True, "alias_of": "sku"},
    },
    "canonical": {"name": "sku", "before": ABSENT, "after": TEXT | {"required": True}},
    **PENDING,
}
REQUIREDNESS = {
    "kind": "requiredness_change",
    "command": "shop history",
    "flag": {"name": "since", "before": TEXT, "after": TEXT | {"required": True}},
    **PENDING,
}
MOVE = {
    "kind": "command_move",
    "legacy": {"command": "shop history", "before": VISIBLE, "after": VISIBLE | {"hidden": True}},
    "replacement": {"command": "shop log", "before": ABSENT, "after": VISIBLE},
    "schema": {"product_id": "shop", "source_tool_id": "history", "replacement_tool_id": "history", "parameters": []},
    **PENDING,
}
EXTRACTION = {
    "kind": "flag_extraction",
    "legacy": {"command": "shop order", "before": VISIBLE, "after": dict(VISIBLE)},
    "replacement": {"command": "shop express", "before": ABSENT, "after": dict(VISIBLE)},
    "legacy_flag": {"name": "rush", "before": SWITCH, "after": SWITCH | {"hidden": True}},
    "schema": {
        "product_id": "shop",
        "source_tool_id": "order",
        "replacement_tool_id": "express",
        "parameters": [
            {"from": "count", "to": "count"},
            {"from": "item", "to": "item"},
            {"from": "rush", "replacement_constant": {"property": "rush", "value": True}},
        ],
    },
    **PENDING,
}
REVIEW = {"kind": "flag_removed", "path": "shop order", "flag": "rush", **PENDING}


def document(*records, state=None):
    array = "changes" if records and "path" in records[0] else "migrations"
    return {"version": 1, array: [record | {"state": state} if state else record for record in records]}
