"""Expand a docopt pattern into forms: flat sequences of elements, with no alternatives left in them.

    (add | remove) [--force] <name>...

gives two forms: `add`, an optional `--force` and a repeated `<name>`; and the same with `remove`.
"""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple


class Element(NamedTuple):
    kind: str  # "Command", "Argument" or "Option".
    name: str
    leaf: Any  # docopt's own object.
    required: bool = True
    repeats: bool = False


Form = tuple[Element, ...]


def forms_of(pattern: Any) -> list[Form]:
    """Every shape of line that the pattern matches."""
    kind = type(pattern).__name__.lstrip("_")
    if kind in ("Command", "Argument", "Option"):
        is_separator = pattern.name == "--"
        return [()] if is_separator else [(Element(kind, pattern.name, pattern),)]
    children = [forms_of(child) for child in pattern.children]
    if kind == "Either":
        return [form for forms in children for form in forms]
    if kind == "OneOrMore":
        return _repeated(_in_sequence(children))
    if kind == "Required":
        return _in_sequence(children)
    if kind in ("Optional", "NotRequired", "AnyOptions", "OptionsShortcut"):
        return _in_sequence([_optional(forms) for forms in children])  # `[a b]` means `[a] [b]`.
    raise TypeError(f"the pattern {kind} is new")


def _in_sequence(parts: list[list[Form]]) -> list[Form]:
    return [tuple(itertools.chain(*choice)) for choice in itertools.product(*parts)]


def _optional(forms: list[Form]) -> list[Form]:
    """A lone option or argument is marked as optional. Anything more is either there as a whole, or not at all."""
    marked = []
    may_be_empty = False
    for form in forms:
        is_lone = len(form) == 1 and (form[0].kind != "Command" or form[0].repeats)
        marked.append((form[0]._replace(required=False),) if is_lone else form)
        may_be_empty = may_be_empty or not any(element.required for element in marked[-1])
    return marked if may_be_empty else [*marked, ()]


def _repeated(forms: list[Form]) -> list[Form]:
    """Each round may take another of the forms, so their options can all occur together."""
    options = [element for form in forms for element in form if element.kind == "Option"]
    repeated = []
    for form in forms:
        others = [option._replace(required=False) for option in options if option not in form]
        repeated.append(tuple(element._replace(repeats=True) for element in (*form, *others)))
    return repeated
