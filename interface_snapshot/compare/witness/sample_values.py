"""Find the words that one domain accepts and another refuses or reads differently."""

import math
from collections.abc import Iterator
from itertools import count, islice

from msgspec.structs import replace

from interface_snapshot.surface.binding.values import (
    DIRECTORY,
    EXISTING,
    MISSING,
    Domain,
    Refusal,
    dates,
    near,
    number_text,
)

_CASES = {"ignore": "any case", "lower": "lower-cased", "upper": "upper-cased"}


def differences(old: Domain, new: Domain) -> dict[Refusal | None, str]:
    """The first telling word for each cause of refusal; under None, the first that binds another value."""
    if old.accepts.converter != new.accepts.converter:
        gained_choices = old.accepts.choices is None and new.accepts.choices is not None
        if gained_choices and not old.accepts.converter and old.takes(word := _outside(old, new)):
            return {Refusal.CHOICE: word}
        return {}  # A converter can map any word to any value, so only a replay can tell.
    old, new = _without_converter(old), _without_converter(new)
    found: dict[Refusal | None, str] = {}
    for word in _probes(old, new):
        was, now = old.convert(word), new.convert(word)
        if isinstance(was, Refusal):
            continue
        if isinstance(now, Refusal):
            found.setdefault(now, word)
        elif was != now and not _equivalent(old, new, was, now):
            found.setdefault(None, word)
        if "exists" in new.accepts.path and "exists" not in old.accepts.path and word not in EXISTING:
            found.setdefault(Refusal.PATH, word)
    return found


def _without_converter(domain: Domain) -> Domain:
    return Domain(domain.type, replace(domain.accepts, converter=""))


def _equivalent(old: Domain, new: Domain, was: str, now: str) -> bool:
    """Whether a wider type only writes the value in another way."""
    if "resolve" in new.accepts.path or not old.widens_to(new):
        return False
    if old.numeric:
        return Domain("float").convert(was) == Domain("float").convert(now)
    return not new.accepts.case


def _probes(old: Domain, new: Domain) -> Iterator[str]:
    """The words that are most likely to tell the two domains apart."""
    if old.accepts.choices is not None:
        for spell in (str, str.upper, str.lower):
            yield from map(spell, old.accepts.choices)
        if old.numeric and new.integer:
            yield from (f"{choice}.0" for choice in old.accepts.choices)
        return
    if "exists" in new.accepts.path:
        yield MISSING
    if old.numeric:
        yield from ("1", "0", "-1")
        for bound in (new.accepts.minimum, new.accepts.maximum, old.accepts.minimum, old.accepts.maximum):
            yield from near(bound)
        yield from ("1.5", "1000000", "-1000000")
    yield from old.examples()
    yield from dates(old.accepts.formats) if old.type == "datetime" else ("a", "A", "yes")
    if old.accepts.path or new.accepts.path:
        is_written = old.accepts.path == ("dash",)  # No directory can be opened for that.
        yield from (path for path in EXISTING if not (is_written and path == DIRECTORY))
    if new.accepts.choices is not None:
        yield _outside(old, new)


def _outside(old: Domain, new: Domain) -> str:
    """A word of the old domain that is none of the new choices, if there is one."""
    choices = set(new.accepts.choices or ())
    # Adding one to a huge float changes nothing, so there may be no such word.
    words = islice(_distinct_words(old), len(choices) + 1)
    return next((word for word in words if word not in choices), "")


def _distinct_words(domain: Domain) -> Iterator[str]:
    """An endless run of words, which for numbers leads from a bound into the range."""
    start: float = 1
    step = 1
    if domain.accepts.minimum is not None:
        start = domain.accepts.minimum
    elif domain.accepts.maximum is not None:
        start, step = domain.accepts.maximum, -1
    for number in count(math.ceil(start) if domain.integer else start, step):
        yield number_text(number) if domain.numeric else f"other{number}"


def describe(domain: Domain) -> str:
    """The domain as findings word it."""
    accepts = domain.accepts
    parts = [domain.type if accepts.choices is None else ", ".join(accepts.choices) or "nothing"]
    if accepts.minimum is not None:
        parts += [">" if accepts.minimum_open else ">=", number_text(accepts.minimum)]
    if accepts.maximum is not None:
        parts += ["<" if accepts.maximum_open else "<=", number_text(accepts.maximum)]
    notes = ["clamped"] if accepts.clamp else []
    if accepts.case:
        notes.append(_CASES[accepts.case])
    notes += [*accepts.formats, *accepts.path]
    if notes:
        parts.append(f"({', '.join(notes)})")
    return " ".join(parts)


def lost(old: Domain, new: Domain) -> str:
    """What is no longer a choice. It leaves out what still is, so that an approval outlives later additions."""
    if old.accepts.choices is None:
        return f"any {describe(old)} but {describe(new)}"
    was, now = _without_converter(old), _without_converter(new)
    refused = [word for word in dict.fromkeys(_probes(was, now)) if was.takes(word) and not now.takes(word)]
    listed = [word for word in refused if word in old.accepts.choices]
    return ", ".join(listed or refused)
