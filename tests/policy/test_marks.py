"""What counts as a mark, and what a deprecation promises."""

from datetime import date

import pytest
from packaging.version import Version

from interface_snapshot.compare.version_steps import step_between
from interface_snapshot.policy.promises import promises_in
from interface_snapshot.surface.formats.help.labels import deprecation_notice, labelled
from interface_snapshot.surface.model import Accepts, Command, Flag

FORCE = Flag("force", "bool", arity="0", spellings=("--force", "-f"))
TWO_NAMES = Flag("force", "bool", arity="0", spellings=("--force", "--clobber"))
FORMAT = Flag("format", "string", spellings=("--format",), accepts=Accepts(choices=("json", "yaml")))
TEXT = Flag("to", "string", spellings=("--to",))
SYNC = Command("shop sync", aliases=("up",))


@pytest.mark.parametrize(
    ("subject", "text", "is_marked"),
    [
        (FORCE, "Overwrite (deprecated). It is always on.", True),
        (FORCE, "Overwrite. (DEPRECATED)", True),
        (FORCE, "Overwrite, e.g. logs (experimental) [default: off]", True),
        (FORCE, "Deprecated: --force does nothing", True),
        (FORCE, "(deprecated alias of --yes) Overwrite", True),
        (FORCE, "Overwrite. Works on Windows (experimental).", False),
        (FORCE, "Overwrite\n\nWorks on Windows (experimental)", False),
        (FORCE, "Overwrite on Windows (experimental) and Linux", False),
        (FORCE, "Overwrite (deprecated: -f)", False),
        (TWO_NAMES, "Overwrite (deprecated)", True),
        (TWO_NAMES, "Overwrite (deprecated spelling: --clobber).", False),
        (TWO_NAMES, "Overwrite, also as --clobber (deprecated)", False),
        (FORMAT, "How to print (experimental)", True),
        (FORMAT, "Print as YAML (experimental)", False),
        (TEXT, "One of tar, zip or rar (experimental)", False),
        (TEXT, "May be 'rar' (deprecated)", False),
        (TEXT, "A file or folder (deprecated)", True),
        (SYNC, "Sync it (experimental)", True),
        (SYNC, "Sync it (deprecated alias: up)", False),
        (Command("shop"), "[EXPERIMENTAL] Order things", False),
    ],
)
def test_a_label_is_about_the_whole_flag_or_command(subject, text, is_marked):
    marked = labelled(subject, text)
    assert bool(marked.deprecated or marked.experimental) == is_marked


@pytest.mark.parametrize(
    ("subject", "printed", "is_notice"),
    [
        (FORCE, "Warning: --force is deprecated.", True),
        (FORCE, "cli.py:3: DeprecationWarning: The option '--force' is deprecated", True),
        (FORCE, "Flag --force has been deprecated, use --yes", True),
        (FORCE, "\x1b[33mWARNING\x1b[0m `-f/--force` is now deprecated", True),
        (FORCE, "DEPRECATION: --force will be removed in 3.0", True),
        (FORCE, "Warning: deprecated option: --force", True),
        (FORCE, "Warning: --yes is deprecated, use --force", False),
        (FORCE, "Deprecated: use --force.", False),
        (FORCE, "Warning: --force-all is deprecated", False),
        (FORCE, "Warning: --force=all is deprecated", False),
        (FORCE, "Combining --yes with --force is deprecated", False),
        (FORCE, "--force is not deprecated", False),
        (FORCE, "Python 3.8 is deprecated", False),
        (TWO_NAMES, "--clobber is deprecated", False),
        (SYNC, "The 'sync' command is deprecated.", True),
        (SYNC, "`shop sync` has been deprecated", True),
        (SYNC, "Note: this command is deprecated", True),
        (SYNC, "Passing a list to sync is deprecated", False),
    ],
)
def test_a_notice_must_name_it_as_deprecated(subject, printed, is_notice):
    assert bool(deprecation_notice(subject, f"Starting\n{printed}\n")) == is_notice


@pytest.mark.parametrize(
    ("mark", "due"),
    [
        ("Deprecated: will be removed in 3.0.", Version("3.0")),
        ("deprecated since 1.2). To be dropped in shop v3", Version("3")),
        ("Deprecated; supported until version 2.5; use --to 9.9", Version("2.5")),
        ("Deprecated: removed in 2027.1", Version("2027.1")),
        ("Deprecated: goes away in the next major release", Version("2.0")),
        ("Deprecated: stays until 2099-03-04", date(2099, 3, 4)),
        ("Deprecated: removal on March 4, 2099", date(2099, 3, 4)),
        ("Deprecated: will be removed in Sept. 2099", date(2099, 9, 1)),
        ("Deprecated since 1.2: needs Python 3.12", None),
        ("Deprecated: will be removed, use --timeout 9.5", None),
        ("deprecated. Remove files older than 2.5 days", None),
    ],
)
def test_promises(mark, due):
    assert [promise.due for promise in promises_in(mark, Version("1.4"))] == ([due] if due else [])


def test_a_promise_is_due_with_its_version_or_on_its_day():
    [during], [after], [day] = (
        promises_in(f"removed {when}", None) for when in ("in 3.0", "after 3.0", "on 2030-01-02")
    )
    today = date(2030, 1, 1)
    assert during.is_due(Version("3.0.0a1"), today) and not during.is_due(Version("2.9"), today)
    assert after.is_due(Version("3.1"), today) and not after.is_due(Version("3.0"), today)
    assert day.is_due(None, date(2030, 1, 2)) and not day.is_due(None, today)


@pytest.mark.parametrize(
    ("old", "new", "step"),
    [("1.2.3", "1.2.4", "patch"), ("1.2", "1.3", "minor"), ("1", "2", "major"), ("0.4.1", "0.5", "major")],
)
def test_version_steps(old, new, step):
    assert step_between(Version(old).release, Version(new).release) == step
