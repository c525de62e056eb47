"""The outcome of a line that is run only until it is parsed."""

from msgspec import UNSET, Struct

from interface_snapshot.surface.bound_values import Value

# The words in the help and the literals in the code of each parameter with custom code, by path and then by key.
Mentions = dict[str, dict[str, list[str]]]


class Parsed(Struct, frozen=True):
    """What the real parser bound, or that it refused."""

    accepted: bool | None  # None if the run could not tell.
    exited: bool = False  # A flag such as `--version` ended the run, with success.
    commands: list[str] = []
    values: dict[str, list[Value]] = {}  # By destination, one for each command on the way that has it.
    extras: list[str] = []

    def value_of(self, dest: str) -> Value:
        """What the last command with this destination bound; UNSET if none has it."""
        return self.values.get(dest, [UNSET])[-1]


UNKNOWN = Parsed(None)
