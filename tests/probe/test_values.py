"""What the probe observes of a program's values."""

import hashlib

import pytest
from msgspec.structs import replace

from interface_snapshot.compare.engine import compare
from interface_snapshot.surface.bound_values import VARIES, Binds, differ, pinned
from tests.support import capture

DIGEST = {"$": "digest", "of": hashlib.sha256(b'"hunter2"').hexdigest()[:12]}


def member(name, value, **more):
    return {"$": "enum", "name": name, "value": value, **more}


def by_name(surface):
    return {parameter.name: parameter for parameter in (*surface.root.flags, *surface.root.positionals)}


def test_values_keep_their_types(tmp_path):
    source = """
    import argparse, dataclasses, decimal, enum, pathlib, re, sys
    Mode = enum.Enum("Mode", "FAST")
    @dataclasses.dataclass
    class Login:
        user: str
        password: str
        keyword: str = "hi"
    def main():
        parser = argparse.ArgumentParser()
        for name, value in dict(
            two=["a", "b"], one=("a,b",), true=True, unit=1, word="1", path=pathlib.Path("a/b"), members={2, 1},
            mode=Mode.FAST, price=decimal.Decimal("1.50"), pattern=re.compile("a+"), login=Login("ann", "hunter2"),
            table={"$": 1}, endless=float("inf"), out=sys.stdout, handler=print,
        ).items():
            parser.add_argument(f"--{name}", default=value)
        parser.parse_args()
    """
    values = {name: flag.binds.omitted for name, flag in by_name(capture(tmp_path, source)).items()}
    assert Binds(values) == Binds(
        {
            "two": ["a", "b"],
            "one": ["a,b"],
            "true": True,
            "unit": 1,
            "word": "1",
            "path": "a/b",
            "members": [1, 2],
            "mode": {"$": "enum", "name": "FAST", "value": 1, "ordinal": True},
            "price": {"$": "object", "type": "Decimal", "text": "1.50"},
            "pattern": {"$": "object", "type": "Pattern", "text": "a+"},
            "login": {"$": "object", "type": "Login", "fields": {"user": "ann", "keyword": "hi", "password": DIGEST}},
            "table": {"$$": 1},
            "endless": {"$": "object", "type": "float", "text": "inf"},
            "out": "-",
            "handler": {"$": "object", "type": "code"},
        }
    )
    assert Binds(1) != Binds(True)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (None, False, False),
        (None, 0, True),
        (1, True, True),
        (1, 1.0, False),
        ([None], [False], True),
        ("fast", {"$": "enum", "name": "FAST", "value": 1}, False),
        ("slow", {"$": "enum", "name": "FAST", "value": 1}, True),
        (member("RETRIES", 3), member("RETRIES", 0), True),
        (member("RETRIES", 3), member("TRIES", 3), False),
        (member("SAFE", 2, ordinal=True), member("SAFE", 3, ordinal=True), False),
        (member("SAFE", 2, ordinal=True), member("SLOW", 2, ordinal=True), True),
        (member("SAFE", 2, ordinal=True), member("SAFE", "safe"), False),
        (2, pinned(2, 7), True),
        (pinned(2, 7), pinned(2, 7), False),
        (VARIES, 1, False),
        ("1.5", {"$": "object", "type": "Decimal", "text": "1.5"}, False),
        (
            {"$": "object", "type": "A", "fields": {"x": 1}},
            {"$": "object", "type": "B", "fields": {"x": 1, "y": 2}},
            False,
        ),
        ({"$": "object", "type": "A", "fields": {"x": 1}}, {"$": "object", "type": "A", "fields": {"x": 2}}, True),
    ],
)
def test_two_values_differ_only_where_the_program_surely_gets_another(old, new, expected):
    assert differ(old, new) is differ(new, old) is expected


def test_the_clock_and_the_host_are_pinned_and_chance_is_left_out(tmp_path):
    source = """
    import click, datetime, os, random, secrets, socket
    @click.command()
    @click.option("--year", type=int, default=lambda: datetime.datetime.now().year)
    @click.option("--exact", default=type(datetime.datetime.now()).__module__)
    @click.option("--jobs", default=os.cpu_count())
    @click.option("--host", default=socket.gethostname)
    @click.option("--seed", default=lambda: random.randrange(10**9))
    @click.option("--key", default=lambda: os.environ.get("SHOP_KEY") or secrets.token_hex())
    def main(**values): ...
    """
    flags = by_name(capture(tmp_path, source))
    assert {name: flag.binds.omitted for name, flag in flags.items()} == {
        "year": pinned(2024, 2025),
        "exact": "datetime",
        "jobs": pinned(2, 67),
        "host": pinned("localhost", "elsewhere"),
        "seed": VARIES,
        "key": VARIES,
    }
    assert (flags["jobs"].default, flags["key"].env) == ("", ("SHOP_KEY",))


