"""The values that a real parser bound, with their JSON types, and how two of them are compared.

A value that JSON cannot hold is an object whose "$" names its kind. docs/snapshots.md lists the kinds.
"""

from typing import Any, Final

from msgspec import UNSET, field, json

from interface_snapshot.surface.part import Part

Value = Any  # Any JSON value; UNSET where the parser was not asked, or gave no answer.

KIND: Final = "$"
VARIES: Final = {KIND: "varies"}  # Another value on every run.
REFUSED: Final = {KIND: "refused"}
_NESTED: Final = {KIND: "object", "type": "nested"}


class Binds(Part, frozen=True, eq=False):
    """What the real parser gives one parameter."""

    omitted: Value = UNSET  # When the line leaves it out.
    bare: Value = UNSET  # When the flag is given without a value.
    negated: Value = UNSET  # When its `--no-x` half is given.
    # By a variable's name, then by the text that it was set to.
    variables: dict[str, dict[str, Value]] = field(default_factory=dict)
    exits: bool = False  # The bare flag ends the run at once and with success, as `--version` does.
    confirms: bool = False  # Its prompt asks for the value twice.

    def __eq__(self, other: object) -> bool:
        # By their JSON, because in Python `1 == True`.
        return isinstance(other, Binds) and _canonical(self) == _canonical(other)

    def __hash__(self) -> int:
        return hash(_canonical(self))


def pinned(first: Value, second: Value) -> Value:
    """A value that depends on the clock or the host, by what it is under each of the two pinned conditions."""
    return {KIND: "pinned", "values": [first, second]}


def kind_of(value: Value) -> str:
    """The kind of a value that JSON cannot hold; "" for any other."""
    return str(value.get(KIND, "")) if isinstance(value, dict) else ""


def identical(one: Value, other: Value) -> bool:
    if one is UNSET or other is UNSET:
        return one is other
    return _canonical(one) == _canonical(other)


def is_comparable(value: Value) -> bool:
    """Whether it says enough to tell two values apart."""
    if kind_of(value) == "object":
        return "text" in value or isinstance(value.get("fields"), dict)
    return value is not UNSET and kind_of(value) != "varies"


def is_whole(value: Value) -> bool:
    """Whether it leaves nothing out, so that two equal ones are surely the same to the program."""
    if not is_comparable(value) or _fields(value) is not None:
        return False
    if isinstance(value, dict):
        return all(map(is_whole, value.values()))
    return not isinstance(value, list) or all(map(is_whole, value))


def is_withheld(value: Value) -> bool:
    """Whether the probe left out the value or a part of it, which varies, may be a secret or is nested too deeply."""
    if isinstance(value, dict):
        return value in (VARIES, _NESTED) or any(map(is_withheld, value.values()))
    return isinstance(value, list) and any(map(is_withheld, value))


def is_empty(value: Value) -> bool:
    """Whether it is one of the values that all mean "nothing was given"."""
    return value is None or value is False or value in ("", [], {})


def differ(old: Value, new: Value, *, retyped: bool = False) -> bool:
    """Whether the program surely gets another value. `retyped` lets a number equal the text that spells it."""
    if is_empty(old) and is_empty(new):
        return False
    return _differ(old, new, retyped)


def show(value: Value) -> str:
    """The value as a finding words it."""
    match kind_of(value):
        case "":
            return _canonical(_shown_within(value)).decode()
        case "pinned":
            return " or ".join(map(show, _conditions(value)))
        case "enum":
            return str(value.get("name"))
        case "object" if "text" in value:
            return str(value["text"])
        case "object":
            return f"{value.get('type')}({show(value['fields']) if 'fields' in value else ''})"
        case "digest":
            return f"(digest {value.get('of')})"
        case kind:
            return f"({kind})"


def show_both(old: Value, new: Value) -> tuple[str, str]:
    """Two values that differ. Members of an enum that kept their name are shown with their values."""
    if kind_of(old) == kind_of(new) == "enum" and show(old) == show(new):
        return f"{show(old)} ({show(old.get('value'))})", f"{show(new)} ({show(new.get('value'))})"
    return show(old), show(new)


def _shown_within(value: Value) -> Value:
    if kind_of(value):
        return show(value)
    if isinstance(value, list):
        return [_shown_within(item) for item in value]
    if isinstance(value, dict):
        return {key: _shown_within(item) for key, item in value.items()}
    return value


def _canonical(value: Value) -> bytes:
    return json.encode(value, order="sorted")


def _conditions(value: Value) -> list[Value]:
    """What the value is under each pinned condition."""
    if kind_of(value) != "pinned":
        return [value, value]
    values = value.get("values")
    return values if isinstance(values, list) else []


def _differ(old: Value, new: Value, retyped: bool) -> bool:
    if not (is_comparable(old) and is_comparable(new)):
        return False
    kinds = (kind_of(old), kind_of(new))
    if "pinned" in kinds:
        return any(_differ(was, now, retyped) for was, now in zip(_conditions(old), _conditions(new), strict=False))
    if kinds == ("enum", "enum"):
        return _members_differ(old, new, retyped)
    if "enum" in kinds:
        # A member stands for its name as well as for its value, so that words may become an enum.
        return _enum_words(old).isdisjoint(_enum_words(new))
    if "object" in kinds:
        return _objects_differ(old, new)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) != len(new) or any(_differ(was, now, retyped) for was, now in zip(old, new, strict=True))
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() != new.keys() or any(_differ(old[key], new[key], retyped) for key in old)
    return _scalars_differ(old, new, retyped)


def _scalars_differ(old: Value, new: Value, retyped: bool) -> bool:
    if isinstance(old, bool) != isinstance(new, bool):
        return True
    if retyped and isinstance(old, str) != isinstance(new, str):
        return bool(_as_number(old) != _as_number(new))
    return bool(old != new)


def _as_number(value: Value) -> Value:
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _members_differ(old: Value, new: Value, retyped: bool) -> bool:
    """The program gets a member's value. Where that only numbers the members, it knows them by their names."""
    was, now = old.get("value"), new.get("value")
    ordinals = [bool(member.get("ordinal")) for member in (old, new)]
    if all(ordinals) or (any(ordinals) and type(was) is not type(now)):
        return str(old.get("name")).casefold() != str(new.get("name")).casefold()
    return _differ(was, now, retyped)


def _enum_words(value: Value) -> set[str]:
    meanings = [value.get("name"), value.get("value")] if kind_of(value) == "enum" else [value]
    return {_word(meaning).casefold().replace("-", "_") for meaning in meanings}


def _word(value: Value) -> str:
    return value if isinstance(value, str) else show(value)


def _objects_differ(old: Value, new: Value) -> bool:
    """The names of classes and fields are internal. What an object prints, or holds in the same field, is not."""
    was, now = (_fields(value) for value in (old, new))
    if was is not None and now is not None:
        return any(_differ(was[name], now[name], retyped=True) for name in was.keys() & now.keys())
    if was is not None or now is not None:
        other = new if now is None else old
        return other is None  # Nothing else can be held against fields.
    texts = [value["text"] if kind_of(value) == "object" else _word(value) for value in (old, new)]
    return bool(texts[0] != texts[1] and _as_number(texts[0]) != _as_number(texts[1]))


def _fields(value: Value) -> dict[str, Value] | None:
    return value["fields"] if kind_of(value) == "object" and "text" not in value else None
