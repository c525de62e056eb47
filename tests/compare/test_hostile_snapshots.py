"""Valid snapshots that no sane program has must still give a result."""

import os
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from interface_snapshot.compare.engine import compare
from interface_snapshot.errors import InputError
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.model import FORMAT, Accepts, Command, Flag, Group, Positional, Snapshot
from interface_snapshot.surface.settings import Settings
from interface_snapshot.surface.tree import Surface

WORDS = ["", " ", "-", "--", "---", "-a", "-ab", "--a", "--ab", "--a=b", "-=", "-1", "-1.5", "+a", "/", "a", "é", "ß"]
WORDS += ["--É", "-²", "²", "@", "\n", "\0", "[", "[]", "[a,b]", "%", "nan", "inf", "1e999", "9" * 5000, "--a b", "."]
NUMBERS = [None, None, 0, 1, -1, 0.5, 1e308, -1.7e308, 5e-324, 2**63, 10**400, -(10**400), 10**4299, 1e16]
FORMATS = ["", "%", "%Q", "%Y%Y", "%c", "%G-%V", "%s", "%z", "%-d", "%E", "\0", "%999999999Y", "(", "%j", "%U %a"]
TYPES = ["string", "int", "float", "bool", "count", "datetime", "uuid", "", ",", "int,string", "int,int,int", "uint8"]
NAMES = ["a", "b", "ab", "help", "version", "<a>", "new member", "--a", "-", "subcommand"]


def some(random, pool, most=3):
    return tuple(random.sample(pool, random.randint(0, most)))


def accepts(random, nested=False):
    fields = {
        "choices": some(random, WORDS),
        "case": random.choice(["ignore", "lower", "upper"]),
        "minimum": random.choice(NUMBERS),
        "maximum": random.choice(NUMBERS),
        "minimum_open": True,
        "maximum_open": True,
        "clamp": True,
        "formats": some(random, FORMATS),
        "path": some(random, ["exists", "not-file", "not-directory", "dash", "executable", "resolve"]),
        "converter": "custom",
        "items": () if nested else tuple(accepts(random, True) for _ in range(random.randint(1, 3))),
    }
    return Accepts(**{name: value for name, value in fields.items() if random.random() < 0.17})


def common(random):
    return {
        "type": random.choice(TYPES),
        "default": random.choice(["", random.choice(WORDS)]),
        "computed_default": random.random() < 0.1,
        "required": random.random() < 0.2,
        "accepts": accepts(random),
        "env": some(random, ["A", "B", ""], 2),
        "dest": random.choice(["", "", "a", "b", "<a>"]),
    }


def flag(random, name):
    return Flag(
        name,
        arity=random.choice(["0", "0", "1", "1", "2", "?", "*", "+", "...", "9"]),
        spellings=some(random, WORDS[1:]),
        negations=some(random, WORDS[1:], 1) or ("--no",) * (random.random() < 0.5),
        shorthand=random.choice(["", "a", "-", "ab"]),
        no_opt=random.choice(["", "", "true", "none", random.choice(WORDS)]),
        repeat=random.choice(["last", "last", "append", "count"]),
        prompts=random.random() < 0.05,
        **common(random),
    )


def positional(random):
    return Positional(random.choice(NAMES), arity=random.choice(["1", "1", "2", "*", "...", "9"]), **common(random))


def settings(random):
    switches = ("interspersed", "intermixed", "abbreviations", "unknown_options", "extra_args", "needs_args", "chain")
    return Settings(
        random.choice(["click", "argparse", "optparse", "cobra"]),
        default_command=random.choice(["", "", "a", "missing"]),
        normalizes=some(random, ["case", "underscore"], 1),
        prefix_chars=random.choice(["-", "-", "-+/", "", "a"]),
        fromfile_chars=random.choice(["", "", "@", "-"]),
        help=some(random, WORDS, 1),
        **{name: random.random() < 0.3 for name in switches},
    )


def command(random, path):
    flags = tuple(flag(random, name) for name in some(random, NAMES))
    flags = tuple(each for each in flags if each.spellings or each.negations)
    positionals = tuple(positional(random) for _ in range(random.randint(0, 3)))
    keys = [each.key for each in flags + positionals]
    kinds = some(random, ["exclusive", "one_of", "together"], 2) if keys else ()
    return Command(
        path,
        runnable=random.random() < 0.8,
        aliases=some(random, ["a", "b", "-a"], 1),
        settings=settings(random),
        local_flags=flags,
        positionals=positionals,
        groups=tuple(Group(kind, tuple(random.choices(keys, k=random.randint(1, 3)))) for kind in kinds),
        resets=some(random, NAMES),
        reset_values={random.choice(NAMES): random.choice(WORDS)},
    )


