"""The adapter for absl, against the real package."""

import pytest

from tests.probe.frameworks.environments import python_with
from tests.probe.frameworks.programs import Program
from tests.probe.frameworks.typed_environments import both_versions, current_python

SOURCE = """
import enum

from absl import app, flags

class Codec(enum.Enum):
    GZIP = 1
    ZSTD = 2

flags.DEFINE_string("output", "out", "Where to write.", short_name="o")
flags.DEFINE_string("input", None, "What to read.", required=True)
flags.DEFINE_string("owner", None, "Whose it is.")
flags.DEFINE_integer("shards", 4, "How many.", lower_bound=0)
flags.DEFINE_boolean("compress", True, "Compress each shard.")
flags.DEFINE_enum("format", "csv", ["csv", "json"], "The format.")
flags.DEFINE_enum_class("codec", Codec.GZIP, Codec, "The codec.")
flags.DEFINE_multi_string("tag", [], "A tag.")
flags.DEFINE_list("columns", "a,b", "The columns.")
flags.DEFINE_boolean("fast", False, "Hurry.")
flags.DEFINE_boolean("safe", False, "Take care.")

def run(argv):
    raise RuntimeError("the action ran")

def main():
    app.run(run)
"""


@pytest.fixture(scope="module")
def program():
    return Program(SOURCE, current_python())


@both_versions
@pytest.mark.sampled
def test_the_snapshot_reads_lines_as_the_real_parser_does(requirements):
    full = "a -input i --o=d --nocompress --fast=true --codec ZSTD --tag x --tag y --columns=c,d"
    refused = ["", "--input i --shards=-1", "--input i --format xml", "--input i --out d"]
    replay = Program(SOURCE, python_with(*requirements)).agrees([full], refused)[full]
    values = [replay.value_of(dest) for dest in ("output", "compress", "tag", "columns")]
    assert (values, replay.extras) == (["d", False, ["x", "y"], ["c", "d"]], ["a"])


def test_each_kind_of_break_blocks(program):
    assert program.breaks(
        (', short_name="o"', ""),
        ('"Whose it is."', '"Whose it is.", required=True'),
        ("lower_bound=0", "lower_bound=1"),
        ('"compress", True', '"compress", False'),
        ('["csv", "json"]', '["csv"]'),
        ("ZSTD", "LZ4"),
        ('DEFINE_multi_string("tag", []', 'DEFINE_string("tag", None'),
        ("def run(", 'flags.mark_bool_flags_as_mutual_exclusive(["fast", "safe"])\ndef run('),
    ) == {
        ": group_tightened",
        "codec: choices_narrowed",
        "compress: flag_default_changed",
        "format: choices_narrowed",
        "output: flag_shorthand_changed",
        "owner: flag_became_required",
        "shards: range_narrowed",
        "tag: flag_repeatability_changed",
    }


def test_additions_and_a_rename_with_an_alias_pass(program):
    assert not program.breaks(
        ('"output", "out", "Where to write."', '"output_dir", "out", "The folder."'),
        ('"compress", True', '"pack", True'),
        ("def run(", 'flags.DEFINE_alias("output", "output_dir"); flags.DEFINE_alias("compress", "pack")\ndef run('),
        ("ZSTD = 2", "ZSTD = 2; LZ4 = 3"),
    )


def test_the_flags_are_read_beside_those_of_argparse(program):
    parser = "parser = argparse_flags.ArgumentParser(); parser.add_argument('--own')"
    mixed = program.edited(
        ("import enum", "import enum\nfrom absl.flags import argparse_flags"),
        ("app.run(run)", f"{parser}; app.run(run, flags_parser=lambda argv: parser.parse_args(argv[1:]))"),
    )
    mixed.agrees(["--input i --own a --nocompress"], ["--input i --shards=-1"])
    assert mixed.breaks(('"shards", 4', '"shards", 5')) == {"shards: flag_default_changed"}
