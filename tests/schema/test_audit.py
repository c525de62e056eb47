import random
from collections import Counter

import pytest

from interface_snapshot.errors import InputError
from interface_snapshot.schema.audit import audit
from interface_snapshot.schema.codegen.runtime import _find
from interface_snapshot.schema.pagination import parse_path
from tests.schema.builders import INTEGER, NULL, STRING, array, blocking, mcp, read, record

INPUTS = record(n=INTEGER, m={"anyOf": [INTEGER, NULL]}, text=STRING, free={})
OUTPUT = record(
    rows=array(record(id=INTEGER)),
    pairs=array({"prefixItems": [INTEGER, record(a=STRING)]}),
    total=INTEGER,
    blob={"type": "object"},
    page={"anyOf": [{"$ref": "#/$defs/page"}, record(other=STRING), NULL]},
) | {"$defs": {"page": record(next=STRING)}}
WINDOW = {"strategy": "window", "order": "ascending", "step": {"unit": "s", "size": 1}}


def page(name="n", **done):
    return {"strategy": "page", "index": {"parameter": name}, "done": {"kind": "empty", "rows": "rows"} | done}


def token(path):
    return {"strategy": "token", "cursor": {"parameter": "text", "from": path}, "done": {"kind": "absent_cursor"}}


def seek(path, rows="rows"):
    return token(path) | {"strategy": "seek", "done": {"kind": "empty", "rows": rows}}


def audited(block, output=OUTPUT):
    return blocking(audit(read(mcp(INPUTS, outputSchema=output, pagination=block)), ""))


@pytest.mark.parametrize(
    "block",
    [
        None,
        {"kind": "cursor", "cursor_parameter": "ghost"},
        *map(page, ["n", "m", "free"]),
        *map(token, ["page.next", "page.other", "blob.a[3].b", "rows[0].id", "pairs[0][-1].a"]),
        seek("[-1].id"),
        page(kind="total", path="total", counts="pages"),
        page(kind="short_page") | {"size": {"parameter": "m"}},
    ],
)
def test_what_is_right_or_cannot_be_decided_passes(block):
    assert audited(block) == []


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        (page("N"), ("parameter_unknown", "N", "index.parameter", "")),
        (page("text"), ("not_numeric", "text", "index.parameter", "string")),
        (
            WINDOW | {"bound": {"start": "n", "end": "text"}, "done": page()["done"]},
            ("not_numeric", "text", "bound.end", "string"),
        ),
        (token("page.last"), ("path_disproved", "", "cursor.from", "page.last")),
        (token("total.value"), ("path_disproved", "", "cursor.from", "total.value")),
        (token("rows.id"), ("path_disproved", "", "cursor.from", "rows.id")),
        (token("total[0]"), ("path_disproved", "", "cursor.from", "total[0]")),
        (token("blob[0]"), ("path_disproved", "", "cursor.from", "blob[0]")),
        (seek("[-1].id", "total"), ("rows_not_array", "", "total", "integer")),
        (seek("[-1][2]", "pairs"), ("path_disproved", "", "cursor.from", "[-1][2]")),
        (seek("[-1].id", "lines"), ("path_disproved", "", "done.rows", "lines")),
        (page(rows="total"), ("rows_not_array", "", "total", "integer")),
        (page() | {"done": {"kind": "empty"}}, ("rows_not_array", "", "the whole output", "object")),
        (page(kind="short_page"), ("size_missing", "", "", "a short_page walk")),
        (page(kind="total", path="total", counts="items"), ("size_missing", "", "", "a total of items")),
    ],
)
def test_each_mistake_is_reported_once(block, expected):
    assert audited(block) == [(f"pagination_{expected[0]}", *expected[1:])]


def test_no_output_schema_disproves_nothing():
    assert audited(seek("[-1].anything", "anywhere"), output=None) == []


@pytest.mark.parametrize(
    "block",
    [
        page() | {"strategy": "link"},
        page() | {"offset": {"parameter": "n"}},
        page() | {"index": {"parameter": "n", "start": 1.0}},
        page(kind="unchanged"),
        page(kind="total", path="total"),
        page(path="total"),
        page(rows=None),
        seek("rows[-1].id"),
        WINDOW | {"bound": {"start": "n", "end": "n"}, "done": {"kind": "empty"}},
        *map(token, ["", "$.a", "a.", "a..b", "a.0", "a[*]", "a.[0]", "a[0]b", "a\n"]),
    ],
)
def test_a_bad_shape_is_refused_on_load(block):
    with pytest.raises(InputError, match=r"tool 'find': at \$.tools\[0\].pagination"):
        audited(block)


def random_value(rng, depth=3):
    """A JSON value with no nulls and no empty containers, and the schema that describes just its shape."""
    kind = rng.choice(["object", "object", "array", "scalar"]) if depth else "scalar"
    if kind == "scalar":
        return 1, INTEGER
    parts = {key: random_value(rng, depth - 1) for key in rng.sample(["a", "b-c", "_d"], rng.randint(1, 3))}
    values, schemas = zip(*parts.values(), strict=True)
    if kind == "array":
        return list(values), {"type": "array", "prefixItems": schemas}
    return dict(zip(parts, values, strict=True)), record(**dict(zip(parts, schemas, strict=True)))


def test_the_audit_disproves_exactly_the_paths_at_which_a_generated_client_finds_nothing():
    rng = random.Random(2)
    segments = [".a", ".b-c", "._d", "[0]", "[-1]", "[2]", "[-3]"]
    verdicts = Counter()
    for _ in range(600):
        output, schema = random_value(rng)
        path = "".join(rng.choices(segments, k=rng.randint(1, 3))).removeprefix(".")
        is_found = _find(output, parse_path(path)) is not None
        assert (audited(token(path), schema) == []) == is_found, (path, output)
        verdicts[is_found] += 1
    assert min(verdicts[True], verdicts[False]) > 50


def test_a_path_that_loads_is_spelled_by_its_segments():
    rng = random.Random(2)
    pieces = ["rows", ".", ".id", "[0]", "[-1]", "[", "]", "-", "*", "é", " "]
    verdicts = Counter()
    for _ in range(600):
        path = "".join(rng.choices(pieces, k=rng.randrange(4)))
        try:
            audited(token(path))
        except InputError as refusal:
            assert f"{path!r} is not a path" in str(refusal)
            verdicts["refused"] += 1
        else:
            spelled = [f"[{part}]" if isinstance(part, int) else f".{part}" for part in parse_path(path)]
            assert "".join(spelled).removeprefix(".") == path
            verdicts["loaded"] += 1
    assert min(verdicts["refused"], verdicts["loaded"]) > 30


def test_an_audit_that_cannot_follow_the_schema_says_so():
    either = [{"anyOf": [record(**{f"a{n}": STRING}), record(**{f"b{n}": STRING})]} for n in range(11)]
    found = audit(read(mcp(INPUTS, outputSchema={"allOf": either}, pagination=page())), "")
    assert [finding.kind for finding in found] == ["pagination_not_audited"]
