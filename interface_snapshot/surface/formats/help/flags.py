"""Turn the entries of a page into flags."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from interface_snapshot.surface.formats.help import annotations
from interface_snapshot.surface.formats.help.dialects import PLAIN, TYPES, Dialect
from interface_snapshot.surface.formats.help.labels import labelled
from interface_snapshot.surface.formats.help.plain_text import unwrapped
from interface_snapshot.surface.formats.help.signatures import Signature, masked
from interface_snapshot.surface.model import Accepts, Facet, Flag

_OPTIONAL_NEGATION = re.compile(r"--\[(no-?)\](.+)")
_FAMILY = re.compile(r"-[A-Z]{3,}|--\w[\w-]*-[A-Z]{3,}")  # `-NUM` and `--with-PACKAGE` stand for many spellings.
_SHOWN_DEFAULT = re.compile(r"=(true|false|'.*'|\[.*\]|-?\d[\w.]*)")
_DEFAULT_COLUMN = re.compile(r"  \(default (\S+)\)$")  # Set apart like this, a plain word is no phrase.
_PARSERS_DEFAULT = re.compile(r"\(default [^:].*\)")  # As Go prints it. Authors write "(default: x)".
_BARE_VALUE = re.compile(r"(?<=\w)\[=(\"[^\"]*\"|[a-z0-9]\w*)\]$")  # As in pflag's `--color string[="auto"]`.
_SWITCH_DEFAULTS = {
    **dict.fromkeys(("true", "on", "yes", "enabled"), "true"),
    **dict.fromkeys(("false", "off", "no", "disabled"), "false"),
}
_NO_VALUE = ("", "0", "none", "null", "unset")
_TAGGED_ARITIES = {"": "0", "boolean": "0", "count": "0", "string": "1", "number": "1", "array": "+"}


def read_flag(
    signature: Signature, description: list[str], shows_values: bool, dialect: Dialect = PLAIN
) -> Flag | None:
    """`shows_values` says whether the page prints a placeholder for each flag that takes a value."""
    text = unwrapped(description)
    signature = signature._replace(spellings=(*signature.spellings, *annotations.stated_aliases(text)))
    spellings, negations = _spellings(signature)
    if not spellings:
        return None
    arity = _arity(signature.value, dialect) if signature.value else _TAGGED_ARITIES[annotations.type_tag(text)]
    choices = annotations.stated_choices(signature.value, description, text)
    possible = annotations.possible_choices(signature.value)
    default = annotations.stated_default(text, choices or possible)
    if choices is None and default in possible:  # A default is a value, so the others are too.
        choices = possible
    if last := _DEFAULT_COLUMN.search("".join(description[-1:])):
        default = default or annotations.spelled_default(last[1])
    if dialect.shows_defaults and (shown := _SHOWN_DEFAULT.fullmatch(signature.value)):
        default = default or annotations.spelled_default(shown[1])

    unknown: list[Facet] = []
    if not signature.value and not annotations.type_tag(text) and not dialect.states_types:
        # A lower-case word after a single space may be the placeholder, or the start of the description.
        ambiguous = signature.description[:1].islower() and not signature.set_apart
        has_a_value_as_default = default.lower() not in (*_SWITCH_DEFAULTS, *_NO_VALUE)
        if ambiguous or has_a_value_as_default or not shows_values:
            unknown.append("arity")
    if unknown and choices:
        arity = "1"
    if arity == "0" and not unknown:
        choices = None
        default = _SWITCH_DEFAULTS.get(default.lower(), "")
    elif choices is None:
        unknown.append("values")

    flag = Flag(
        "",
        "bool" if arity == "0" else "string",
        default,
        arity=arity,
        accepts=Accepts(choices),
        summary=annotations.summary(description),
        unknown=tuple(unknown),
        spellings=spellings,
        negations=negations,
        no_opt=_bare_value(signature.value, arity),
        required=bool(dialect.required_tag) and dialect.required_tag in text,
    )
    if dialect.states_types:
        flag = _typed(flag, signature.value, text)
    return labelled(flag, text)


def _typed(flag: Flag, placeholder: str, text: str) -> Flag:
    """The flag with the type that its placeholder names, and with that type's zero unless it has another default."""
    name = placeholder.strip().partition("[=")[0]
    if name not in TYPES:
        return replace(flag, unknown=tuple(sorted((*flag.unknown, "types"))))
    kind, zero = TYPES[name]
    if _PARSERS_DEFAULT.search(text):
        return replace(flag, type=kind)
    if flag.default:  # Only its author says so. The parser has the zero.
        return replace(flag, type=kind, help_default=flag.default)
    return replace(flag, type=kind, default=zero)


