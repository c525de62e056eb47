"""Read what differs between the releases of a framework, so that a part that has moved is never taken for absent.

`getattr(option, "deprecated", False)` would serve a release that has no such feature. But it would also serve, with a
smaller snapshot, one that keeps the feature under another name. These functions raise there; see runtime/releases.py.
"""

from __future__ import annotations

import functools
import inspect
from typing import Any

from ..runtime import places


def either(subject: object, *names: str) -> Any:
    """The attribute that goes by one of these names in each known release."""
    for name in names[:-1]:
        if hasattr(subject, name):
            return getattr(subject, name)
    return getattr(subject, names[-1])


def setting(subject: object, name: str, default: object, *, keyword: str = "") -> Any:
    """The attribute that holds a keyword of the constructor, or the default if the constructor has no such keyword."""
    kind: object = type(subject)
    if (keyword or name) in _keywords_of(kind):
        return getattr(subject, name)
    return getattr(subject, name, default)


def require_settings(subject: object, names: frozenset[str]) -> None:
    """Raise as `setting` would for any of these names. For a subject that others go on to read with defaults."""
    kind: object = type(subject)
    for name in names & _keywords_of(kind):
        getattr(subject, name)


def override(owner: object, name: str, value: object) -> None:
    """Set an attribute that the framework already has. A new one would have no effect."""
    getattr(owner, name)
    setattr(owner, name, value)


def is_instance(subject: object, class_name: str) -> bool:
    """Whether it belongs to a framework's class of this name, in whichever copy of that framework."""
    return any(base.__name__ == class_name and places.in_framework(base.__module__) for base in type(subject).__mro__)


@functools.cache
def _keywords_of(kind: Any) -> frozenset[str]:
    """The parameters of the constructors that the class has from its framework."""
    keywords: set[str] = set()
    for base in kind.__mro__:
        constructor = vars(base).get("__init__")
        if inspect.isfunction(constructor) and places.in_framework(base.__module__):
            keywords.update(inspect.signature(constructor).parameters)
    return frozenset(keywords)
