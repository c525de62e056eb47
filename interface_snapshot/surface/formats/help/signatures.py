"""The start of a line that declares a flag: its spellings, and the placeholder of its value."""

import re
from typing import NamedTuple

_SPELLING = r"(?:--(?:\[no-?\])?[A-Za-z0-9](?:[\w.+-]*[\w+])?|-[A-Za-z0-9](?:[\w.-]*\w)?|-[?#@.:!])"
# A long spelling that runs into "…" was cut off to fit its column, so it declares nothing.
_PART = re.compile(rf"({_SPELLING})((?:[ :=\[<{{(]|\.\.\.|(?<=^-\w)…).*)?")
_SEPARATOR = re.compile(r"(?: *[,|/] *| or )(?=-[-\w?#@.:!])")
_SHORT_BEFORE_LONG = re.compile(r"^(-\w(?: ?[A-Z<]\S*(?<!,))?) (?=--\w)")  # As in docopt's `-o FILE --output=FILE`.
_SPACE_BEFORE_SPELLING = re.compile(r"(?: *[,|/] *| +)(?=-[-\w?#@])")
_COLUMN_GAP = re.compile(r"(?<!,)  +|:(?: +|$)| (?:--?|[:=]|\u2013|\u2014) ")
_MARKED_VALUE = r"(?:[A-Z][A-Z0-9_:=/.-]+(?= |$)|[\[<{]\S*)"
_MARKED_PART = rf"{_SPELLING}(?:[=\[<]\S*)?(?: {_MARKED_VALUE})?"
_BEFORE_PROSE = re.compile(rf"{_MARKED_PART}(?:(?:, ?| ?[|/] ?){_MARKED_PART})* (?=[\w(])")
_VALUE_COLUMN = re.compile(rf"{_MARKED_VALUE}(?: {_MARKED_VALUE})*(?: \S*)?|[a-z]+(?:\|[a-z-]+)+")
_PLAIN_WORD = re.compile(r"[A-Za-z]?[a-z']+[,.;:]?")
_NAME_BEFORE_SPELLINGS = re.compile(r"[A-Z][A-Z0-9_.-]*(?:, ?| )(?=--)")  # The same value as a positional.
_VERBOSITY_LEVELS = re.compile(r"^-(\w)(?:\|\1+)+")  # As in `-v|vv|vvv`.
_OPTIONAL_SPELLING = re.compile(r"\[(--[^\[\]]+)\](?=,|  )")
_BRACKETS = re.compile(r"\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}|\([^()]*\)|'[^']*'|\"[^\"]*\"")


class Signature(NamedTuple):
    spellings: tuple[str, ...]
    negations: tuple[str, ...]
    value: str  # As printed, such as " <FILE>", "=N" or "[=WHEN]".
    description: str  # The rest of the line.
    set_apart: bool  # A gap or a mark separates the description, as in a table. Prose has none.
    unfinished: bool = False  # It ends in a comma, so more spellings follow on the next line.


def read_signature(text: str, boxed: bool = False) -> Signature | None:
    """None if the text does not start as a declaration does. In a box, each spelling may have a column of its own."""
    if boxed and (name := _NAME_BEFORE_SPELLINGS.match(text)):
        text = text[name.end() :]
    if "  # " in text:  # Thor's layout: `-f, [--force]  # Overwrite`.
        text = _OPTIONAL_SPELLING.sub(r"\1", text)
    if not text.startswith("-"):
        return None
    text = _VERBOSITY_LEVELS.sub(r"-\1", text)
    cell, description = _first_column(text)
    signature = _of_cell(cell, boxed, before_gap=text[len(cell) :].startswith("  "))
    if signature is None:
        return _before_prose(text)
    while description and (wider := _with_next_column(signature, description, boxed)):
        signature, description = wider, wider.description
    return signature._replace(description=description, set_apart=bool(description))


def masked(text: str) -> str:
    """The text at the same length, with everything inside brackets and quotes blanked out."""
    inner = text
    while (outer := _BRACKETS.sub(lambda found: "\0" * len(found[0]), inner)) != inner:
        inner = outer
    return inner


def _first_column(text: str) -> tuple[str, str]:
    for gap in _COLUMN_GAP.finditer(text):
        cell = text[: gap.start()]
        if gap[0].isspace() or not re.search(r"[\[<{(]", masked(cell)):
            return cell, text[gap.end() :].strip()
    return text, ""


def _of_cell(cell: str, boxed: bool, before_gap: bool) -> Signature | None:
    spellings: list[str] = []
    negations: list[str] = []
    value = ""
    found = spellings
    for separator, part in _parts(
        _SHORT_BEFORE_LONG.sub(r"\1, ", cell.rstrip(", ")), _SPACE_BEFORE_SPELLING if boxed else _SEPARATOR
    ):
        match = _PART.fullmatch(part)
        if match is None or _is_prose(match[2] or "", before_gap):
            return None
        if separator == " / " and any(word.startswith("--") for word in spellings):  # click's `--shout / --quiet`.
            found = negations
        found.append(match[1])
        value = match[2] or value
    return Signature(tuple(spellings), tuple(negations), value, "", False, unfinished=cell.rstrip().endswith(","))


def _parts(cell: str, separators: re.Pattern[str]) -> list[tuple[str, str]]:
    """Each spelling with its value, and the separator before it."""
    parts = []
    start, before = 0, ""
    for separator in separators.finditer(masked(cell)):
        parts.append((before, cell[start : separator.start()]))
        start, before = separator.end(), separator[0]
    parts.append((before, cell[start:]))
    return parts


def _is_prose(value: str, before_gap: bool) -> bool:
    words = masked(value).split(" ")[1:]
    plain = [word for word in words if _PLAIN_WORD.fullmatch(word)]
    if any(word[-1] in ",.;:" for word in plain):
        return True
    return len(plain) > (2 if before_gap else 1)


def _before_prose(text: str) -> Signature | None:
    """A declaration that is so long that only one space is left before its description."""
    blanked = "".join(_blanked_space(pair) for pair in zip(text, masked(text), strict=True))
    found = _BEFORE_PROSE.match(blanked)
    if found is None:
        return None
    signature = _of_cell(text[: found.end() - 1], boxed=False, before_gap=False)
    return signature and signature._replace(description=text[found.end() :])


def _blanked_space(pair: tuple[str, str]) -> str:
    character, mask = pair
    return "_" if character == " " and mask == "\0" else character


def _with_next_column(signature: Signature, rest: str, boxed: bool) -> Signature | None:
    """The signature with the next column, if that holds further spellings or the value."""
    cell, description = _first_column(rest)
    is_column = rest[len(cell) :].startswith("  ") or (boxed and not description)
    if not is_column:
        return None
    if rest.startswith("-"):
        only_short = all(len(word) == 2 for word in signature.spellings)
        more = _of_cell(cell, boxed, before_gap=True)
        if more is None or not (boxed or only_short):
            return None
        spellings = signature.spellings + more.spellings
        return Signature(spellings, more.negations, more.value or signature.value, description, False)
    if signature.value or not _VALUE_COLUMN.fullmatch(cell) or re.match(r"\[(\w+( var)?:|[a-z]+\]|[A-Z]+\] )", rest):
        return None
    return signature._replace(value=f" {cell}", description=description)
