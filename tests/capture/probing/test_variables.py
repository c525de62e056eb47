"""The search for the variables behind defaults."""

from interface_snapshot.capture import probing
from tests.support import launch_of


def describe(folder, defaults, prelude=""):
    flags = "".join(f"    parser.add_argument('--{name}', default={value})\n" for name, value in defaults.items())
    source = f"import argparse, os\n{prelude}\ndef main():\n    parser = argparse.ArgumentParser()\n{flags}"
    return probing.describe(launch_of(folder, f"{source}    parser.parse_args()\n"), folder)


def test_many_switches_each_get_their_own_variable(tmp_path):
    defaults = {f"f{number}": f"os.getenv('SHOP_{number}') == '1'" for number in range(30)}
    defaults["either"] = "'1' in (os.getenv('SHOP_3'), os.getenv('SHOP_20'))"
    defaults["both"] = "os.getenv('SHOP_4') == os.getenv('SHOP_21') == '1'"
    answer = describe(tmp_path, defaults)
    found = {flag.name: flag.env for flag in answer.commands[0].flags}
    assert (found.pop("either"), found.pop("both")) == (("SHOP_20", "SHOP_3"), ())
    assert found == {f"f{number}": (f"SHOP_{number}",) for number in range(30)}
    [gap] = answer.gaps
    assert "--both` follows several variables together" in gap


def test_a_run_that_is_killed_is_an_accident_and_is_named(tmp_path):
    answer = describe(tmp_path, {"url": "URL"}, "URL = os.getenv('SHOP_URL') and os.kill(os.getpid(), 9)")
    assert answer.accidental
    assert any("was killed" in gap for gap in answer.gaps)


def test_a_variable_that_always_stops_the_program_is_named(tmp_path):
    answer = describe(tmp_path, {"url": "URL"}, "URL = {None: 'local'}[os.getenv('SHOP_URL')]")
    assert not answer.accidental
    assert any("SHOP_URL" in gap for gap in answer.gaps)


def test_a_variable_that_ends_the_process_by_force_takes_no_other_with_it(tmp_path):
    defaults = {"a": "os.getenv('SHOP_A')", "z": "os.getenv('SHOP_Z')", "m": "os.getenv('SHOP_M') and os._exit(1)"}
    answer = describe(tmp_path, defaults)
    assert [flag.env for flag in answer.commands[0].flags] == [("SHOP_A",), (), ("SHOP_Z",)]
    assert ["in SHOP_M, so" in gap for gap in answer.gaps] == [True]
