"""What a flag's description states in a fixed form: its choices, its default and its type.

Anything that an author could say in other words, such as "(default: the current directory)", states nothing.
"""

import re
from collections.abc import Sequence

from interface_snapshot.surface.formats.help.plain_text import unwrapped

_SUMMARY_LENGTH = 200

_QUOTED = r"\"(?:[^\"\\]|\\.)*\"|'[^']*'|`[^`]*`"
_LIST = r"\[[^\[\]]*\]"
_VALUE = rf"{_QUOTED}|{_LIST}|[^\s\[\]()]+?"
_DEFAULTS = re.compile(
    rf"(?:[(\[]|[,;] )default(?P<link>: ?|=| = | is |s to | )(?:(?P<bracketed>{_VALUE})\.?(?=[)\]]|; |, \w+:)"
    r"|(?P<number>-?\d+(?:\.\d+)?)(?=, [a-z]| [a-z]+[)\],;]))"  # A unit or a remark may follow a number.
    rf"|\b(?:default(?: value)?(?::| is)|defaults to) (?P<sentence>{_VALUE})(?=\.?$|\. |\.? [(\[])",
    re.IGNORECASE,
)
_LITERAL = re.compile(r"[\"'`\[\d/~.<-].*|true|false", re.IGNORECASE)

_CHOICE = rf"(?:{_QUOTED}|[\w.+:/=-]*[\w+])"
# Within a sentence, as in "limited to eight choices:", the word may be about a part of the value.
_CHOICES_LEAD = r"(?:(?:possible|allowed|valid) values|(?<![a-z] )choices|(?-i:Choices)|one of|(?<=<)options)"
_CHOICES = re.compile(
    rf"\b{_CHOICES_LEAD}: ?[(\[{{]?(?P<listed>{_CHOICE}(?:(?:,? or |,? and |, ?| ?\| ?){_CHOICE}(?<!:))*?)"
    r"(?=[)\]}>]|\.?$|\. |, \w+: | default: | [(\[]default[^)])"
    r"|(?<!\S)[({](?P<piped>[\w.+-]+(?:\|[\w.+-]+)+)[)}]",
    re.IGNORECASE,
)
_BULLET = re.compile(r"- ([^\s:]+(?::[^\s:]+)*)(?::|$)")
_VALUE_CHOICES = re.compile(r"[ =\[]*[\[<{(]?([a-z0-9][\w.+-]*(?: ?[|,] ?[a-z0-9][\w.+-]*)+)[\]>})]*(?: ?\.\.\.)?")
_LONE_CHOICE = re.compile(r"[ =\[]*\{([a-z0-9][\w.+-]*)\}\]?")
_NAMES_OF_A_CHOICE = {"choice", "format", "kind", "level", "mode", "option", "style", "type"}
# A placeholder such as `<file|url>` lists kinds of value, and no values.
_KINDS_OF_VALUE = {
    *("data", "dir", "directory", "file", "filename", "glob", "host", "id", "int", "name", "num", "number"),
    *("path", "pattern", "port", "regex", "str", "string", "url", "value"),
}

_ALIASES = re.compile(r"\[(short )?alias(?:es)?: ([\w-]+(?:, [\w-]+)*)\]")
_TYPE_TAG = re.compile(r"\[(boolean|count|string|number|array)\]")
_ADDED_BY_FRAMEWORKS = re.compile(
    r" ?\[(?:(?:default|env|env var|possible values|choices|alias|aliases|short aliases): (?:[^\[\]]|\[[^\]]*\])*"
    r"|boolean|count|string|number|array|required)\]| ?\((?:default|choices|env|preset):? [^()]*\)"
)


def summary(description: Sequence[str]) -> str:
    """The first paragraph, without what frameworks add to it."""
    return _ADDED_BY_FRAMEWORKS.sub("", _first_paragraph(description)).strip()[:_SUMMARY_LENGTH]


