"""Whatever a reader is given, the outcome is a result or a clean error."""

import json
import tomllib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interface_snapshot.compare.engine import compare
from interface_snapshot.documents import encode_json
from interface_snapshot.errors import GateError
from interface_snapshot.gate.authorizing import Authorizer
from interface_snapshot.gate.differences import Differences, View
from interface_snapshot.ledger.entries import COMMANDS, FLAGS, REVIEWED
from interface_snapshot.ledger.lifecycle import Terms
from interface_snapshot.ledger.reading import read_ledger
from interface_snapshot.policy.file import parse_policy
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface
from tests.gate.test_trust import FULL
from tests.ledger.records import EXTRACTION, MOVE, RENAME, REQUIREDNESS, REVIEW, document
from tests.support import PROGRAM, capture

WORDS = [
    "",
    " ",
    "shop",
    "shop order",
    "shop  x",
    "item",
    "rush",
    "*",
    "-",
    "--",
    "0",
    "?",
    "...",
    "consumed",
    "\x00",
    "é",
]
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(
    st.sampled_from(WORDS) | scalars | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "present", "x"]), inner),
    max_leaves=3,
)


@st.composite
def mutated(draw, value):
    """The document with one value replaced, dropped or doubled."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 19)) == 0:
        return draw(values)
    copy = value.copy()
    key = draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
    action = draw(st.integers(0, 9))
    if action == 0:
        del copy[key]
    elif action == 1 and isinstance(copy, list):
        copy.append(copy[key])
    else:
        copy[key] = draw(mutated(copy[key]))
    return copy


@st.composite
def damaged(draw, value, encode=json.dumps):
    data = encode(draw(mutated(value))).encode()
    at = draw(st.integers(0, len(data)))
    return data[:at] + draw(st.binary(max_size=3)) + data[at + 1 :] if draw(st.integers(0, 5)) == 0 else data


def as_toml(value, top=True):
    if isinstance(value, dict):
        pairs = [f"{json.dumps(key)} = {as_toml(item, top=False)}" for key, item in value.items()]
        return "\n".join(pairs) if top else f"{{{', '.join(pairs)}}}"
    return (
        f"[{', '.join(as_toml(item, top=False) for item in value)}]" if isinstance(value, list) else json.dumps(value)
    )


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return capture(tmp_path_factory.mktemp("shop"), PROGRAM)


@settings(max_examples=400)
@given(st.data())
def test_snapshots(shop, data):
    flag = {"name": "item", "shorthand": "i", "type": "int", "default": "1", "no_opt": "2", "required": True}
    commands = [{"path": "shop", "aliases": ["s"]}, {"path": "shop order", "runnable": True, "local_flags": [flag]}]
    start = data.draw(
        st.sampled_from([json.loads(encode_json(shop.snapshot)), {"schema_version": 3, "commands": commands}])
    )
    with suppress(GateError):
        surface = Surface(SnapshotReader().read(data.draw(damaged(start)), "fuzz"))
        assert all(finding.kind == "command_alias_collision" for finding in compare(surface, surface))
        compare(shop, surface), compare(surface, shop)


@settings(max_examples=400)
@given(
    st.data(),
    st.sampled_from(
        [(FLAGS, RENAME), (FLAGS, REQUIREDNESS), (COMMANDS, MOVE), (COMMANDS, EXTRACTION), (REVIEWED, REVIEW)]
    ),
)
def test_ledgers(shop, data, sample):
    name, record = sample
    with suppress(GateError):
        ledger = read_ledger({name: (data.draw(damaged(document(record))), "fuzz")})
        differences = Differences("shop", View(shop), {"base": View(shop), "stable": View(shop)})
        assert all(
            each.compatible
            for each in Authorizer(differences, ledger, ledger, Terms()).decide(["interface"]).comparisons
        )


@settings(max_examples=400)
@given(damaged(tomllib.loads(FULL), as_toml))
def test_policies(data):
    with suppress(GateError):
        assert parse_policy(data, "fuzz").cli
