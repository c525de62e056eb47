"""What to capture, and from where."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Protocol

from msgspec import Meta, Struct

from interface_snapshot import limits

if TYPE_CHECKING:
    from interface_snapshot.git.repository import Repository

Progress = Callable[[str], None]  # Told what is being done now.
Places = dict[str, dict[str, tuple[str, int]]]  # By command path, then by parameter; "" is the command itself.

Word = Annotated[str, Meta(pattern=r"^\S+$", description="one word")]
InsidePath = Annotated[
    str,
    Meta(
        pattern=r"^(?!/|[A-Za-z]:|(.*/)?\.\.(/|$))[^\\\x00]*$",
        description="a relative path with forward slashes and no `..`",
    ),
]
Target = Annotated[str, Meta(pattern=r"^[^:\x00]+:[\w.]+$", description="module:attr or file.py:attr")]
Argv = tuple[Annotated[str, Meta(pattern=r"^[^\x00]*$")], ...]
LoopbackUrl = Annotated[
    str,
    Meta(
        pattern=r"^(http://(127\.0\.0\.1|localhost|\[::1\]):[1-9][0-9]{0,4}(/[!-~]*)?)?$",
        description="a loopback address with a port, such as http://127.0.0.1:8000/mcp",
    ),
]
VariableName = Annotated[str, Meta(pattern=r"^[^=\x00]+$")]
Variables = dict[VariableName, str]


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class SchemaSource(Table, frozen=True):
    """Where a CLI's tool catalog comes from: exactly one of `derived`, `command`, `file` and `mcp`."""

    derived: bool = False
    overlay: InsidePath = ""
    command: Argv = ()
    file: InsidePath = ""
    mcp: Argv = ()
    url: LoopbackUrl = ""  # Where the `mcp` server listens, if it speaks Streamable HTTP.


class Example(Table, frozen=True):
    """Command lines that `check` really runs at each revision."""

    run: str | tuple[str, ...]
    name: str = ""
    files: InsidePath = ""
    stdin: str = ""
    env: Variables = {}
    output: Literal["shape", "exact", "none"] = "shape"


class Cli(Table, frozen=True):
    """One gated program."""

    name: Word
    script: str | bool = True  # True is its name. With false, only `target` is used.
    environment: Literal["isolated", "current"] = "isolated"
    directory: InsidePath | tuple[InsidePath, ...] = "."
    extras: tuple[Word, ...] = ()
    python: str = ""
    env: Variables = {}
    target: Target | tuple[Target, ...] = ()
    command: Argv = ()
    file: InsidePath = ""
    adapter: InsidePath = ""
    build: Argv = ()
    executable: Argv = ()
    writable: tuple[str, ...] = ()
    pass_env: tuple[VariableName, ...] = ()
    exclude: tuple[str, ...] = ()
    timeout: Annotated[int, Meta(ge=1, le=86_400)] = limits.PROBE_SECONDS
    schema: SchemaSource | None = None
    docs: tuple[InsidePath, ...] | None = None
    example: tuple[Example, ...] = ()
    run: tuple[Literal["documents", "generated", "tests"], ...] = ("documents", "generated")
    test_command: Argv = ()
    test_requires: tuple[str, ...] | None = None

    @property
    def directories(self) -> tuple[str, ...]:
        return (self.directory,) if isinstance(self.directory, str) else self.directory

    @property
    def script_name(self) -> str:
        if isinstance(self.script, str):
            return self.script
        return self.name if self.script else ""

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.target,) if isinstance(self.target, str) else self.target

    def variables(self) -> dict[str, str]:
        """The variables that the table sets, and those of the user's that it lets through."""
        return {name: os.environ[name] for name in self.pass_env if name in os.environ} | self.env

    def grants(self, directory: Path) -> list[Path]:
        """What `writable` names, for a project in this folder."""
        return [directory / os.path.expanduser(path) for path in self.writable]

    @property
    def has_command_line(self) -> bool:
        """False for a server that has only a Schema."""
        return bool(self.script or self.target or self.command or self.file or self.executable)

    @property
    def is_python(self) -> bool:
        """Whether it may be. A revision's manifest decides, and `RevisionCapture.is_python` tells."""
        return not (self.command or self.file or self.executable)


class Tree(Protocol):
    """The files of one revision."""

    label: str
    commit: str
    immutable: bool  # False for the working tree, which is never cached.
    repository: Path
    git: "Repository"

    def files(self) -> frozenset[str]: ...

    def read(self, path: str, limit: int) -> bytes | None: ...

    def differences(self, other: Any) -> frozenset[str]: ...

    def date(self) -> str: ...

    def check_out(self, into: Path) -> None: ...
