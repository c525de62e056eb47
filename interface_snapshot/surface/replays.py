"""A command line to put through a real parser, and what came of it."""

from typing import NamedTuple

from msgspec import UNSET, Struct

from interface_snapshot.surface.bound_values import Value

# The words in the help and the literals in the code of each parameter with custom code, by path and then by key.
Mentions = dict[str, dict[str, list[str]]]


class Trial(NamedTuple):
    """One line to replay, without the root word."""

    words: tuple[str, ...]
    env: tuple[tuple[str, str], ...] = ()
    # The destinations whose converters, callbacks and callable defaults run. None for all of them.
    armed: tuple[str, ...] | None = None


class Replay(Struct, frozen=True):
    accepted: bool | None  # None if the replay could not tell.
    exited: bool = False  # A flag such as `--version` ended the run, with success.
    commands: list[str] = []
    values: dict[str, list[Value]] = {}  # By destination, one for each command on the way that has it.
    extras: list[str] = []

    def value_of(self, dest: str) -> Value:
        """What the last command with this destination bound; UNSET if none has it."""
        return self.values.get(dest, [UNSET])[-1]


NO_REPLAY = Replay(None)
