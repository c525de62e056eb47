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


def differences(old: Domain, new: Domain) -> dict[Refusal | None, str]:
    """The first telling word for each cause of refusal; under None, the first that binds another value."""
    if old.accepts.converter != new.accepts.converter:
        if old.accepts.converter or old.accepts.choices is not None or new.accepts.choices is None:
            return {}  # A converter can map any word to any value, so nothing is certain.
        return {Refusal.CHOICE: _outside(old, new)}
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
    if old.accepts.choices is not None:
        for spell in (str, str.upper, str.lower):
            yield from map(spell, old.accepts.choices)
        yield from (f"{choice}.0" for choice in old.accepts.choices if old.numeric and new.integer)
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
    choices, low, high = set(new.accepts.choices or ()), old.accepts.minimum, old.accepts.maximum
    low, high = (bound if bound is None or not old.integer else math.ceil(bound) for bound in (low, high))
    start, step = (low, 1) if low is not None else (high, -1) if high is not None else (1, 1)
    words = (number_text(n) if old.numeric else f"other{n}" for n in count(start, step))
    # Adding one to a huge float changes nothing, so there may be no such word.
    return next((word for word in islice(words, len(choices) + 1) if word not in choices), "")


def describe(domain: Domain) -> str:
    accepts = domain.accepts
    parts = [domain.type] if accepts.choices is None else [", ".join(accepts.choices) or "nothing"]
    if accepts.minimum is not None:
        parts.append(f"{'>' if accepts.minimum_open else '>='} {number_text(accepts.minimum)}")
    if accepts.maximum is not None:
        parts.append(f"{'<' if accepts.maximum_open else '<='} {number_text(accepts.maximum)}")
    case = {"": "", "ignore": "any case", "lower": "lower-cased", "upper": "upper-cased"}[accepts.case]
    notes = [*filter(None, ("clamped" * accepts.clamp, case)), *accepts.formats, *accepts.path]
    return " ".join(parts) + (f" ({', '.join(notes)})" if notes else "")


def lost(old: Domain, new: Domain) -> str:
    """What is no longer a choice. It leaves out what still is, so that an approval outlives later additions."""
    if old.accepts.choices is None:
        return f"any {describe(old)} but {describe(new)}"
    was, now = _without_converter(old), _without_converter(new)
    accepted = (word for word in dict.fromkeys(_probes(was, now)) if isinstance(was.convert(word), str))
    refused = [word for word in accepted if isinstance(now.convert(word), Refusal)]
    return ", ".join([word for word in refused if word in old.accepts.choices] or refused)
