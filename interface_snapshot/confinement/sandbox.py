"""What every mechanism of confinement offers: start one process, and say afterwards what it was refused."""

import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, Self

_NAMED_PATHS = 3


class Sandbox:
    """The surroundings of one process. This base class confines nothing, as suits the gate's own tools."""

    def __init__(self) -> None:
        self._writes: list[str] = []
        self._connections: list[str] = []
        self.excesses: list[str] = []  # A sentence for each time that processes were killed for using too much.

    @property
    def refused_writes(self) -> list[str]:
        """The paths so far. Like the other two lists it only grows, so read it again to see what is new."""
        self._catch_up()
        return self._writes

    @property
    def refused_connections(self) -> list[str]:
        self._catch_up()
        return self._connections

    def _catch_up(self) -> None:
        """For a mechanism that does not hear of each refusal as it happens."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Release what the sandbox holds, once its process has ended."""

    def start(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], stdout: IO[bytes] | int, stderr: IO[bytes]
    ) -> "subprocess.Popen[bytes]":
        return spawn(argv, cwd, env, stdout, stderr)

    def refusal(self) -> str:
        """Sentences that name what was refused last and how to grant it, or "" if nothing was."""
        sentences = list(dict.fromkeys(self.excesses))
        if self.refused_writes:
            sentences.append(
                f"Confinement refused it a write to {_last_few(self.refused_writes)}. If it needs that, add the path "
                "or its folder to `writable = [...]` in the policy's [[cli]] table."
            )
        if self.refused_connections:
            sentences.append(
                f"Confinement refused it a connection to {_last_few(self.refused_connections)}. Only `build` in the "
                "policy's [[cli]] table may use the network, so fetch dependencies there."
            )
        return " ".join(sentences)


def spawn(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    stdout: IO[bytes] | int,
    stderr: IO[bytes],
    before_exec: Callable[[], None] | None = None,
) -> "subprocess.Popen[bytes]":
    """A process in a session of its own, with a pipe as its input."""
    return subprocess.Popen(
        argv,
        cwd=cwd,
        env=env,
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
        preexec_fn=before_exec,
    )


def _last_few(names: Sequence[str]) -> str:
    latest_first = list(dict.fromkeys(reversed(names)))
    named = ", ".join(latest_first[:_NAMED_PATHS])
    if len(latest_first) > _NAMED_PATHS:
        return f"{named} and {len(latest_first) - _NAMED_PATHS} more"
    return named
