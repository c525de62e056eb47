"""The generated snapshots that the benchmarks share."""

import json
import random
from pathlib import Path
from typing import Any

from interface_snapshot.documents import encode_json
from interface_snapshot.surface.formats.reader import SnapshotReader

Json = dict[str, Any]

REVISIONS = ("stable", "base", "current")
_VERBS = ("add", "copy", "get", "list", "move", "remove", "set", "show", "watch")


def flag(name: str, kind: str = "string", **more: object) -> Json:
    return {"name": name, "type": kind, "default": "", "required": False, "hidden": False, **more}


def command(path: str, local: list[Json], inherited: list[Json], aliases: tuple[str, ...] = ()) -> Json:
    fields = {"path": path, "runnable": True, "hidden": False, "aliases": aliases}
    return {**fields, "local_flags": local, "inherited_flags": inherited}


def tree(size: int) -> list[Json]:
    """Groups of nine leaves. Each leaf inherits 12 flags and has 2 to 12 of its own, in a mix that no other has."""
    chance, shared = random.Random(size), [flag(f"common-{number:02}") for number in range(12)]
    commands = [command("acme", shared, [])]
    for number in range(size // 10):
        group = f"acme unit{number}"
        commands.append(command(group, [], shared, (f"u{number}",)))
        for verb in _VERBS:
            names = sorted(f"key-{n}" for n in chance.sample(range(500), chance.randint(2, 12)))
            commands.append(
                command(f"{group} {verb}", [flag(n, chance.choice(("string", "int"))) for n in names], shared)
            )
    return commands


def write_snapshot(path: Path, commands: list[Json]) -> None:
    document = {"schema_version": 3, "rules": {}, "commands": sorted(commands, key=lambda each: each["path"])}
    path.write_text(json.dumps(document, indent=2), encoding="utf-8")


def write_snapshots(folder: Path, size: int) -> None:
    """The base adds a flag to one command in 50, and the candidate removes one from one in 200."""
    commands = tree(size)
    write_snapshot(folder / "stable.json", commands)
    for each in commands[2::50]:
        each["local_flags"].append(flag("newer"))
    write_snapshot(folder / "base.json", commands)
    for each in commands[5::200]:
        del each["local_flags"][0]
    write_snapshot(folder / "current.json", commands)


def own_format(folder: Path) -> None:
    for path in (folder / f"{name}.json" for name in REVISIONS):
        path.write_bytes(encode_json(SnapshotReader().read(path.read_bytes(), path.name)))
