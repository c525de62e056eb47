"""What a script may need in order to start, beyond what its project declares."""

import re

from msgspec import Struct
from msgspec.structs import replace

from interface_snapshot.projects.python.project import Project

_TRIED_ALONE = 3
_MISSING_MODULE = re.compile(r"No module named '(\w+)")
# Most environments have these, so programs import them undeclared. Those that uv makes do not.
_USUAL_PACKAGES = {
    "pip": "pip",
    "setuptools": "setuptools",
    "distutils": "setuptools",
    "pkg_resources": "setuptools<81",  # Later releases lack it.
}


class Needs(Struct, frozen=True):
    extras: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()  # Further arguments for `uv pip install`.
    dated: bool = False  # The dependencies of the commit's date.


def missing_module(complaint: str) -> str:
    """The module that Python says it could not import, or ""."""
    found = _MISSING_MODULE.search(complaint)
    return found[1] if found else ""


def remedies(project: Project, tried: Needs, missing: str, *, with_extras: bool, may_date: bool) -> list[Needs]:
    """What to try after a start with `tried` has failed, the likeliest first. `missing` is the module it lacked."""
    usual = _USUAL_PACKAGES.get(missing)
    if usual and usual not in tried.requirements:
        return [replace(tried, requirements=(*tried.requirements, usual))]
    named, others = [], []
    if with_extras and not tried.dated:
        for extra in sorted(project.extras, key=lambda name: len(project.extras[name])):  # Small ones install fastest.
            if extra in tried.extras:
                continue
            if missing and _simplified(missing) in _simplified(project.extras[extra]):
                named.append(extra)
            elif _may_serve_users(extra):
                others.append(extra)
    attempts = [_with(tried, extra) for extra in named]
    if may_date and not tried.dated:
        attempts.append(replace(tried, dated=True))
    # An import's name need not be its package's, so the other extras are tried too: a few alone, then all at once.
    attempts += [_with(tried, extra) for extra in others[:_TRIED_ALONE]]
    if len(others) > _TRIED_ALONE:
        attempts.append(_with(tried, *others))
    return attempts


def _with(needs: Needs, *extras: str) -> Needs:
    return replace(needs, extras=(*needs.extras, *extras))


def _may_serve_users(extra: str) -> bool:
    return not extra.startswith(("dev", "test", "doc", "lint", "typ", "bench", "release", "cov"))


def _simplified(text: str) -> str:
    return re.sub(r"[-_.]", "", text.lower())