def test_a_variable_is_found_however_its_value_is_used(tmp_path):
    source = """
    import argparse, os
    def is_on(name):
        return os.environ.get(name, "").lower() in ("yes", "on")
    def main():
        parser = argparse.ArgumentParser()
        parser.add_argument("--either", default=bool(os.getenv("SHOP_A") or os.getenv("SHOP_B")))
        parser.add_argument("--helper", default=is_on("SHOP_C"))
        parser.add_argument("--stage", default=1 if os.getenv("SHOP_D") == "prod" else 2)
        parser.add_argument("--lookup", default={"1": "a", None: "b"}[os.getenv("SHOP_E")])
        parser.add_argument("--language", default=os.getenv("LANGUAGE_MODEL"))
        parser.add_argument("--paths", default=os.getenv("SHOP_F", "").split(":"))
        parser.add_argument("--plain", default=os.getenv("SHOP_UNUSED") and None)
        parser.parse_args()
    """
    flags = by_name(capture(tmp_path, source))
    assert ["2 3;4"] in [parts[1:] for parts in flags["paths"].binds.variables["SHOP_F"].values()]
    assert {name: flag.env for name, flag in flags.items()} == {
        "paths": ("SHOP_F",),
        "either": ("SHOP_A", "SHOP_B"),
        "helper": ("SHOP_C",),
        "stage": ("SHOP_D",),
        "lookup": ("SHOP_E",),
        "language": ("LANGUAGE_MODEL",),
        "plain": (),
    }


def test_the_programs_version_is_a_token_unless_a_value_only_coincides_with_it(tmp_path):
    source = """
    import click
    __version__ = "1.2"
    @click.command()
    @click.option("--agent", default=f"shop/{__version__}", help=f"Sent by shop {__version__}.")
    @click.option("--protocol", default="tls1.2")
    @click.option("--longer", default=f"{__version__}5")
    def main(**values): ...
    """
    flags = by_name(capture(tmp_path, source))
    assert {name: flag.binds.omitted for name, flag in flags.items()} == {
        "agent": "shop/<version>",
        "protocol": "tls1.2",
        "longer": "1.25",
    }
    assert (flags["agent"].default, flags["agent"].summary) == ("shop/<version>", "Sent by shop <version>.")


def test_a_callback_that_ends_its_process_costs_only_its_own_answer(tmp_path):
    source = """
    import click, os
    @click.command()
    @click.option("--abort", is_flag=True, callback=lambda ctx, param, value: value and os._exit(3))
    @click.option("--broken", default=lambda: 1 / 0)
    @click.option("--quiet", is_flag=True)
    @click.version_option("1")
    def main(**values): ...
    """
    flags = by_name(capture(tmp_path, source))
    assert {name: flag.binds for name, flag in flags.items()} == {
        "abort": Binds(omitted=False),
        "broken": Binds(),
        "quiet": Binds(omitted=False, bare=True),
        "version": Binds(exits=True),
    }
    assert flags["broken"].code


def test_the_hash_of_a_converter_follows_the_code_and_the_values_that_it_names(tmp_path):
    source = """
    import argparse, functools
    LIMIT, OTHER_LIMIT = 9, 10
    def first(text):
        if int(text) > LIMIT:
            raise ValueError("too large")
        return int(text)
    def other_limit(text):
        if int(text) > OTHER_LIMIT:
            raise ValueError("too large")
        return int(text)
    def via_first(text):
        return first(text)
    def via_other(text):
        return other_limit(text)
    def main():
        parser = argparse.ArgumentParser()
        for convert in (first, other_limit, via_first, via_other):
            parser.add_argument(f"--{convert.__name__}", type=convert)
        parser.add_argument("--hex", type=functools.partial(int, base=16))
        parser.add_argument("--octal", type=functools.partial(int, base=8))
        parser.parse_args()
    """
    codes = {name: flag.code for name, flag in by_name(capture(tmp_path, source)).items()}
    assert len(set(codes.values())) == len(codes)


def test_the_digest_in_a_stored_snapshot_is_not_held_against_a_hash(tmp_path):
    source = """
    import argparse
    def main():
        parser = argparse.ArgumentParser()
        parser.add_argument("--size", type=lambda text: int(text) * 2)
        parser.parse_args()
    """
    surface = capture(tmp_path, source)

    def with_code(code):
        return surface.with_command(replace(surface.root, local_flags=(replace(surface.root.flags[0], code=code),)))

    assert compare(with_code("0" * 12), surface) == []
    assert [finding.kind for finding in compare(with_code("0" * 16), surface)] == ["converter_changed"]
