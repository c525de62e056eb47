"""The adapter for traitlets, against the real package."""

import pytest

from tests.probe.frameworks.environments import python_with
from tests.probe.frameworks.programs import Program
from tests.probe.frameworks.typed_environments import both_versions, current_python

SOURCE = """
from traitlets import Bool, Enum, Int, List, Unicode, default
from traitlets.config import Application, Configurable

class Cache(Configurable):
    size = Int(10, min=0).tag(config=True)
    folder = Unicode("cache").tag(config=True)

class Trim(Application):
    keep = Int(5).tag(config=True)
    aliases = {"keep": "Trim.keep"}

class Clear(Application):
    pass

class History(Application):
    subcommands = {"trim": (Trim, "Trim it."), "clear": (lambda parent: Clear(parent=parent), "Clear it.")}

class Viewer(Application):
    classes = [Cache]
    port = Int(8888, help="Port to listen on.").tag(config=True)
    theme = Enum(["light", "dark"], default_value="light").tag(config=True)
    browser = Bool(True).tag(config=True)
    reload = Bool(True).tag(config=True)
    plugins = List(Unicode()).tag(config=True)
    title = Unicode().tag(config=True)

    @default("title")
    def _title(self):
        return "Viewer"

    aliases = {("p", "port"): "Viewer.port", "theme": "Viewer.theme", "plugin": "Viewer.plugins"}
    aliases["title"] = "Viewer.title"
    flags = {"quiet": ({"Viewer": {"browser": False}}, "Open no browser.")}
    subcommands = {"history": (History, "Manage the history.")}

    def start(self):
        raise RuntimeError("the action ran")

main = Viewer.launch_instance
"""


@pytest.fixture(scope="module")
def program():
    return Program(SOURCE, current_python())


@both_versions
@pytest.mark.sampled
def test_the_snapshot_reads_lines_as_the_real_parser_does(requirements):
    full = "a.txt -p 1 --quiet --plugin a --plugin b --Cache.size=3"
    accepted = [full, "", "history trim --keep=2", "history clear"]
    refused = ["--theme=sepia", "--port=x", "--Cache.size=-1", "history trim --keep=x", "--no-such-flag"]
    replay = Program(SOURCE, python_with(*requirements)).agrees(accepted, refused)[full]
    values = [replay.value_of(dest) for dest in ("Viewer.port", "Viewer.browser", "Viewer.plugins", "Cache.size")]
    assert (values, replay.extras) == ([1, False, ["a", "b"], 3], ["a.txt"])


def test_each_kind_of_break_blocks(program):
    assert program.breaks(
        ('("p", "port")', '"port"'),
        ('["light", "dark"]', '["light"]'),
        ("Int(10, min=0)", "Int(10, min=1)"),
        ("folder = ", "directory = "),
        ('{"browser": False}', '{"reload": False}'),
        ('return "Viewer"', 'return "Untitled"'),
        (', "plugin": "Viewer.plugins"', ""),
        ("Int(5)", "Int(6)"),
        ('"clear": ', '"wipe": '),
    ) == {
        "Cache.folder: flag_removed",
        "Cache.size: range_narrowed",
        "history clear: command_removed",
        "history trim keep: flag_default_changed",
        "plugin: flag_removed",
        "port: flag_removed",
        "port: flag_shorthand_changed",
        "quiet: flag_no_opt_changed",
        "theme: choices_narrowed",
        "title: flag_default_changed",
    }


def test_additions_and_inner_changes_pass(program):
    assert not program.breaks(
        ("Port to listen on.", "The port."),
        ('"theme": ', '"cache-size": "Cache.size", ("t", "theme"): '),
        ('["light", "dark"]', '["light", "dark", "sepia"]'),
        ("def _title(", "def _default_title("),
        ("    pass", "    force = Bool().tag(config=True)"),
    )
