"""A small CLI for documents to be judged by."""

from msgspec.structs import replace

from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.surface.model import FORMAT, Accepts, Command, Flag, Positional, Snapshot
from interface_snapshot.surface.settings import Settings
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.scanning import Scanner

LEAF = Settings(help=("--help",))
GROUP = replace(LEAF, interspersed=False)


def option(name, *more_spellings, **fields):
    return Flag(name, "string", spellings=(f"--{name}", *more_spellings), **fields)


def switch(name, *more_spellings, **fields):
    return Flag(name, "bool", spellings=(f"--{name}", *more_spellings), arity="0", no_opt="true", **fields)


def command(path, *flags, **fields):
    return Command(path, local_flags=flags, **{"runnable": True, "settings": LEAF} | fields)


def scanner_of(*commands, **options):
    return Scanner(Surface(Snapshot(format=FORMAT, commands=commands)), Ledger(), **options)


COMMANDS = (
    command("shop", option("config", "-c"), switch("verbose", "-v"), runnable=False, settings=GROUP),
    command(
        "shop order",
        option("sku", "-s", required=True),
        option("item", "-i", hidden=True, alias_of="sku"),
        switch("rush", "-r"),
        switch("fax", deprecated="Use email."),
        option("format", accepts=Accepts(choices=("json", "csv"))),
        positionals=(Positional("notes", "string", arity="*"),),
    ),
    command("shop paint", positionals=(Positional("colour", "string", accepts=Accepts(choices=("red", "blue"))),)),
    command("shop run", settings=replace(LEAF, unknown_options=True, extra_args=True)),
    command("shop debug", hidden=True),
    command("shop opaque", unknown=("flags",)),
    command("shop listed", switch("all"), from_help=True),
)
SHOP = scanner_of(*COMMANDS, excluded=("shop plugin", "shop order --beta"))


def scan(path, text, scanner=SHOP):
    return scanner.judge(scanner.lines_in(path, text if isinstance(text, bytes) else text.encode()))


def refused(path, text):
    """The line and the word of each finding."""
    return [(finding.location.line, finding.before) for finding in scan(path, text).invalid]
