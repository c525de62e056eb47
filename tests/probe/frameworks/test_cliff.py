"""The adapter for cliff, against the real package."""

import pytest

from tests.probe.frameworks.environments import python_with
from tests.probe.frameworks.programs import Program
from tests.probe.frameworks.typed_environments import both_versions, current_python

SOURCE = '''
import sys

from cliff.app import App
from cliff.command import Command
from cliff.commandmanager import CommandManager

class Create(Command):
    """Create a volume."""

    def get_parser(self, prog_name):
        parser = super().get_parser(prog_name)
        parser.add_argument("name")
        parser.add_argument("--kind", choices=["ssd", "hdd"], default="ssd")
        parser.add_argument("--zone", type=int, default=1)
        return parser

    def take_action(self, arguments):
        raise RuntimeError("the action ran")

class Plain(Command):
    def take_action(self, arguments):
        raise RuntimeError("the action ran")

class Shell(App):
    def build_option_parser(self, description, version):
        parser = super().build_option_parser(description, version)
        parser.add_argument("--cloud")
        parser.add_argument("--region")
        return parser

    def initialize_app(self, argv):
        self.command_manager.add_command("plugin list", Plain)

def main():
    commands = CommandManager("acme.commands")
    commands.add_command("volume create", Create)
    commands.add_command("volume snapshot list", Plain)
    commands.add_legacy_command("create-volume", "volume create")
    return Shell("Manage volumes.", "1.0", commands, deferred_help=True).run(sys.argv[1:])
'''


@pytest.fixture(scope="module")
def program():
    return Program(SOURCE, current_python())


@both_versions
@pytest.mark.sampled
def test_the_snapshot_reads_lines_as_the_real_parser_does(requirements):
    full = "-v volume create a --cloud c --kind hdd"
    accepted = [full, "create-volume a", "volume snap list", "plugin list"]
    refused = ["volume", "volume create", "volume create a --kind tape", "plugin list --all"]
    replay = Program(SOURCE, python_with(*requirements)).agrees(accepted, refused)[full]
    assert (replay.commands, replay.value_of("cloud"), replay.value_of("kind")) == (["volume", "create"], "c", "hdd")


def test_each_kind_of_break_blocks(program):
    assert program.breaks(
        ('["ssd", "hdd"]', '["ssd"]'),
        ('add_argument("--region")', 'add_argument("--zone")'),
        ('"plugin list"', '"plugin show"'),
        ('commands.add_legacy_command("create-volume", "volume create")', ""),
    ) == {
        "create-volume: command_removed",
        "plugin list: command_removed",
        "region: flag_removed",
        "volume create zone: flag_removed",
        "volume create kind: choices_narrowed",
    }


def test_additions_and_inner_changes_pass(program):
    assert not program.breaks(
        ("Create a volume.", "Make one."),
        ('parser.add_argument("name")', 'parser.add_argument("name"); parser.add_argument("--size")'),
        ('add_argument("--region")', 'add_argument("--region"); parser.add_argument("--token")'),
        ("deferred_help=True", "deferred_help=False"),
        ('"acme.commands")', '"acme.commands"); commands.add_command("volume delete", Create)'),
    )
