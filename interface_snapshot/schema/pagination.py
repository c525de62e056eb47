"""The shape of a `pagination` block, and the grammar of its paths."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from interface_snapshot.documents import convert

Block = dict[str, Any]  # Valid, with its defaults filled in.
Path = tuple[str | int, ...]
Name = Annotated[str, Meta(min_length=1)]

_KEY = r"[A-Za-z_][A-Za-z0-9_-]*"
_INDEX = r"\[(-?[0-9]{1,18})\]"
_PATH = re.compile(rf"(?:{_KEY}|{_INDEX})(?:\.{_KEY}|{_INDEX})*")
_SEGMENT = re.compile(rf"({_KEY})|{_INDEX}")
_PARAMETER_PLACES = (
    *((role, "parameter") for role in ("index", "offset", "cursor", "size")),
    ("bound", "start"),
    ("bound", "end"),
)


def parse_path(text: str) -> Path:
    if not _PATH.fullmatch(text):
        raise ValueError(f"{text!r} is not a path of keys and indexes, such as `paging.next` or `items[-1].id`")
    return tuple(key or int(index) for key, index in _SEGMENT.findall(text))


class _Closed(Struct, forbid_unknown_fields=True):
    pass


class _Named(_Closed):
    parameter: Name


class _Index(_Named):
    start: int = 1


class _Cursor(_Named, rename={"source": "from"}):
    source: str

    def __post_init__(self) -> None:
        parse_path(self.source)


class _Bound(_Closed):
    start: Name
    end: Name

    def __post_init__(self) -> None:
        if self.start == self.end:
            raise ValueError("`start` and `end` must be two different parameters")


class _Step(_Closed):
    unit: Literal["us", "ms", "s"]
    size: Annotated[int, Meta(ge=0)]


class _Done(_Closed):
    kind: str
    rows: str | UnsetType = UNSET
    path: str | UnsetType = UNSET
    counts: Literal["pages", "items"] | UnsetType = UNSET

    def __post_init__(self) -> None:
        is_total = self.kind == "total"
        stated = [field for field in (self.path, self.counts) if field is not UNSET]
        if len(stated) != (2 if is_total else 0):
            raise ValueError("the kind `total` needs both `path` and `counts`, and no other kind has either")
        for path in (self.rows, self.path):
            if path is not UNSET:
                parse_path(path)


class _Strategy(_Closed, tag_field="strategy", kw_only=True):
    terminators: ClassVar[tuple[str, ...]] = ("total", "short_page", "empty")

    done: _Done
    size: _Named | UnsetType = UNSET

    def __post_init__(self) -> None:
        if self.done.kind not in self.terminators:
            raise ValueError(f"with this strategy, `done.kind` is one of {', '.join(self.terminators)}")


class _Page(_Strategy, tag="page"):
    index: _Index


class _Offset(_Strategy, tag="offset"):
    offset: _Named


class _Token(_Strategy, tag="token"):
    terminators = ("absent_cursor", "empty")

    cursor: _Cursor


class _Seek(_Strategy, tag="seek"):
    terminators = ("short_page", "empty", "unchanged")

    cursor: _Cursor

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.cursor.source.startswith("[-1]"):
            raise ValueError("a seek's `cursor.from` starts at the row array, so it begins with `[-1]`")


class _Window(_Strategy, tag="window"):
    terminators = ("empty",)

    bound: _Bound
    order: Literal["ascending", "descending"]
    step: _Step


_STRATEGIES: Any = _Page | _Offset | _Token | _Seek | _Window


def read_block(value: object, source: str, at: str) -> Block | None:
    if value is None:
        return None
    if isinstance(value, dict) and "kind" in value and "strategy" not in value:
        stated = {key: text for key, text in value.items() if text is not None}
        return convert(stated, dict[str, str], source, at)  # The Cobra catalog's own form.
    block: Block = msgspec.to_builtins(convert(value, _STRATEGIES, source, at))
    return block


def is_walkable(block: Block) -> bool:
    return "strategy" in block


def is_rowless(block: Block) -> bool:
    return "rows" not in block["done"] and block["done"]["kind"] in ("total", "absent_cursor")


def rows_path(block: Block) -> Path:
    return parse_path(block["done"]["rows"]) if "rows" in block["done"] else ()


def named_parameters(block: Block) -> dict[str, str]:
    """Each place in a walkable block that names a parameter, such as `size.parameter`, with that name."""
    return {f"{role}.{key}": block[role][key] for role, key in _PARAMETER_PLACES if role in block}


def rename_in_block(block: Block, names: Mapping[str, str]) -> Block:
    renamed = dict(block)
    if not is_walkable(block):
        if block.get("cursor_parameter") in names:
            renamed["cursor_parameter"] = names[block["cursor_parameter"]]
        return renamed
    for role, key in _PARAMETER_PLACES:
        if role in block and block[role][key] in names:
            renamed[role] = renamed[role] | {key: names[block[role][key]]}
    return renamed