def undeclared_flag(spelling: str) -> Flag:
    """A flag of which only this spelling is known."""
    unknown: tuple[Facet, ...] = ("arity", "required", "types", "values")
    [flag] = named([Flag("", "bool", arity="0", no_opt="true", spellings=(spelling,), unknown=unknown)])
    return flag


def named(flags: Iterable[Flag]) -> tuple[Flag, ...]:
    """The flags, named and sorted. A spelling that is declared again belongs to the first that has it."""
    taken: set[str] = set()
    by_name: dict[str, Flag] = {}
    for flag in flags:
        spellings = tuple(word for word in flag.spellings if word not in taken)
        negations = tuple(word for word in flag.negations if word not in taken)
        if not spellings:
            continue
        if spellings != flag.spellings:  # As in `-p, --style=slash`: the value was the other spelling's.
            flag = replace(flag, unknown=("arity", "values"))
        taken.update(spellings, negations)
        first = next((word for word in spellings if len(word) > 2), spellings[0])
        name = first if first.lstrip("-") in by_name else first.lstrip("-")
        shorthand = next((word[1] for word in spellings if len(word) == 2), "")
        by_name[name] = replace(flag, name=name, spellings=spellings, negations=negations, shorthand=shorthand)
    return tuple(by_name[name] for name in sorted(by_name))


def _spellings(signature: Signature) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The spellings, long ones first, and the negations."""
    spellings: list[str] = []
    negations = list(signature.negations)
    for word in signature.spellings:
        if both := _OPTIONAL_NEGATION.fullmatch(word):
            spellings.append(f"--{both[2]}")
            negations.append(f"--{both[1]}{both[2]}")
        elif word.startswith("--no-") and word.replace("--no-", "--", 1) in signature.spellings:
            negations.append(word)
        elif not _FAMILY.fullmatch(word):
            spellings.append(word)
    ordered = sorted(dict.fromkeys(spellings), key=lambda word: not word.startswith("--"))
    return tuple(ordered), tuple(dict.fromkeys(negations))


def _arity(value: str, dialect: Dialect) -> str:
    """How many words the placeholder stands for."""
    value = value.strip().replace("…", "...")
    if value in ("", "...", "=true", "=false", "[=true]", "[=false]", "count"):
        return "0"
    if value.startswith("[=") or _BARE_VALUE.search(value):
        return "?"
    if dialect.dots_repeat_flag:
        value = value.removesuffix("...")
    if dialect.brackets_hold_list:
        return "1"
    words = masked(value).split()
    optional = value.startswith("[") and not masked(value).strip("\0. ") and "|" not in value
    # In `A[,B...]` the dots stand for more within one word.
    repeated = re.search(r"(?: |^[\[<]?[\w-]+[\]>]?|[>}] ?)\.\.\.[\]>]*$", value) and not re.search(r",[^}]*$", value)
    if repeated:
        return "*" if optional else "+"
    if optional:
        return "?"
    if len(words) > 1 and re.fullmatch(r"(?:<[^<>]+> ?)+|[A-Z][A-Z0-9_ ]*", value):
        return str(len(words))
    return "1"


def _bare_value(value: str, arity: str) -> str:
    if bare := _BARE_VALUE.search(value):
        return bare[1].strip('"') or '""'
    return {"0": "true", "?": '""', "*": "[]"}.get(arity, "")
