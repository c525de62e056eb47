"""Decode JSON and TOML, with errors that name the file, the place and the cause."""

import re
from codecs import BOM_UTF8
from functools import cache
from typing import Any, TypeVar, cast

import msgspec

from interface_snapshot import limits
from interface_snapshot.errors import GateError, InputError, LimitError

T = TypeVar("T")

_ESCAPE = re.compile(rb'\\[\\"]')
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")


def check_size(size: int, limit: int, source: str) -> None:
    if size > limit:
        raise LimitError(f"{source} is larger than the limit of {limit // limits.MIB} MiB. Split or shrink it.")


def check_depth(data: bytes, source: str) -> None:
    """Refuse deep nesting with a few passes in C, before any decoder recurses into it."""
    marks = _ESCAPE.sub(b"", data).translate(_AS_BRACKETS, _NOT_STRUCTURE)
    brackets = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    for _ in range(limits.JSON_LEVELS):
        if b"[]" not in brackets:
            break
        brackets = brackets.replace(b"[]", b"")  # One pass peels one level.
    if b"[]" in brackets or b"[" * (limits.JSON_LEVELS + 1) in brackets:
        raise _too_deep(source)


def decode_json(data: bytes, shape: type[T], source: str, error: type[GateError] = InputError) -> T:
    check_depth(data, source)
    return decode_part(data.removeprefix(BOM_UTF8), shape, source, error=error)


def decode_part(
    data: bytes | msgspec.Raw, shape: type[T], source: str, at: str = "$", error: type[GateError] = InputError
) -> T:
    """Decode the value that stands at the JSON path `at`. Only its shape bounds its depth."""
    try:
        return cast("T", _decoder(cast("Any", shape)).decode(data))
    except msgspec.ValidationError as mismatch:
        raise error(f"{source}: {_explain_mismatch(mismatch, shape, at)}") from None
    except (msgspec.DecodeError, UnicodeError) as damage:
        raise error(
            f"{source}: {_explain_damage(damage, bytes(data))}. {_fix_for(bytes(data), 'one JSON value')}"
        ) from None
    except RecursionError:
        raise _too_deep(source) from None


@cache
def _decoder(shape: Any) -> "msgspec.json.Decoder[Any]":
    """Making one costs more than decoding a small value does."""
    return msgspec.json.Decoder(shape)


def parse_toml(data: bytes, source: str, error: type[GateError] = InputError) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as damage:
        raise error(f"{source}: {damage}. {_fix_for(data, 'valid TOML')}") from None


def convert(value: object, shape: type[T], source: str, at: str = "$", error: type[GateError] = InputError) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as mismatch:
        raise error(f"{source}: {_explain_mismatch(mismatch, shape, at)}") from None


def encode_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def _too_deep(source: str) -> LimitError:
    return LimitError(f"{source} is nested deeper than the limit of {limits.JSON_LEVELS} levels of JSON. Flatten it.")


def _explain_mismatch(mismatch: msgspec.ValidationError, shape: object, at: str) -> str:
    from difflib import get_close_matches

    cause, _, place = str(mismatch).partition(" - at `$")
    place = place.removesuffix("`")
    expected = _types_at(shape, place)
    allowed = [repr(value) for kind in expected for value in getattr(kind, "values", ())]
    wanted = [kind.extra_json_schema["description"] for kind in expected if getattr(kind, "extra_json_schema", None)]
    if "unknown field" in cause:
        keys = [field.encode_name for kind in expected for field in getattr(kind, "fields", ())]
        close = get_close_matches(cause.partition("`")[2][:-1].lower(), keys, n=1)
        fix = f"Did you mean `{close[0]}`?" if close else "Remove it, or correct its spelling."
    elif "missing required field" in cause:
        fix = "Add it."
    elif allowed or ("regex" in cause and wanted):
        cause, fix = cause.partition(" matching regex")[0], f"Write {' or '.join(allowed or wanted[:1])}."
    else:
        fix = "Give it a value, or leave the key out." if "got `null`" in cause else "Correct the value."
    return f"at {at}{place}: {cause}. {fix}"


def _types_at(shape: object, place: str) -> list[Any]:
    """Each type that the shape allows at a JSON path."""

    def opened(kind: Any) -> list[Any]:
        inner = [kind.type] if isinstance(kind, msgspec.inspect.Metadata) else getattr(kind, "types", ())
        return [kind, *(each for part in inner for each in opened(part))]

    kinds = opened(msgspec.inspect.type_info(shape))
    for key in re.findall(r"\[[^]]*]|[^.[]+", place):
        fields = [field.type for kind in kinds for field in getattr(kind, "fields", ()) if field.encode_name == key]
        items = [getattr(kind, name) for kind in kinds for name in ("item_type", "value_type") if hasattr(kind, name)]
        kinds = [each for kind in fields or items for each in opened(kind)]
    return kinds


def _fix_for(data: bytes, wanted: str) -> str:
    if re.search(rb"(?m)^<{7} ", data):
        return "It holds an unresolved merge conflict. For a ledger, take the base branch's side and propose again."
    return f"Save it as {wanted} in UTF-8."


def _explain_damage(damage: Exception, data: bytes) -> str:
    found = re.search(r" \(byte (\d+)\)$", str(damage))
    if not found:
        return str(damage)
    before = data[: int(found[1])]
    line, column = before.count(b"\n") + 1, len(before) - before.rfind(b"\n")
    return f"line {line}, column {column}: {str(damage)[: found.start()]}"
