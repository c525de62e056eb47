"""What a comparison gives. These structs are also the shape of the JSON report."""

from typing import Any, Literal

from msgspec import Struct

Effect = Literal["rejected", "reparsed"]
Identity = tuple[str, str, str, str, str, str]


class Witness(Struct, frozen=True):
    """A complete command line, without the root word, that the reference accepts and the candidate does not keep."""

    argv: tuple[str, ...]
    env: dict[str, str]
    effect: Effect
    confirmed: bool = False
    seen_in: Literal["", "parsers", "programs"] = ""  # What confirmed it: both parsers, or both programs run to exit.
    stdin: str = ""
    files: tuple[str, ...] = ()  # Those that the line needs, by their names.


class Location(Struct, frozen=True):
    file: str
    line: int


class Finding(Struct, frozen=True, omit_defaults=True):
    kind: str
    path: str
    flag: str = ""  # A flag's or Schema parameter's name, or "<name>" for a positional.
    tool: str = ""
    before: str = ""
    after: str = ""
    message: str = ""  # Worded by the report.
    spelling: str = ""  # How users type `flag`.
    witness: Witness | None = None
    example: Any = None  # Tool arguments that the old Schema accepts and the new one rejects.
    detail: str = ""
    advice: str = ""  # How an allowance could spare it a record.
    location: Location | None = None
    reason: str = ""  # From the ledger record that authorizes it.
    self_approved: bool = False
    inherited: bool = False  # The base already has it against stable.
    source: str = ""  # Where the line came from that was run to find it: policy, documents, generated or tests.
    only_warns: bool = False  # Its rule blocks, but nothing was observed that a block could rest on.

    @property
    def identity(self) -> Identity:
        """What a reviewed change must name."""
        return (self.kind, self.path, self.flag, self.tool, self.before, self.after)
