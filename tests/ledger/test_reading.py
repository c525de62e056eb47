import copy
import json
from codecs import BOM_UTF8

import jsonschema
import pytest

from interface_snapshot.errors import LedgerError
from interface_snapshot.ledger.editing import Edit, edited
from interface_snapshot.ledger.entries import COMMANDS, FLAGS, REVIEWED
from interface_snapshot.ledger.reading import read_ledger
from tests.ledger.records import EXTRACTION, MOVE, RENAME, REQUIREDNESS, REVIEW, document
from tests.support import ROOT

FILE_OF = [(FLAGS, RENAME), (FLAGS, REQUIREDNESS), (COMMANDS, MOVE), (COMMANDS, EXTRACTION), (REVIEWED, REVIEW)]
GONE = object()


def read(name, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return read_ledger({name: (data, "the.json")})


def changed(record, path, value):
    record = copy.deepcopy(record)
    *parents, last = [int(step) if step.isdigit() else step for step in path.split(".")]
    holder = record
    for step in parents:
        holder = holder[step]
    if value is GONE:
        del holder[last]
    else:
        holder[last] = value
    return record


def validator(name):
    schema = ROOT / "docs/schemas" / name.removeprefix("ledgers/").replace(".json", ".schema.json")
    return jsonschema.Draft202012Validator(json.loads(schema.read_bytes()))


@pytest.mark.parametrize(("name", "record"), FILE_OF)
def test_a_ledger_reads_the_same_however_it_is_saved(name, record):
    clean = read(name, document(record))
    reordered = json.dumps(document(record), indent="\t", sort_keys=True).replace("\n", "\r\n")
    assert len(clean.records) == 1
    assert read(name, BOM_UTF8 + reordered.encode()) == clean


@pytest.mark.parametrize(("name", "record"), FILE_OF)
def test_the_editors_schema_agrees_on_shape(name, record):
    assert validator(name).is_valid(document(record))
    for wrong in (record | {"State": "pending"}, record | {"reason": None}, changed(record, "state", GONE)):
        assert not validator(name).is_valid(document(wrong))


def test_spelling_out_defaults_is_no_edit():
    spelled = changed(RENAME | {"kind": "flag_rename", "flag": {}}, "legacy.before.hidden", False)
    assert read(FLAGS, document(spelled)) == read(FLAGS, document(RENAME))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 1, "version": 1, "migrations": []}', "at $: the key 'version' is repeated"),
        ('{"version": 1, "\\u0076ersion": 1, "migrations": []}', "is repeated"),
        (
            json.dumps(document(RENAME)).replace('"name"', '"name": "x", "name"', 1),
            "at $.migrations[0].legacy: the key",
        ),
        ('{"version": 1.0, "migrations": []}', "at $.version"),
        ('{"version": 1, "Migrations": []}', "unknown field `Migrations`"),
        ('{"version": 1, "migrations": null}', "at $.migrations"),
        ('{"version": 1, "migrations": []}\n{}', "line 2"),
        ("", "truncated"),
        ('{\n<<<<<<< HEAD\n"version": 1}', "unresolved merge conflict"),
    ],
)
def test_ambiguous_json_is_refused_with_its_place(text, message):
    with pytest.raises(LedgerError) as refusal:
        read(FLAGS, text.encode())
    assert str(refusal.value).startswith("the.json: ") and message in str(refusal.value)


@pytest.mark.parametrize(
    ("record", "path", "value", "place"),
    [
        (RENAME, "command", "shop *", "command"),
        (RENAME, "command", "shop  order", "command"),
        (RENAME, "reason", " padded", "reason"),
        (RENAME, "legacy.name", "--item", "legacy.name"),
        (RENAME, "legacy.name", "a=b", "legacy.name"),
        (RENAME, "legacy.before.scope", GONE, "legacy.before"),
        (RENAME, "legacy.after.hidden", False, "legacy.after"),
        (RENAME, "legacy.after.alias_of", "other", "legacy.after"),
        (RENAME, "canonical.before", GONE, "canonical.before"),
        (RENAME, "canonical.before.present", GONE, "canonical.before"),
        (RENAME, "canonical.before.type", "string", "canonical.before"),
        (RENAME, "canonical.after.required", False, "canonical.after"),
        (RENAME, "canonical.after.no_opt", "x", "canonical.after"),
        (RENAME, "flag", REQUIREDNESS["flag"], "flag"),
        (REQUIREDNESS, "flag.after.shorthand", "s", "flag.after"),
        (REQUIREDNESS, "legacy", RENAME["legacy"], "legacy"),
        (MOVE, "replacement.command", "shop history all", "replacement.command"),
        (MOVE, "replacement.command", "other log", "replacement.command"),
        (MOVE, "legacy.after.hidden", False, "legacy.after"),
        (MOVE, "schema.replacement_tool_id", "log", "schema.replacement_tool_id"),
        (MOVE, "schema.parameters", [{"from": "a", "to": "a"}], "schema.parameters[0]"),
        (MOVE, "schema.parameters", [{"from": "a", "to": "c"}, {"from": "b", "to": "c"}], "schema.parameters[1]"),
        (EXTRACTION, "legacy_flag.before.type", "string", "legacy_flag.before"),
        (EXTRACTION, "schema.parameters.2.replacement_constant.value", False, "schema.parameters"),
        (EXTRACTION, "schema.parameters.2.to", "rush", "schema.parameters[2]"),
        (REVIEW, "path", "shop *", "path"),
        (REVIEW, "kind", "flag_*", "kind"),
    ],
)
def test_an_unsound_record_is_refused_at_its_field(record, path, value, place):
    name = next(name for name, sample in FILE_OF if sample is record)
    with pytest.raises(LedgerError) as refusal:
        read(name, document(changed(record, path, value)))
    assert f"[0].{place}: " in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        (FLAGS, RENAME, changed(changed(RENAME, "canonical.name", "code"), "legacy.after.alias_of", "code")),
        (FLAGS, RENAME, changed(REQUIREDNESS | {"command": "shop order"}, "flag.name", "sku")),
        (COMMANDS, MOVE, changed(MOVE, "replacement.command", "shop past")),
        (REVIEWED, REVIEW, REVIEW | {"reason": "Again."}),
    ],
)
def test_two_records_cannot_claim_one_thing(name, first, second):
    with pytest.raises(LedgerError, match=r"\[1\]"):
        read(name, document(first, second))


def test_an_edit_keeps_the_other_records_and_the_line_endings():
    odd = dict(reversed((RENAME | {"flag": {}, "reason": "Größe"}).items()))
    text = json.dumps(document(odd, REQUIREDNESS), indent=2, ensure_ascii=False) + "\n"
    data = BOM_UTF8 + text.replace("\n", "\r\n").encode()
    records = read(FLAGS, data).records
    before, _, after = data.rpartition(b'"pending"')
    assert edited(FLAGS, data, records, Edit(consume=records[1:])) == before + b'"consumed"' + after
