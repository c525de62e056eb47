"""Turn a catalog's text into Python source. Whatever it holds, it stays a name or a string."""

import keyword
import re
from collections.abc import Iterable
from itertools import count

_AMBIGUOUS = ("l",)  # Linters refuse it as a name.


class Names:
    """Hands out identifiers, each once. None starts with an underscore, so none meets one of the runtime's."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken = {*reserved, *_AMBIGUOUS, *keyword.kwlist}

    def snake(self, text: str, fallback: str) -> str:
        return self._claim("_".join(_words(text, fallback)).lower())

    def camel(self, text: str, fallback: str) -> str:
        return self._claim("".join(word.capitalize() for word in _words(text, fallback)))

    def _claim(self, wanted: str) -> str:
        name = f"{wanted}_" if wanted in _AMBIGUOUS or keyword.iskeyword(wanted) else wanted
        numbers = count(2)
        while name in self._taken:
            name = f"{wanted}_{next(numbers)}"
        self._taken.add(name)
        return name


def literal(value: object) -> str:
    if isinstance(value, str):
        return f'"{_escaped(value)}"'
    if isinstance(value, tuple):
        items = ", ".join(map(literal, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    return repr(value)


def docstring(text: str, indent: str) -> list[str]:
    first, *rest = (_escaped(line.rstrip()) for line in text.strip().split("\n"))
    if not rest:
        return [f'{indent}"""{first}"""']
    return [f'{indent}"""{first}', *(indent + line if line else "" for line in rest), f'{indent}"""']


def is_plain_name(text: str) -> bool:
    return bool(re.fullmatch(r"(?![lIO]$)_?[A-Za-z][A-Za-z0-9_]*", text)) and not keyword.iskeyword(text)


def _words(text: str, fallback: str) -> list[str]:
    words = re.findall(r"[A-Za-z0-9]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", text))
    return words if words and not words[0][0].isdigit() else [fallback, *words]


def _escaped(text: str) -> str:
    return "".join('\\"' if letter == '"' else repr(letter)[1:-1] for letter in text)
