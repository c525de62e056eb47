"""Random CLIs, random edits to them and random command lines. A sketch says nothing of its framework."""

import copy
from dataclasses import dataclass, field

FRAMEWORKS = ("click", "argparse", "optparse", "typer")
LONGS = ["--all", "--color", "--col", "--force", "--format", "--jobs", "--log", "--log-file", "--log-level", "--out"]
SHORTS = ["-a", "-f", "-j", "-l", "-o", "-v"]
ODD = ["-1", "-name", "-af", "--dry_run"]
COMMANDS = ["build", "list-all", "run"]
# Each type, with words that it accepts. The first is also its default, where it has one.
TYPES = {
    "text": ["a", "b", "Cd", "7", "-5", "-x"],
    "int": ["1", "2", "12", "0", "-5"],
    "float": ["1", "2.5", "3", "-5"],
    "digit": ["1", "0", "9"],
    "small": ["1", "2", "3"],
    "format": ["json", "xml", "csv"],
    "json-xml": ["json", "xml"],
    "any-case": ["json", "XML", "xml"],
}
KINDS = ["switch"] * 3 + ["value"] * 4 + ["negatable", "off", "const", "count", "append", "pair", "maybe", "+", "*"]
SHAPES = ["1", "1", "?", "*", "+", "2", "..."]
SETTINGS = ["unknown", "extra", "ordered", "exact", "needs_args", "chain", "fold", "intermixed", "bare"]


@dataclass
class Option:
    dest: str
    spellings: list
    kind: str = "value"
    type: str = "text"
    default: int | None = None  # An index into the type's words.
    required: bool = False
    env: bool = False
    group: int = 0


@dataclass
class Argument:
    dest: str
    shape: str = "1"
    type: str = "text"
    default: bool = False


@dataclass
class Sketch:
    name: str = ""
    options: list = field(default_factory=list)
    arguments: list = field(default_factory=list)
    settings: set = field(default_factory=set)
    required_groups: set = field(default_factory=set)
    children: list = field(default_factory=list)

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()


def sketch(random, name=""):
    made = Sketch(name, settings={setting for setting in SETTINGS if random.random() < 0.13})
    for _ in range(random.randint(0, 4)):
        _add_option(random, made)
    if not name and random.random() < 0.35:
        made.children = [sketch(random, child) for child in random.sample(COMMANDS, random.randint(1, 2))]
    for _ in range(random.choice([0, 0, 0, 1] if made.children else [0, 1, 1, 2, 3])):
        _add_argument(random, made)
    if random.random() < 0.2:
        for option in made.options:
            option.group = random.choice([0, 1, 1, 2])
        made.required_groups = set(random.sample([1, 2], random.randint(0, 1)))
    return made


def _free_spelling(random, command, pool):
    taken = {spelling for option in command.options for spelling in option.spellings}
    return random.choice([spelling for spelling in pool if spelling not in taken] or [f"--x{random.randrange(999)}"])


def _add_option(random, command):
    spellings = [_free_spelling(random, command, LONGS * 3 + ODD)]
    if random.random() < 0.4:
        spellings.append(_free_spelling(random, command, SHORTS))
    kind, type_name = random.choice(KINDS), random.choice(["text", "text", *TYPES])
    option = Option(f"o{random.randrange(10**6)}", spellings, kind, type_name, random.choice([None, None, 0, 1]))
    option.required, option.env = random.random() < 0.1, random.random() < 0.15
    command.options.append(option)


def _add_argument(random, command):
    type_name = random.choice(["text"] * 8 + [*TYPES])
    argument = Argument(f"p{random.randrange(10**6)}", random.choice(SHAPES), type_name, random.random() < 0.3)
    command.arguments.insert(random.randint(0, len(command.arguments)), argument)


def _change_option(random, command):
    option = random.choice(command.options)
    changes = [
        ("kind", random.choice(KINDS)),
        ("kind", random.choice(KINDS)),
        ("type", random.choice([*TYPES])),
        ("default", random.choice([None, 0, 1])),
        ("required", not option.required),
        ("env", not option.env),
        ("group", random.randint(0, 2)),
        ("spellings", option.spellings[::-1]),
        ("spellings", option.spellings[:1]),
        ("spellings", [*option.spellings, _free_spelling(random, command, LONGS + SHORTS + ODD)]),
    ]
    setattr(option, *random.choice(changes))


