"""Build a raw catalog from a snapshot."""

from collections.abc import Sequence

from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.surface.tree import Surface


def derive_catalog(surface: Surface, overlay: bytes | None, source: str, moves: Sequence[CommandMove] = ()) -> bytes:
    raise NotImplementedError
