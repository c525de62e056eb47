import json
import random
from codecs import BOM_UTF8

import pytest

from interface_snapshot.documents import check_depth, encode_json
from interface_snapshot.errors import InputError, LimitError
from interface_snapshot.surface.formats.reader import SnapshotReader
from tests.support import PROGRAM, capture

FLAG = {"name": "item", "type": "string"}


def cobra(*commands, **top):
    return json.dumps({"schema_version": 3, "commands": commands, **top}).encode()


def read(data):
    return SnapshotReader().read(data, "the.json")


def test_both_formats_read_the_same_however_they_are_saved(tmp_path):
    own = encode_json(capture(tmp_path, PROGRAM).snapshot)
    for clean in (own, cobra({"path": "shop"}, {"path": "shop order", "local_flags": [FLAG]})):
        document = json.loads(clean)
        document["commands"].reverse()
        resaved = BOM_UTF8 + json.dumps(document, indent="\t", sort_keys=True).replace("\n", "\r\n").encode()
        assert read(resaved) == read(clean) == read(encode_json(read(clean)))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (cobra(), "no commands"),
        (cobra({"path": "a"}, schema_version=4), "$.schema_version"),
        (cobra({"path": "a", "Hidden": True}), "unknown field `Hidden`"),
        (cobra({"path": "a"}, {"path": "a b", "local_flags": [FLAG | {"env": []}]}), "$.commands[1].local_flags[0]"),
        (cobra({"path": "a"}, {"path": "a"}), "listed twice"),
        (cobra({"path": "a"}, {"path": "b"}), "several root commands"),
        (cobra({"path": "a  b"}), "single spaces"),
        (cobra({"path": "a", "local_flags": [FLAG], "inherited_flags": [FLAG]}), "'item' twice"),
        (cobra({"path": "a", "local_flags": [FLAG | {"alias_of": "gone"}]}), "alias_of"),
        (cobra({"path": "a", "bool_const_params": {}}), "empty bool_const_params"),
        (cobra({"path": "a"}) + b"\n[]", "line 2"),
        (b'{"format": "interface-snapshot/3"}', "$.format"),
        (b'{"name": "package.json"}', "Cobra snapshot"),
        (cobra({"path": "a"}).decode().encode("utf-16"), "UTF-8"),
    ],
)
def test_a_malformed_snapshot_is_refused_with_the_place_and_the_cause(data, message):
    with pytest.raises(InputError) as refusal:
        read(data)
    assert str(refusal.value).startswith("the.json") and message in str(refusal.value)


def test_json_depth_counts_structure_and_not_text():
    check_depth(b'{"a":' * 100 + b"[" * 100 + json.dumps('\\"' + "[{" * 500).encode() + b"]" * 100 + b"}" * 100, "")
    for too_deep in (b"[[]," * 200 + b"0" + b"]" * 200, b'{"a":' * 201):
        with pytest.raises(LimitError):
            check_depth(too_deep, "")


def test_a_reader_gives_the_same_snapshot_whatever_it_read_before():
    chance, reader = random.Random(3), SnapshotReader()
    for _ in range(50):
        paths = ["shop", *(f"shop {name}" for name in chance.sample("abcdef", chance.randrange(7)))]
        commands = [{"path": path, "hidden": chance.random() < 0.2} for path in chance.choice([paths, sorted(paths)])]
        data = json.dumps({"format": "interface-snapshot/2", "commands": commands}).encode()
        assert reader.read(data, "a.json") == SnapshotReader().read(data, "a.json")
