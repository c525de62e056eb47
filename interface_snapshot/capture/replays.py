"""What a program's real parser made of one command line."""

from msgspec import Struct


class Replay(Struct):
    accepted: bool | None  # None if the replay could not tell.
    commands: list[str] = []
    values: dict[str, list[str]] = {}
    extras: list[str] = []
