"""Real parsers as sources of pages. Each reads a line in the order of another family of frameworks."""

import argparse
import contextlib
import io

import click
from click.testing import CliRunner

from interface_snapshot.capture.help.visits import Page


def whole_line(command):
    """click refuses an unknown flag wherever `--help` stands."""

    def answer(words):
        result = CliRunner().invoke(command, words, prog_name="shop", terminal_width=200)
        return Page(result.output, result.exit_code)

    return _fetch(answer)


def up_to_the_help(command):
    """The same parser, where nothing after `--help` is read."""
    fetch = whole_line(command)
    takes_value = {word for option in command.params if not option.is_flag for word in option.opts}

    def answer(words):
        ends = [
            at for at, word in enumerate(words) if word == "--help" and (not at or words[at - 1] not in takes_value)
        ]
        return fetch([words[: ends[0] + 1] if ends else words])[0]

    return _fetch(answer)


def help_above_all(parser: argparse.ArgumentParser):
    """argparse prints the help whatever else is on the line."""

    def answer(words):
        printed = io.StringIO()
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            try:
                parser.parse_args(words)
            except SystemExit as end:
                return Page(printed.getvalue(), end.code)
        raise AssertionError(f"`{' '.join(words)}` would run the action")

    return _fetch(answer)


def shop(*options, **settings):
    def act(**_):
        raise AssertionError("the action ran")

    return click.Command("shop", params=[click.Option(["--rush"], is_flag=True), *options], callback=act, **settings)


def _fetch(answer):
    return lambda requests: [answer(tuple(words)) for words in requests]
