"""What a layout of help means by what it prints, and by what it leaves out.

The reader finds entries, lists and usage lines by their shape alone, on any page. Their meaning can depend on who
printed them: `--glob <GLOB>...` takes several values in clap 4, and one value at a time in clap 2. A page that bears
the mark of no dialect is read as `PLAIN`, which assumes nothing.
"""

import re
from typing import NamedTuple


class Dialect(NamedTuple):
    name: str
    mark: str = ""  # A pattern that its pages match.
    states_types: bool = False  # A placeholder such as `int` is the type, and a default of zero is left out.
    exact_usage: bool = False  # The usage line shows each required flag and each positional.
    required_tag: str = ""  # It ends the description of each required flag.
    shows_defaults: bool = False  # `--watch=false:` has the default where others have a placeholder.
    clusters: bool = True  # `-ab` is `-a -b`.
    dots_repeat_flag: bool = False  # `<GLOB>...` says that the flag may be given again.
    brackets_hold_list: bool = False  # `[String]` is a list in one word, and no optional value.


PLAIN = Dialect("plain")

# The first whose mark a page bears is its dialect.
DIALECTS = (
    Dialect("clap 2 and 3", r"^USAGE:\n {4}\S[\s\S]*^(FLAGS|OPTIONS):$", exact_usage=True, dots_repeat_flag=True),
    Dialect(
        "clap 4",
        r"--help\s+Print help\b|^Usage: .* \[OPTIONS\][\s\S]*^ +(-\w, )?--[\w-]+ <[A-Z_]+>",
        exact_usage=True,
    ),
    Dialect(
        "Cobra",
        r"--help +(help for \S|Show help for command)|^Global Flags:$|^Use \".* \[command\] --help\"",
        states_types=True,
    ),
    Dialect("Go's flag", r"^  -\w[\w.-]*( \S+)?\n {4}\t|^Usage of .*:\n  -\w", states_types=True, clusters=False),
    Dialect("kubectl", r"^ +(-\w, )?--[\w-]+=(true|false|'.*'|\[.*\]|-?\d\w*):", shows_defaults=True),
    Dialect("yargs", r"--help +Show help +\[boolean\]", required_tag="[required]"),
    Dialect("optionator", r"^ +(-\w, )?--[\w-]+ (\w+::)?(String|Int|Object)  ", brackets_hold_list=True),
)

# Where a dialect states types: by placeholder, the type and the default that goes without saying.
TYPES = {
    "": ("bool", "false"),
    "string": ("string", '""'),
    "duration": ("duration", "0s"),
    **dict.fromkeys(("int", "int8", "int16", "int32", "int64"), ("int", "0")),
    **dict.fromkeys(("uint", "uint8", "uint16", "uint32", "uint64"), ("uint", "0")),
    **dict.fromkeys(("float", "float32", "float64"), ("float", "0")),
}


class Completion(NamedTuple):
    """A protocol by which a shell asks the program what may come next. Each line of the answer starts with a word."""

    command: str  # A program that speaks it lists this command.
    commands: tuple[str, ...]  # The words that ask for subcommands.
    flags: tuple[str, ...]  # The words that ask for flags.
    mark: str  # A pattern that its answers match.


COBRA_COMPLETION = Completion("completion", ("__complete", ""), ("__complete", "--"), r"^:\d+$")


def dialect_of(text: str) -> Dialect:
    text = text.replace("\r\n", "\n")
    for dialect in DIALECTS:
        if re.search(dialect.mark, text, re.MULTILINE):
            return dialect
    return PLAIN
