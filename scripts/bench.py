"""Reproduce every figure in docs/performance.md. Name some parts to run only those. Exits 1 if a goal is missed."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench_capture import capture, executable, programs
from bench_lines import many_lines, one_line, recorded
from bench_projects import other_languages, projects, untuned
from bench_scan import scan
from bench_support import REVISIONS, Json, command, flag, own_format, tree, write_snapshot, write_snapshots
from bench_timing import Argv, Goals, folder_in, job, peak, race
from sample_project import GATE

COMPARE: Argv = (GATE, "compare", "--format=json", *(f"--{name}={name}.json" for name in REVISIONS))
LEDGERS: Argv = ("--approved-flag-migrations=pending.json", "--candidate-flag-migrations=consumed.json")
# The least that a comparison in Python can cost: start, and decode the three files.
FLOOR = """
import click, msgspec
class Flag(msgspec.Struct, frozen=True, gc=False):
    name: str; type: str; default: str = ""; required: bool = False; hidden: bool = False
class Command(msgspec.Struct, frozen=True, gc=False):
    path: str; aliases: tuple[str, ...] = (); local_flags: tuple[Flag, ...] = (); inherited_flags: tuple[Flag, ...] = ()
class Snapshot(msgspec.Struct):
    commands: tuple[Command, ...]
kept = [msgspec.json.decode(open(f"{n}.json", "rb").read(), type=Snapshot) for n in ("stable", "base", "current")]
"""
REQUIRED_FLAGS = """
import argparse
main = argparse.ArgumentParser()
for number in range({count}):
    main.add_argument(f"--{name}-{{number}}", required=True)
