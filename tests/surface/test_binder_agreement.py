"""The binder against the real parsers, over generated CLIs and command lines."""

import os
from random import Random

import pytest

from interface_snapshot.surface.binding.binder import bind
from tests.compare.programs import flat
from tests.compare.sketches import FRAMEWORKS, command_line, sketch
from tests.compare.sources import program

PROGRAMS = 120 * int(os.environ.get("PROPERTY_SCALE", "1"))


def bound(binding, framework):
    """The binding in the shape that `Program.run` gives."""
    levels = []
    for level, values in zip(binding.levels, binding.values(), strict=True):
        counts = {flag.slot for flag in level.command.flags if flag.repeat == "count"}
        words = {slot: held or ("0",) * (slot in counts) for slot, held in values.items()}
        values = {slot: () if held == ("false",) else flat(held) for slot, held in words.items()}
        levels.append((level.command.path.partition(" ")[2], values, level.extras))
    if framework != "argparse":
        return levels
    merged = {slot: held for _, values, _ in levels for slot, held in values.items()}
    return [(levels[-1][0], merged, [word for _, _, extras in levels for word in extras])]


def disagreements(random, drawn, real):
    for _ in range(25):
        argv, env = command_line(random, drawn, wild=True)
        binding = bind(real.surface, argv, env)
        expected, actual = real.run(argv, env), bound(binding, real.framework) if binding.valid else None
        if without_names(expected) != without_names(actual):
            yield f"{real.source}\n{argv} {env}\nreal:   {expected}\nbinder: {actual} {binding.problems}"


def without_names(levels):
    """Only the last word of a path is a command's name. A group has no extras: they go to its subcommand."""
    return levels and [(name.split(" ")[-1].lower(), values) for name, values, _ in levels] + [levels[-1][2]]


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_the_binder_accepts_and_binds_what_the_real_parser_does(framework):
    for seed in range(PROGRAMS):
        random = Random(f"{framework} {seed}")
        drawn = sketch(random)
        for disagreement in disagreements(random, drawn, program(framework, drawn)):
            pytest.fail(f"seed {seed}\n{disagreement}")
