from functools import cache

import pytest

from tests.probe.frameworks.environments import CURRENT, OTHER, python_with
from tests.probe.frameworks.programs import Program

SOURCE = """
    from plumbum import cli

    class Shop(cli.Application):
        verbose = cli.CountOf("-V")

    @Shop.subcommand("serve")
    class Serve(cli.Application):
        port = cli.SwitchAttr(["-p", "--port"], cli.Range(1, 65535), default=8080, envname="PORT")
        mode = cli.SwitchAttr("--mode", cli.Set("http", "https", "h2"), default="http")
        parts = cli.SwitchAttr("--parts", cli.Set("api", "ui", csv=True))
        reload = cli.Flag("--reload")
        cache = cli.Flag("--no-cache", default=True)
        key = cli.SwitchAttr("--key")
        cert = cli.SwitchAttr("--cert")

        @cli.switch("--log", str)
        def log_to(self, file): raise SystemExit("acted")

        def main(self, workers: int, folder="."): raise SystemExit("acted")

    @Shop.subcommand("stop")
    class Stop(cli.Application):
        def main(self): raise SystemExit("acted")

    main = Shop.run
"""


@cache
def program(requirements=CURRENT):
    return Program(SOURCE, python_with(*requirements))


@pytest.mark.parametrize("requirements", [CURRENT, OTHER], ids=["2.0", "1.8"])
def test_the_snapshot_and_the_real_parser_agree(requirements):
    line = "-VV serve 2 -p80 --mode HTTPS --no-cache --log x"
    refused = ["", "serve", "serve x", "serve 1 -p 0", "serve 1 --mode ftp", "serve 1 -V", "stop now"]
    replay = program(requirements).agrees([line, "serve --version", "serve 1 --parts api,ui"], refused)[line]
    bound = [replay.value_of(dest) for dest in ("verbose", "port", "mode", "cache", "log_to", "<workers>", "<folder>")]
    assert (replay.commands, bound) == (["serve"], [2, 80, "https", False, "x", 2, "."])


def test_breaks_block():
    assert program().breaks(
        ("Range(1,", "Range(1024,"),
        (', envname="PORT"', ""),
        (', "h2"', ""),
        ('"api", "ui"', '"api"'),
        ('"--reload"', '"--reload", excludes=["--no-cache"]'),
        ('"--key"', '"--key", requires=["--cert"]'),
        ('"--log", str', '"--log", str, mandatory=True'),
        ('folder="."', 'folder="site"'),
        ('"stop"', '"halt"'),
    ) == {
        "serve port: range_narrowed",
        "serve port: env_var_removed",
        "serve mode: choices_narrowed",
        "serve parts: choices_narrowed",
        "serve: group_tightened",
        "serve log: flag_became_required",
        "serve <folder>: positional_default_changed",
        "stop: command_removed",
    }


def test_internal_names_and_additions_pass():
    assert not program().breaks(
        ('reload = cli.Flag("--reload")', 'watch = cli.Flag(["-r", "--reload"], help="Watch.")'),
        ("def log_to", "def set_log"),
        ("workers: int", "count: int"),
        ('"h2"', '"h2", "h3"'),
        ("def main(self):", "def main(self, *names):"),
    )
