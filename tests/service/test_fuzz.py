"""Whatever a caller sends, it gets a result or a clean error."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interface_snapshot.service.errors import Code
from tests.service.builders import CURRENT, DIALECTS, Served, size, write_acme

SPELLINGS = sorted({word for command in CURRENT for flag in command.flags for word in flag.spellings})
WORDS = st.sampled_from(
    [*SPELLINGS, "--", "-", "", "a", "-qi", "-qla", "-tq", "-l=a", "--item=a", "--help", "--ite", "run"]
)
PATHS = st.sampled_from([command.path for command in CURRENT])
TEXT = PATHS | st.sampled_from(["acme::acme", "::", "acme::", "acme_ship.md", "children"]) | st.text(st.characters())
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)
BY_TYPE = {
    "string": TEXT,
    "integer": st.integers(),
    "boolean": st.booleans(),
    "array": st.lists(TEXT, max_size=3),
    "object": st.dictionaries(TEXT, TEXT, max_size=2),
}
SCOPING = ("providers", "requiredStaticRevision", "requiredStaticRevisionByProvider")


def assert_clean(result):
    json.dumps(result, ensure_ascii=False, allow_nan=False).encode()
    if "error" in result:
        assert (result["error"]["code"], result["error"]["nextAction"]) in [code.value for code in Code]
        assert size(result) < 4_096
    else:
        assert size(result) <= result["meta"]["budgets"].get("bytes", 2**20)


@settings(max_examples=400)
@given(data=st.data())
def test_any_arguments_give_a_result_or_an_error(acme, data):
    tool = data.draw(st.sampled_from(acme.service.tools()))
    schema = tool["inputSchema"]
    fitting = {name: BY_TYPE[each["type"]] for name, each in schema["properties"].items() if name not in SCOPING}
    required = {name: fitting.pop(name) for name in schema["required"]}
    arguments = data.draw(st.fixed_dictionaries(required, optional=fitting))
    assert_clean(acme.service.call(tool["name"], arguments))
    damage = data.draw(st.dictionaries(st.sampled_from(list(schema["properties"])), JSON, min_size=1, max_size=1))
    assert_clean(acme.service.call(tool["name"], arguments | damage))


@given(start=st.integers(0, 31), length=st.integers(0, 3), patch=st.text("AZaz09-_=+ é", max_size=3))
def test_an_edited_cursor_is_refused(acme, start, length, patch):
    cursor = acme.list_commands(limit=2)["nextCursor"]
    edited = cursor[:start] + patch + cursor[start + length :]
    result = acme.list_commands(limit=2, cursor=edited)
    assert "items" in result if edited == cursor else result["error"]["code"] == "CG_INPUT_INVALID"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_rewritten_line_has_nothing_left_to_mend(tmp_path, dialect):
    served = Served(**write_acme(tmp_path, dialect=dialect))

    @settings(max_examples=200)
    @given(PATHS, st.lists(WORDS, max_size=4), st.lists(WORDS, max_size=1))
    def holds(path, after, before):
        result = served.check_argv(argv=[*before, *path.split()[1:], *after])
        assert result["valid"] == all(problem["code"] == "legacy_spelling" for problem in result["problems"])
        if "rewritten" in result:
            assert served.check_argv(argv=result["rewritten"])["problems"] == []

    holds()
