"""A command's settings as `interface-snapshot/1` stores them: with a parser's name in place of its traits."""

from functools import lru_cache
from typing import Any, Literal

from msgspec.structs import asdict

from interface_snapshot.surface.part import Part
from interface_snapshot.surface.settings import Settings

# What each name stood for. argparse is that of Python 3.11.7, without any refinement.
_TRAITS: dict[str, dict[str, Any]] = {
    "click": {"checks_last_value_only": True},
    "optparse": {"adds_to_default": True},
    "cobra": {"finds_command_first": True, "short_equals": True, "switch_values": True},
    "argparse": {
        "two_pass": True,
        "short_equals": True,
        "dash_values": False,
        "negative_numbers": "plain",
        "adds_to_default": True,
        "requires_exact_flag": True,
    },
}


class SettingsV1(Part, frozen=True):
    parser: Literal["click", "argparse", "optparse", "cobra"]
    interspersed: bool = True
    intermixed: bool = False
    abbreviations: bool = False
    unknown_options: bool = False
    extra_args: bool = False
    needs_args: bool = False
    chain: bool = False
    default_command: str = ""
    command_matching: tuple[Literal["case", "prefix", "underscore"], ...] = ()
    normalizes: tuple[Literal["case", "underscore"], ...] = ()
    prefix_chars: str = "-"
    fromfile_chars: str = ""
    help: tuple[str, ...] = ()


COBRA_SETTINGS_V1 = SettingsV1("cobra", extra_args=True, help=("--help", "-h"))  # Where a command states none.


@lru_cache(maxsize=256)
def upgrade_settings(stored: SettingsV1) -> Settings:
    """The same settings, with the traits that the parser's name stood for."""
    chosen = asdict(stored)
    framework = chosen.pop("parser")
    return Settings(framework=framework, **_TRAITS[framework], **chosen)
