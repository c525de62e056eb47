"""The start of every test program: a way to write a parser as one expression, and to see what it binds."""

import argparse
import datetime  # noqa: F401
import enum
import functools
import optparse
import os  # noqa: F401
import pathlib  # noqa: F401
import typing  # noqa: F401
import uuid  # noqa: F401

import click
import typer

option, argument, Choice = click.option, click.argument, click.Choice
Format = enum.Enum("Format", {"JSON": "json", "XML": "xml"})
HIDDEN = argparse.SUPPRESS
BOTH_HELPS = {"help_option_names": ["-h", "--help"]}  # As argparse and optparse have them.
seen = []


def note(ctx, **constants):
    seen.append((ctx.command_path.partition(" ")[2], {**ctx.params, **constants}, ctx.args))


@click.pass_context
def show(ctx, **values):
    note(ctx, **values)


def command(*parts, name="shop", kind=click.Command, constants=None, context=None, **keywords):
    """A click command from option and argument decorators, and from subcommands."""
    callback = functools.partial(show, **constants) if constants else show
    made = kind(name, callback=callback, context_settings=context, **keywords)
    for part in parts:
        made.add_command(part) if isinstance(part, click.Command) else part(made)
    return made


group = functools.partial(command, kind=click.Group)


class DefaultGroup(click.Group):
    """Hands any other word to the command `default`."""

    def __init__(self, *arguments, default, **keywords):
        super().__init__(*arguments, **keywords)
        self.default_cmd_name = default

    def resolve_command(self, ctx, args):
        return super().resolve_command(ctx, args if args[0] in self.commands else [self.default_cmd_name, *args])


class FallingBack(click.Group):
    def resolve_command(self, ctx, args):
        return super().resolve_command(ctx, args if args[0] in self.commands else ["query", *args])


class QueryGroup(click.Group):
    def parse_args(self, ctx, args):
        return super().parse_args(ctx, args if not args or args[0] in self.commands else ["query", *args])


def forgiving(correct):
    """A group that looks up `correct(word, names)` in place of an unknown word."""

    class Forgiving(click.Group):
        def get_command(self, ctx, word):
            return self.commands.get(word) or self.commands.get(correct(word, list(self.commands)))

    return Forgiving


def by_prefix(word, names):
    return "".join(name for name in names if name.startswith(word))


def by_part(word, names):
    return "".join(name for name in names if word in name.split(", "))


class AtLeast(click.ParamType):
    name = "number"

    def __init__(self, least):
        self.least = least

    def convert(self, value, param, ctx):
        return int(value) if int(value) >= self.least else self.fail("too small")


class Excluding(click.Option):
    def __init__(self, *arguments, rival, **keywords):
        super().__init__(*arguments, **keywords)
        self.rival = rival

    def handle_parse_result(self, ctx, opts, args):
        if self.name in opts and self.rival in opts:
            raise click.UsageError("not both")
        return super().handle_parse_result(ctx, opts, args)


def shorter_than(limit):
    def check(value):
        if len(value) >= limit:
            raise typer.BadParameter("too long")
        return value

    return check


class Store(argparse.Action):
    def __call__(self, parser, namespace, values, option_string=None):
        setattr(namespace, self.dest, values or self.const or not option_string.startswith("--no-"))


def app(signature, **keywords):
    """A typer command from its function's parameters."""
    made, names = typer.Typer(add_completion=False, rich_markup_mode=None), {}
    exec(f"def shop(ctx: typer.Context, {signature}): note(ctx)", globals(), names)
    made.command(**keywords)(names["shop"])
    return typer.main.get_command(made)


def _built(target, steps):
    for step in steps:
        step(target)
    return target


def parser(*steps, **keywords):
    return _built(argparse.ArgumentParser(usage="shop", **keywords), steps)


def add(*names, **keywords):
    return lambda target: target.add_argument(*names, **keywords)


def defaults(**values):
    return lambda target: target.set_defaults(**values)


def exclusive(*steps, required=False):
    return lambda target: _built(target.add_mutually_exclusive_group(required=required), steps)


def subs(*steps, required=True):
    return lambda target: _built(target.add_subparsers(metavar="COMMAND", required=required), steps)


def sub(name, *steps, **keywords):
    return lambda target: _built(target.add_parser(name, **keywords), [defaults(ran=name), *steps])


def options(*declared):
    return optparse.OptionParser(option_list=declared)


make_option = optparse.make_option