def mutated(random, value, fresh):
    """The value with some of its fields taken from another of its kind."""
    changes = {name: getattr(fresh, name) for name in value.__struct_fields__ if random.random() < 0.2}
    return replace(value, **changes)


def surface(*commands, unknown=()):
    data = msgspec.json.encode(Snapshot(format=FORMAT, unknown=unknown, commands=commands))
    return Surface(SnapshotReader().read(data, "hostile.json"))


def hostile_pair(seed):
    random = Random(seed)
    olds = [command(random, path) for path in ("x", *some(random, ["x a", "x b", "x a a", "x -a"], 2))]
    news = [
        replace(
            mutated(random, old, command(random, old.path)),
            local_flags=tuple(mutated(random, each, flag(random, each.name)) for each in old.local_flags),
            positionals=tuple(mutated(random, each, positional(random)) for each in old.positionals),
        )
        for old in olds[: random.randint(1, 3)]
    ]
    unknown = some(random, ["spellings", "arity", "types", "values", "positionals", "settings"], 2) * (seed % 5 == 0)
    try:
        return surface(*olds), surface(*news, unknown=unknown), [some(random, WORDS, 5) for _ in range(5)]
    except InputError:
        return None


def test_odd_snapshots_give_findings_and_bindings():
    pairs = list(filter(None, map(hostile_pair, range(80 * int(os.environ.get("PROPERTY_SCALE", "1"))))))
    assert len(pairs) > 40
    for old, new, lines in pairs:
        for one, other in ((old, new), (new, old)):
            findings = compare(one, other)
            assert len({finding.identity for finding in findings}) == len(findings)
            if one.snapshot.unknown == other.snapshot.unknown:
                assert all(bind(one, f.witness.argv, f.witness.env).valid for f in findings if f.witness)
            for argv in lines:
                binding = bind(one, argv, {"A": " ".join(argv)})
                assert len(binding.values()) == len(binding.levels)


def wide(parser, flags=(), positionals=(), groups=(), **settings):
    made = Settings(parser, abbreviations=parser == "argparse", **settings)
    return Command("x", True, settings=made, local_flags=tuple(flags), positionals=tuple(positionals), groups=groups)


def many_flags(count=300, stem="flag", **fields):
    return [Flag(f"{stem}{n}", "string", spellings=(f"--{stem}{n}",), **fields) for n in range(count)]


def many_positionals(count=200, **fields):
    return [Positional(f"p{n}", "string", **fields) for n in range(count)]


def one_group(kind, count=300):
    return (Group(kind, tuple(flag.name for flag in many_flags(count))),)


WIDE = {
    "a port": (wide("argparse", many_flags()), wide("click", many_flags())),
    "new flags": (wide("argparse", many_flags()), wide("argparse", many_flags() + many_flags(stem="flags"))),
    "arities": (wide("argparse", many_flags()), wide("argparse", many_flags(arity="+"))),
    "required flags": (wide("click", many_flags(required=True)), wide("click", many_flags(150, required=True))),
    "a group": (
        wide("argparse", many_flags(), groups=one_group("exclusive", 299)),
        wide("argparse", many_flags(), groups=one_group("exclusive")),
    ),
    "a group that loses a member": (
        wide("argparse", many_flags(), groups=one_group("one_of")),
        wide("argparse", many_flags(), groups=one_group("one_of", 299)),
    ),
    "optional positionals": (
        wide("argparse", many_flags(2), many_positionals()),
        wide("argparse", many_flags(2), many_positionals(201)),
    ),
    "variadic positionals": (
        wide("argparse", many_flags(2), many_positionals(arity="*")),
        wide("click", many_flags(2), many_positionals(arity="*")),
    ),
    "removed positionals": (wide("click", (), many_positionals(required=True)), wide("click")),
    "newly required positionals": (
        wide("click", (), many_positionals()),
        wide("click", (), many_positionals(required=True)),
    ),
    "long positionals": (
        wide("argparse", many_flags(2), many_positionals(2, arity="999")),
        wide("argparse", many_flags(2), many_positionals(3, arity="999")),
    ),
}


@pytest.mark.parametrize("name", WIDE)
def test_hundreds_of_parameters_give_witnesses_that_the_reference_accepts(name):
    old, new = map(surface, WIDE[name])
    witnesses = [finding.witness for finding in compare(old, new) if finding.witness]
    assert all(bind(old, witness.argv, witness.env).valid for witness in witnesses)
    assert compare(old, old) == []


def test_a_counter_with_a_limit_may_hold_no_value():
    odd = Flag("v", "count", arity="0", spellings=("-v",), accepts=Accepts(maximum=2))
    surface = Surface(Snapshot(format=FORMAT, commands=(Command("shop", runnable=True, local_flags=(odd,)),)))
    assert bind(surface, ["-v"]).valid
