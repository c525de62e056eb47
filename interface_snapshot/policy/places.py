"""Where a revision keeps its policy and its ledgers: at the top, or inside `.interface-snapshot/`."""

from interface_snapshot.errors import PolicyError
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.ledger.entries import FILES

POLICY = "policy/interface-snapshot.toml"
GOVERNING_FILES = (POLICY, *FILES)

TOP = ""
HIDDEN_FOLDER = ".interface-snapshot/"
HOMES = (TOP, HIDDEN_FOLDER)


def home_of(tree: CommitTree) -> str:
    """The prefix of the revision's governing files; the top where it has none."""
    found = {home: [home + name for name in GOVERNING_FILES if home + name in tree.files()] for home in HOMES}
    if found[TOP] and found[HIDDEN_FOLDER]:
        raise PolicyError(
            f"{tree.label} has both {found[TOP][0]} and {found[HIDDEN_FOLDER][0]}. "
            f"Keep policy/ and ledgers/ together, either at the top or inside {HIDDEN_FOLDER}."
        )
    if found[HIDDEN_FOLDER] or HIDDEN_FOLDER.rstrip("/") in tree.files():  # As a link, which reading then refuses.
        return HIDDEN_FOLDER
    return TOP


def path_in(tree: CommitTree, name: str) -> str:
    """Where the revision keeps, or would keep, one of the governing files."""
    return home_of(tree) + name