def stated_aliases(text: str) -> list[str]:
    """The further spellings that clap appends, as in `[aliases: -x, --old]`. Its older versions omit the dashes."""
    aliases = []
    for short, listed in _ALIASES.findall(text):
        for word in listed.split(", "):
            dashes = "-" if short else "--"
            aliases.append(word if word.startswith("-") else dashes + word)
    return aliases


def _first_paragraph(description: Sequence[str]) -> str:
    paragraph = "\n".join(description).strip().partition("\n\n")[0]
    return unwrapped(paragraph.split("\n"))


def type_tag(text: str) -> str:
    """The type that yargs names in place of a placeholder, as in `[boolean]`."""
    found = _TYPE_TAG.search(text)
    return found[1] if found else ""


def stated_default(text: str, choices: Sequence[str] | None) -> str:
    """The default as a snapshot spells it, or "". Frameworks append theirs, so the last one counts."""
    for found in reversed(list(_DEFAULTS.finditer(text))):
        value = found["bracketed"] or found["number"] or found["sentence"]
        in_a_phrase = found["link"] == " "  # As in "(default behaviour)".
        if not in_a_phrase or _LITERAL.fullmatch(value) or value in (choices or ()):
            return spelled_default(value)
    return ""


def spelled_default(value: str) -> str:
    if value.startswith("[") and value.endswith("]"):
        items = [_unquoted(item.strip()) for item in value[1:-1].split(",")]
        if any(" " in item for item in items):
            return ""
        return f"[{','.join(items)}]"
    if value.lower() in ("true", "false"):
        return value.lower()
    return _unquoted(value) or '""'


def stated_choices(value: str, description: Sequence[str], text: str) -> tuple[str, ...] | None:
    """From the value's placeholder, or from the description, given both as lines and as one text."""
    choices = _bulleted_choices(description) or _listed_choices(description, text)
    if not choices and "<" not in value:
        choices = _placeholder_choices(value)
    return tuple(sorted(set(choices))) or None


def possible_choices(value: str) -> tuple[str, ...]:
    """The words of a placeholder in angle brackets, which may be values (`<json|text>`) or kinds (`<date|span>`)."""
    return tuple(sorted(set(_placeholder_choices(value)))) if "<" in value else ()


def _bulleted_choices(description: Sequence[str]) -> list[str]:
    lines = [line.strip() for line in description]
    if "Possible values:" not in lines:
        return []
    choices = []
    first = lines.index("Possible values:") + 1
    for line in description[first:]:
        if not line.strip():
            break
        is_outermost = line.find("-") == description[first].find("-")
        if is_outermost and (bullet := _BULLET.match(line.strip())):
            choices.append(bullet[1])
    return choices


def _listed_choices(description: Sequence[str], text: str) -> list[str]:
    """A later paragraph may list the choices of something else, so there only a list in brackets counts."""
    end = len(_first_paragraph(description))
    found = [match for match in _CHOICES.finditer(text) if match.start() < end or text[match.start() - 1] in "(["]
    if not found:
        return []
    if piped := found[-1]["piped"]:
        return _unless_kinds(piped.split("|"))
    words = re.findall(_CHOICE, found[-1]["listed"])
    if len(words) > 2 and words[-2] in ("or", "and") and not found[-1]["listed"].endswith(f", {words[-1]}"):
        del words[-2]
    return [_unquoted(word) for word in words]


def _placeholder_choices(value: str) -> list[str]:
    if lone := _LONE_CHOICE.fullmatch(value):
        return [] if lone[1] in _NAMES_OF_A_CHOICE else _unless_kinds([lone[1]])
    found = _VALUE_CHOICES.fullmatch(value)
    if found is None or "..." in found[1]:
        return []
    words = re.split(r" ?[|,] ?", found[1])
    if "{" in value:
        return words
    return [] if "," in value else _unless_kinds(words)


def _unless_kinds(words: list[str]) -> list[str]:
    return words if _KINDS_OF_VALUE.isdisjoint(words) else []


def _unquoted(value: str) -> str:
    return value[1:-1] if re.fullmatch(_QUOTED, value) else value
