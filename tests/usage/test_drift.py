"""Documented lines across two revisions."""

import pytest
from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.surface.model import Positional
from interface_snapshot.usage.drift import broken_lines, new_faults
from tests.usage.shop import LEAF, SHOP, command, option, scanner_of, switch

ABBREVIATING = replace(LEAF, abbreviations=True, unknown_options=True)
OLD = command("shop", switch("verbose"), settings=ABBREVIATING, positionals=(Positional("f", "string", arity="*"),))


def broken(new_flags, line, covering=(), old=OLD):
    reference, candidate = scanner_of(old), scanner_of(replace(old, local_flags=new_flags))
    lines = reference.lines_in("a.md", f"```\n{line}\n```".encode())
    return [finding.after for finding in broken_lines(reference, lines, candidate, covering)]


@pytest.mark.parametrize(
    ("new_flags", "line", "expected"),
    [
        ((switch("verbose"), switch("verify")), "shop --ver", ["refused"]),
        ((switch("verbose"), switch("verify")), "shop --ver <file>", ["refused"]),
        ((switch("verbose"), switch("verify")), "shop --verb", []),
        ((switch("verbose"), switch("verify")), "shop --ver --verbose=never-worked", []),
        ((switch("verbose"), switch("ver")), "shop --ver", ["read differently"]),
        ((switch("verbose"), switch("passed-on")), "shop --passed-on", ["read differently"]),
        ((switch("loud", "--verbose"),), "shop --verbose", []),
        ((option("verbose", arity="?"),), "shop --verbose a", ["read differently"]),
        ((option("verbose", arity="?"),), "shop a --verbose", []),
        ((option("verbose", arity="?", unknown=("arity",)),), "shop --verbose a", []),
    ],
)
def test_a_line_breaks_when_it_is_refused_or_bound_differently(new_flags, line, expected):
    assert broken(new_flags, line) == expected


@pytest.mark.parametrize(("flag", "expected"), [("verbose", []), ("other", ["refused"])])
def test_only_a_finding_about_the_same_words_covers_a_line(flag, expected):
    covering = [Finding("flag_removed", "shop", flag)]
    assert broken((), "shop --verbose", covering, old=replace(OLD, settings=LEAF)) == expected


def test_a_fault_is_old_wherever_it_has_moved_and_new_where_it_is_repeated():
    old = SHOP.lines_in("old.sh", b"shop order --rsuh\nshop ordre")
    new = [
        *SHOP.lines_in("old.sh", b"shop order -s a --rsuh\nshop order --rsuh"),
        *SHOP.lines_in("new.sh", b"shop ordre\nshop piant"),
    ]
    places = [(finding.location.file, finding.location.line) for finding in new_faults(SHOP, new, SHOP, old)]
    assert places == [("old.sh", 1), ("new.sh", 2)]