"""
DECODE_CATALOGS = "import msgspec; kept = [msgspec.json.decode(open(n, 'rb').read()) for n in ('old.json', 'new.json')]"


def compare(goals: Goals, scratch: Path) -> None:
    folders = {size: folder_in(scratch) for size in (1_500, 15_000)}
    for size, folder in folders.items():
        write_snapshots(folder, size)
    small, large = (job(COMPARE, folder, exits=1) for folder in folders.values())
    race(goals, "10 times the commands", large, small, 12)
    for style in ("Cobra", "own"):
        for size, folder in folders.items():
            if style == "own":
                own_format(folder)
            ours, floor = job(COMPARE, folder, exits=1), job([sys.executable, "-c", FLOOR], folder)
            race(goals, f"compare, {size:,} commands, {style} format, against the floor", ours, floor, 1.3)
        goals.record(f"compare, 15,000 commands, {style} format, peak memory", peak(COMPARE, folder), 300, "MB")


def aliases(goals: Goals, scratch: Path) -> None:
    jobs = []
    for spellings in (("a", "b", "c", "d"), ()):
        folder = folder_in(scratch)
        for name in REVISIONS:
            flags = [flag("force")] * (name != "current")
            write_snapshot(
                folder / f"{name}.json", [command("acme" + " deep" * n, flags, [], spellings) for n in range(20)]
            )
        jobs.append(job(COMPARE, folder, exits=1))
    race(goals, "20 levels of 5 spellings, against 1 spelling", jobs[0], jobs[1], 1.3)


def renamed(scratch: Path, count: int) -> Path:
    """15,000 commands, of which so many rename a flag, and the two ledgers that approve that."""
    folder, commands = folder_in(scratch), tree(15_000)
    for name in ("stable", "base"):
        write_snapshot(folder / f"{name}.json", commands)
    records: list[Json] = []
    for each in [each for each in commands if each["path"].count(" ") == 2][:count]:
        legacy = each["local_flags"][0]
        each["local_flags"].append(flag("renamed", legacy["type"]))
        legacy.update(hidden=True, alias_of="renamed")
        state = {"present": True, "type": legacy["type"], "scope": "local"}
        old = {"name": legacy["name"], "before": state, "after": state | {"hidden": True, "alias_of": "renamed"}}
        new = {"name": "renamed", "before": {"present": False}, "after": state}
        records.append({"command": each["path"], "legacy": old, "canonical": new, "reason": "One name."})
    write_snapshot(folder / "current.json", commands)
    for step in ("pending", "consumed"):
        ledger = {"version": 1, "migrations": [record | {"state": step} for record in records]}
        (folder / f"{step}.json").write_text(json.dumps(ledger, indent=2), encoding="utf-8")
    return folder


def ledgers(goals: Goals, scratch: Path) -> None:
    few, many = renamed(scratch, 1_000), renamed(scratch, 10_000)
    approved = job([*COMPARE, *LEDGERS], few)
    race(goals, "1,000 records on 15,000 commands, against no ledger", approved, job(COMPARE, few, exits=1), 2)
    race(goals, "10 times the records", job([*COMPARE, *LEDGERS], many), approved, 12)


def findings(goals: Goals, scratch: Path) -> None:
    jobs = []
    for count in (10_000, 1_000):
        folder, commands = folder_in(scratch), tree(15_000)
        write_snapshot(folder / "base.json", commands)
        for each in [each for each in commands if each["path"].count(" ") == 2][:count]:
            del each["local_flags"][0]
        write_snapshot(folder / "current.json", commands)
        jobs.append(
            job([GATE, "compare", "--format=json", "--base=base.json", "--current=current.json"], folder, exits=1)
        )
    race(goals, "10 times the findings, each with a witness", jobs[0], jobs[1], 12)


def required_flags(goals: Goals, scratch: Path) -> None:
    jobs = []
    for count in (300, 30):
        folder = folder_in(scratch)
        for name in ("base", "current"):
            (folder / "app.py").write_text(REQUIRED_FLAGS.format(name=name, count=count), encoding="utf-8")
            job([GATE, "generate", "app.py:main", "--name=acme", f"--output={name}.json"], folder)()
        jobs.append(job([GATE, "compare", "--base=base.json", "--current=current.json"], folder, exits=1))
    race(goals, "300 required flags renamed, against 30", jobs[0], jobs[1], 12)


def catalogs(goals: Goals, scratch: Path) -> None:
    folder = folder_in(scratch)
    origin = {"field_provenance": {f"f{n}": {"source": "reviewed", "candidates": [{"rank": n}] * 3} for n in range(9)}}
    safety = dict.fromkeys(("interface_mode", "availability", "effect", "risk", "confirmation", "idempotency"), "any")
    parameters = {f"key-{number}": {"type": "string", "required": False, **origin} for number in range(4)}
    tools = [
        {"canonical_path": f"t{n}", "primary_cli_path": f"t{n}", "parameters": parameters, **safety, **origin}
        for n in range(1_500)
    ]
    for name, listed in (("old", tools), ("new", tools[10:])):
        catalog = {"kind": "schema", "products": [{"id": "acme", "tools": listed}]}
        (folder / f"{name}.json").write_text(json.dumps(catalog, indent=2), encoding="utf-8")
    argv: Argv = [GATE, "schema", "compare", "--base=old.json", "--current=new.json"]
    label = f"schema compare, two catalogs of {(folder / 'old.json').stat().st_size / 1e6:.0f} MB"
    decoding = job([sys.executable, "-c", DECODE_CATALOGS], folder)
    race(goals, f"{label}, against decoding", job(argv, folder, exits=1), decoding, 3)
    goals.record(f"{label}, peak memory", peak(argv, folder), 400, "MB")


def service(goals: Goals, scratch: Path) -> None:
    goals.exit_code |= subprocess.run([sys.executable, Path(__file__).with_name("bench_service.py")]).returncode


def main() -> int:
    usual = (
        compare,
        aliases,
        ledgers,
        findings,
        required_flags,
        catalogs,
        scan,
        capture,
        executable,
        projects,
        untuned,
        other_languages,
        one_line,
        recorded,
        many_lines,
        service,
    )
    parts = {part.__name__: part for part in (*usual, programs)}
    print(f"Python {sys.version.split()[0]} on {sys.platform}, {os.cpu_count()} cores")
    goals = Goals()
    for name in sys.argv[1:] or [part.__name__ for part in usual]:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](goals, Path(scratch))
    return goals.exit_code


if __name__ == "__main__":
    sys.exit(main())
