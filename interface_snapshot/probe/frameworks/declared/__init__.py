"""What the adapters share that read typed declarations: type hints, defaults, and flags that end the run."""

from __future__ import annotations

import enum
from collections.abc import Callable, Collection, Mapping

from ...values import text


def as_default(value: object) -> object:
    """A declared value, as a parameter's `default`. A function or class is the value itself, and computes none."""
    if callable(value) and not isinstance(value, enum.Enum):
        return text.name_of(value)
    return value


def exits_on(spellings: Collection[str]) -> Callable[[list[str], str], Mapping[str, object]]:
    """A `Command.ask` that only tells which flags end the run, as `--version` does. Defaults stay as declared."""

    def ask(words: list[str], dest: str) -> Mapping[str, object]:
        if any(word in spellings for word in words):
            raise SystemExit(0)
        return {}

    return ask
