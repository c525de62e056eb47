from functools import cache

import pytest

from tests.probe.frameworks.environments import CURRENT, OTHER, python_with
from tests.probe.frameworks.programs import Program

SOURCE = """
    from cleo.application import Application
    from cleo.commands.command import Command
    from cleo.helpers import argument, option
    from cleo.loaders.factory_command_loader import FactoryCommandLoader

    class Acting(Command):
        def handle(self):
            raise SystemExit("acted")

    class Publish(Acting):
        name = "publish"
        description = "Upload a package."
        aliases = ["pub"]
        arguments = [argument("package"), argument("files", optional=True, multiple=True)]
        options = [
            option("repository", "r", flag=False, default="main"),
            option("tag", flag=False, multiple=True),
            option("sign"),
        ]

    class Clear(Acting):
        name = "cache clear"
        arguments = [argument("cache", optional=True, default="all")]
        options = [option("force", "f")]

    def main():
        app = Application("shop", "1.0")
        app.add(Publish())
        app.set_command_loader(FactoryCommandLoader({"cache clear": Clear}))
        return app.run()
"""
OLD_SOURCE = '''
    from cleo import Application, Command

    class Publish(Command):
        """
        Upload a package.

        publish
            {package : Which one.}
            {--r|repository=main : Where to.}
            {--sign : Sign it.}
        """
        def handle(self):
            raise SystemExit("acted")

    def main():
        app = Application("shop", "1.0")
        app.add(Publish())
        return app.run()
'''


@cache
def program():
    return Program(SOURCE, python_with(*CURRENT))


def test_the_snapshot_and_the_real_parser_agree():
    line = "-q pub kit a b --tag x --tag=y -vv"
    accepted = ["", line, "cache clear -f", "publish --version"]
    replays = program().agrees(accepted, ["publish", "publish kit -r", "publish kit --rep x", "cache", "clear"])
    assert replays[line].commands == ["publish"]
    assert (replays[line].value_of("tag"), replays[line].value_of("<files>")) == (["x", "y"], ["a", "b"])
    assert program().surface.commands["shop cache clear"].help_page == "works"


def test_breaks_block():
    assert program().breaks(
        ('"r", flag=False, default="main"', 'flag=False, default="test"'),
        ('aliases = ["pub"]', ""),
        ('option("sign")', 'option("signed")'),
        ("flag=False, multiple=True", "flag=False"),
        ('"cache", optional=True, default="all"', '"cache"'),
    ) == {
        "publish repository: flag_shorthand_changed",
        "publish repository: flag_default_changed",
        "pub: command_alias_removed",
        "publish sign: flag_removed",
        "publish tag: flag_repeatability_changed",
        "cache clear <cache>: positional_became_required",
    }


def test_rewording_internal_names_and_additions_pass():
    edits = [("Upload", "Send"), ('"package"', '"name"'), ('option("sign")', 'option("sign"), option("dry", "d")')]
    assert not program().breaks(*edits)


@pytest.mark.slow
def test_cleo_on_clikit_is_read_and_replayed():
    old = Program(OLD_SOURCE, python_with(*OTHER))
    replays = old.agrees(["publish kit -r test -q"], ["publish", "publish kit --seal", "push"])
    assert replays["publish kit -r test -q"].value_of("repository") == "test"
    assert old.breaks(("=main", "=test"), ("{--sign", "{--seal"), ("Upload", "Send")) == {
        "publish repository: flag_default_changed",
        "publish sign: flag_removed",
    }
