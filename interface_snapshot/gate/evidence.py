"""The policy's `[evidence]`: where aliases and constants are only annotations, limit who may write them."""

from fnmatch import fnmatchcase

from interface_snapshot import limits
from interface_snapshot.errors import LifecycleError
from interface_snapshot.gate.governance import Governance
from interface_snapshot.ledger.entries import COMMANDS
from interface_snapshot.policy.places import HOMES, path_in

_GOVERNING_PATHS = tuple(home + pattern for home in HOMES for pattern in ("policy/*", "ledgers/*.json"))
_TEST_PATHS = ("tests/*", "*/tests/*", "test/*", "*/test/*")
_TEST_FILES = ("test_*.py", "*_test.py", "*_test.go", "conftest.py")


def check_evidence(governance: Governance) -> None:
    if _edits_command_ledger(governance):
        _check_bridges(governance)
    for token, allowed in governance.policy.evidence.tokens.items():
        for file in governance.fork.candidate.containing(token):
            if file not in allowed and not _is_exempt(file):
                raise LifecycleError(
                    f"{file} contains the evidence token {token!r}, which only {', '.join(allowed) or 'tests'} may "
                    "hold. Declare the alias or constant through the framework instead."
                )


def edited_bridges(governance: Governance) -> list[str]:
    """The evidence bridges that are missing, or not as the merge-base has them."""
    edited = []
    for bridge in governance.policy.evidence.bridges:
        was = governance.fork.base.read(bridge, limits.SNAPSHOT_BYTES)
        now = governance.fork.candidate.read(bridge, limits.SNAPSHOT_BYTES)
        if was is None or now is None or was.splitlines() != now.splitlines():
            edited.append(bridge)
    return edited


def _edits_command_ledger(governance: Governance) -> bool:
    edited = set(governance.approved.migrations) ^ set(governance.proposed.migrations)
    return any(migration.file == COMMANDS for migration in edited)


def _check_bridges(governance: Governance) -> None:
    for bridge in edited_bridges(governance):
        raise LifecycleError(
            f"This change edits {path_in(governance.fork.candidate, COMMANDS)}, so the evidence bridge {bridge} must "
            "exist and stay as the merge-base has it. Edit the bridge in a change of its own."
        )


def _is_exempt(file: str) -> bool:
    is_test = any(fnmatchcase(file.rpartition("/")[2], pattern) for pattern in _TEST_FILES)
    return is_test or any(fnmatchcase(file, pattern) for pattern in (*_GOVERNING_PATHS, *_TEST_PATHS))