def _move_spelling(random, command):
    giver, taker = random.choice(command.options), random.choice(command.options)
    if len(giver.spellings) > 1:
        taker.spellings.append(giver.spellings.pop())


def _change_argument(random, command):
    argument = random.choice(command.arguments)
    changes = [("shape", random.choice(SHAPES))] * 3
    changes += [("type", random.choice([*TYPES])), ("default", not argument.default)]
    setattr(argument, *random.choice(changes))


def _add_command(random, command):
    names = [name for name in COMMANDS if name not in [child.name for child in command.children]]
    if names and not command.name:
        command.children.append(sketch(random, names[0]))


def _drop(random, items):
    items.pop(random.randrange(len(items)))


def edited(random, original):
    """A copy with one edit."""
    while True:
        result = copy.deepcopy(original)
        at = random.choice(list(result.walk()))
        edits = [_add_option, _add_option, _add_argument, _add_command]
        edits += [lambda r, c: c.settings.symmetric_difference_update([r.choice(SETTINGS)])] * 3
        edits += [lambda r, c: c.required_groups.symmetric_difference_update([1])]
        if at.options:
            edits += [_change_option] * 8 + [_move_spelling, lambda r, c: _drop(r, c.options)]
        if at.arguments:
            edits += [_change_argument] * 4 + [lambda r, c: _drop(r, c.arguments), lambda r, c: r.shuffle(c.arguments)]
        if at.children:
            edits += [lambda r, c: _drop(r, c.children)]
        random.choice(edits)(random, at)
        if result != original:
            return result


def command_line(random, command, *, wild):
    """Words and variables. Wild lines also have abbreviations, stray dashes and mistakes."""
    pieces, env = [], {}
    for option in command.options:
        if option.env and random.random() < 0.3:
            env[option.dest.upper()] = "true" if option.kind in ("switch", "negatable", "off") else "1"
        for _ in range(random.choice([1, 1, 2] if option.required else [0, 0, 0, 1, 1, 2])):
            pieces.append(_option_words(random, option, wild))
    if wild and random.random() < 0.3:
        pieces.append([random.choice(["--", "--unknown", "-z", "-5", "-", "stray", "-af", "-fa", "-vv"])])
    if {"unknown", "extra"} & command.settings and random.random() < 0.3:
        pieces.append([random.choice(["--unknown", "stray"])])
    random.shuffle(pieces)
    at = 0
    for argument in command.arguments:
        counts = {"1": [1], "2": [2], "?": [0, 1], "+": [1, 2, 3]}.get(argument.shape, [0, 1, 2])
        for _ in range(random.choice(counts)):
            at = random.randint(at, len(pieces))
            pieces.insert(at, [_value(random, argument.type, wild)])
            at += 1
    words = [word for piece in pieces for word in piece]
    for _ in range(random.choice([0, 1, 1, 1, 1, 1 + ("chain" in command.settings)]) if command.children else 0):
        child = random.choice(command.children)
        theirs, more = command_line(random, child, wild=wild)
        words += [child.name.upper() if "fold" in command.settings and random.random() < 0.3 else child.name, *theirs]
        env |= more
    return words, env


def _value(random, type_name, wild):
    if wild and random.random() < 0.05:
        type_name = "text"
    words = TYPES[type_name]
    return random.choice(words if wild or type_name != "text" else words[:4])


def _option_words(random, option, wild):
    spelling = random.choice(option.spellings)
    if option.kind == "negatable" and spelling.startswith("--") and random.random() < 0.5:
        spelling = f"--no-{spelling[2:]}"
    if wild and len(spelling) > 3 and random.random() < 0.2:
        spelling = random.choice([spelling[: random.randint(3, len(spelling))], spelling.upper()])
    counts = {"value": [1], "append": [1], "pair": [2], "maybe": [0, 1], "+": [1, 2], "*": [0, 1, 2]}
    values = [_value(random, option.type, wild) for _ in range(random.choice(counts.get(option.kind, [0])))]
    if len(values) == 1 and random.random() < 0.3:
        equals = len(spelling) > 2 or (random.random() < 0.2 and (wild or option.type == "text"))
        return [spelling + "=" * equals + values[0]]
    return [spelling, *values]
