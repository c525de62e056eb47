"""The usage lines of a page: the flags that they declare, and the words that may be commands."""

import re
from collections.abc import Iterator, Sequence

from interface_snapshot.surface.formats.help.signatures import Signature
from interface_snapshot.surface.model import Positional

_WORD = r"[a-z][a-z0-9_:-]*"
_FLAG = re.compile(
    r"(?<![^\s\[(|{])(?P<spelling>--(?:\[no-\])?[A-Za-z0-9][\w-]*|-[A-Za-z0-9][\w-]*)(?![\w.*-])"
    r"(?P<aliases>(?:,--?[A-Za-z0-9][\w-]*)*)"
    r"(?P<value> #\d|\[?=[^\s\])|]+\]?|\[?<[^>]*>\]?| <[^>]*>(?= ?[\])|]| \[(?P=spelling))| [\w{][\w,{}-]*(?=\]))?"
)
_STANDS_FOR_FLAGS = re.compile(r"(?:^-+|-)(?:opts?|options?|flags?|args?|switches)\d?$", re.IGNORECASE)
_ANY_FLAGS = re.compile(r"\[[^\[\]]*(?:-|options?|flags?)[^\[\]]*\](?:\.\.\.)?", re.IGNORECASE)
_PART = re.compile(
    r"\[(?:OPTIONS|FLAGS|--)\]"
    r"|(?P<flag>--?\w[\w-]*)(?:[ =]<[^<>]+>(?:\.\.\.)?)?"
    r"|[<\[](?P<name>\w[\w-]*)[>\]](?:\.\.\.)?"
)
_ALTERNATIVES = re.compile(rf"[\[<{{(]?({_WORD}(?: ?[|,] ?{_WORD})+)[\]>}})]?(?: |$)")


def usage_patterns(lines: Sequence[str]) -> list[str]:
    """Each way to call the program, on one line. A pattern starts with the program's name."""
    patterns: list[str] = []
    for line in lines:
        text = re.sub(r"^(?:or:?|\$) +", "", line.strip())
        if not text:
            continue
        text = re.split(r"  +(?=[A-Za-z#])", text)[0]  # A description may follow.
        if not patterns or text.split()[0] == patterns[0].split()[0]:
            patterns.append(text)
        else:
            patterns[-1] += f" {text}"
    return patterns


def leading_words(pattern: str) -> tuple[str, ...]:
    """The literal words after the program's name, such as ("remote", "add")."""
    words = []
    for word in _ANY_FLAGS.sub("", pattern).split()[1:]:
        if not re.fullmatch(_WORD, word):
            break
        words.append(word)
    return tuple(words)


def alternatives(pattern: str) -> list[str]:
    """The words of a choice that follows the literal ones, as in `acme {push,pull}`."""
    rest = _ANY_FLAGS.sub("", pattern).split()[1 + len(leading_words(pattern)) :]
    found = _ALTERNATIVES.match(" ".join(rest))
    return re.split(r" ?[|,] ?", found[1]) if found else []


def signatures(pattern: str, single_dash_words: bool) -> Iterator[Signature]:
    """Its flags. Unless the program has `single_dash_words`, `-abc` is three switches."""
    own = pattern.partition(" -- ")[0].partition("[-- ")[0]  # What follows is for another program.
    for found in _FLAG.finditer(own):
        spelling, value = found["spelling"], found["value"] or ""
        if _STANDS_FOR_FLAGS.search(spelling):
            continue
        if spelling.startswith("--") or len(spelling) == 2 or single_dash_words:
            yield Signature((spelling, *found["aliases"].split(",")[1:]), (), _balanced(value), "", False)
        elif f"[{spelling}]" in own and _is_cluster(spelling[1:]):
            for letter in spelling[1:]:
                yield Signature((f"-{letter}",), (), "", "", False)


def demands(pattern: str, path_length: int) -> tuple[list[str], list[Positional]] | None:
    """The required flags and the positionals of a pattern that shows all of both. None if it has anything else.

    `acme copy [OPTIONS] --to <HOST> <FILE>...` requires `--to`, and one or more files.
    """
    required: list[str] = []
    positionals: list[Positional] = []
    rest = " ".join(pattern.split()[path_length:])
    for part in _PART.finditer(rest):
        if part["flag"]:
            required.append(part["flag"])
        elif part["name"]:
            is_required = part[0].startswith("<")
            arity = "*" if "..." in part[0] else "1"
            positionals.append(Positional(part["name"], "string", required=is_required, arity=arity))
    return None if _PART.sub("", rest).strip() else (required, positionals)


def _is_cluster(letters: str) -> bool:
    return letters.isalnum() and len(set(letters)) == len(letters)


def _balanced(value: str) -> str:
    return value if "[" in value else value.rstrip("]")
