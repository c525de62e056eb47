"""The policy's `[evidence]`: where aliases and constants are only annotations, fence in who may write them."""

from fnmatch import fnmatchcase

from interface_snapshot import limits
from interface_snapshot.errors import LifecycleError
from interface_snapshot.git.revisions import Fork
from interface_snapshot.ledger.reading import COMMANDS
from interface_snapshot.policy.file import Evidence

_EXEMPT_PATHS = ("policy/*", "ledgers/*.json", "tests/*", "*/tests/*", "test/*", "*/test/*")
_TEST_FILES = ("test_*.py", "*_test.py", "*_test.go", "conftest.py")


def check_evidence(evidence: Evidence, fork: Fork, *, edits_command_ledger: bool) -> None:
    for bridge in evidence.bridges if edits_command_ledger else ():
        was, now = (tree.read(bridge, limits.SNAPSHOT_BYTES) for tree in (fork.base, fork.candidate))
        if was is None or now is None or was.splitlines() != now.splitlines():
            raise LifecycleError(
                f"This change edits {COMMANDS}, so the evidence bridge {bridge} must exist and stay as the "
                "merge-base has it. Edit the bridge in a change of its own."
            )
    for token, allowed in evidence.tokens.items():
        for file in fork.candidate.containing(token):
            if file not in allowed and not _is_exempt(file):
                raise LifecycleError(
                    f"{file} contains the evidence token {token!r}, which only {', '.join(allowed) or 'tests'} may "
                    "hold. Declare the alias or constant through the framework instead."
                )


def _is_exempt(file: str) -> bool:
    is_test = any(fnmatchcase(file.rpartition("/")[2], pattern) for pattern in _TEST_FILES)
    return is_test or any(fnmatchcase(file, pattern) for pattern in _EXEMPT_PATHS)
