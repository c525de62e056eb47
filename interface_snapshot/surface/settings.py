"""How a parser reads words, apart from the flags that it declares."""

from typing import Literal

from interface_snapshot.surface.part import Part

Dialect = Literal["click", "argparse", "optparse", "cobra"]


class Settings(Part, frozen=True):
    parser: Dialect
    interspersed: bool = True
    intermixed: bool = False
    abbreviations: bool = False
    unknown_options: bool = False
    extra_args: bool = False
    needs_args: bool = False
    chain: bool = False
    default_command: str = ""
    command_matching: tuple[Literal["case", "prefix", "underscore"], ...] = ()  # For commands' names, and not flags'.
    normalizes: tuple[Literal["case", "underscore"], ...] = ()
    prefix_chars: str = "-"
    fromfile_chars: str = ""
    help: tuple[str, ...] = ()


COBRA_SETTINGS = Settings("cobra", extra_args=True, help=("--help", "-h"))
