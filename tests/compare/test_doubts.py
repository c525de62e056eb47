"""Which findings about a bound value only warn when no run shows them."""

import pytest

from interface_snapshot.compare.doubts import is_about_a_bound_value, only_warns
from interface_snapshot.compare.engine import compare
from tests.compare.programs import blocking
from tests.support import capture

# By a flag's name: its arguments before and after, and whether the finding only warns.
FLAGS = {
    "other": ("default=1", "default=2", False),
    "flipped": ("default=False", "default=True", False),
    "dropped": ("default='a'", "", True),
    "gained": ("", "default='a'", True),
    "case": ("default='INFO'", "default='info'", True),
    "bare": ("nargs='?', const='a'", "nargs='?', const='b'", False),
    "bare-unset": ("nargs='?', const='a'", "nargs='?'", True),
    "bare-refused": ("nargs='?'", "", False),
    "lowered": ("", "type=str.lower", True),
    "variable": ("default=os.getenv('SHOP_A')", "help='Not SHOP_AB.'", False),
    "named": ("default=os.getenv('SHOP_B')", "help='Also $SHOP_B.'", True),
    "narrowed": ("choices='ab'", "choices='a'", False),
}


@pytest.fixture(scope="module")
def surfaces(tmp_path_factory):
    captured = []
    for side in (0, 1):
        flags = "".join(f"    parser.add_argument('--{name}', {each[side]})\n" for name, each in FLAGS.items())
        source = f"import argparse, os\ndef main():\n    parser = argparse.ArgumentParser()\n{flags}"
        captured.append(capture(tmp_path_factory.mktemp("doubts"), f"{source}    parser.parse_args()\n"))
    return captured


def test_only_one_value_for_another_blocks(surfaces):
    verdicts = {(each.flag, only_warns(each, *surfaces)) for each in blocking(compare(*surfaces))}
    assert verdicts == {(name, warns) for name, (_, _, warns) in FLAGS.items()}


def test_a_refusal_is_not_about_a_value_and_every_other_finding_has_a_line_to_run(surfaces):
    findings = blocking(compare(*surfaces))
    assert {each.flag for each in findings if not is_about_a_bound_value(each)} == {"bare-refused", "narrowed"}
    assert all(each.witness for each in findings)
