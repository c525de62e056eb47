"""Random edits and ports of generated CLIs, judged by the real parsers. PROPERTY_SCALE multiplies the examples."""

import os
import re
from random import Random

import pytest

from interface_snapshot.compare.engine import compare
from tests.compare.programs import SEVERITY, bears_out, blocking
from tests.compare.sketches import FRAMEWORKS, command_line, edited, sketch
from tests.compare.sources import program

SCALE = int(os.environ.get("PROPERTY_SCALE", "1"))
PORTS = [(old, new) for old in FRAMEWORKS for new in FRAMEWORKS if old != new]
# The contract makes these block by declaration, whether or not any line tells the two apart.
BY_DECLARATION = {"flag_type_changed", "positional_type_changed"}


def breaks(old, new, argv, env):
    before = old.run(argv, env)
    after = before and new.run(argv, env)
    if not before or not after:
        return bool(before)
    (was_run, was, was_left), (is_run, now, is_left) = summary(before), summary(after)
    # Left-over words may move into a positional that is new.
    heirs = [list(words) for dest, words in now.items() if dest[1] not in {name for _, name in was}]
    kept_left = was_left == is_left or (not is_left and was_left in heirs)
    return was_run != is_run or not kept_left or any(was[key] != now[key] for key in was.keys() & now.keys())


def summary(levels):
    """Alike for every framework: the last command, the last value of each destination, and the left-over words."""
    values = {("", dest): words for _, theirs, _ in levels for dest, words in theirs.items()}
    return levels[-1][0].split(" ")[-1].lower(), values, levels[-1][2]


def is_sensible(drawn):
    """Whether every positional and command can be reached and left out as declared, so that a witness must exist."""
    for command in drawn.walk():
        shapes = "".join(argument.shape for argument in command.arguments).replace("...", "*")
        if not re.fullmatch(r"[12]*" if command.children else r"[12]*(\?*\*?|\+[12]*)", shapes):
            return False
        if {"-a", "-af"} <= {spelling for option in command.options for spelling in option.spellings}:
            return False
        if "needs_args" in command.settings and len(command.options) < 2:
            return False
    return True


def faults(random, drawn, old, new):
    findings = compare(old.surface, new.surface)
    where = f"{old.source}\n-->\n{new.source}\n"
    for finding in blocking(findings):
        if finding.witness is None and finding.kind not in BY_DECLARATION and is_sensible(drawn):
            yield f"no witness: {finding.kind}", f"{where}{finding}"
        elif finding.witness and not bears_out(finding.witness, old, new):
            yield f"false witness: {finding.kind}", f"{where}{finding}"
    if any(SEVERITY[finding.kind] != "addition" for finding in findings if finding.kind != "abbreviation_broken"):
        return
    for _ in range(30):
        argv, env = command_line(random, drawn, wild=False)
        env = env if old.framework == "click" else {}  # A variable that nothing read was set by nobody.
        if breaks(old, new, argv, env):
            yield "missed break", f"{where}{argv} {env}\n{old.run(argv, env)}\n{new.run(argv, env)}"
            return


def edit_faults(framework, seed):
    random = Random(f"edit {framework} {seed}")
    first = sketch(random)
    second = edited(random, first if seed % 4 else edited(random, first))
    one, other = program(framework, first), program(framework, second)
    if one.source != other.source:
        yield from faults(random, first, one, other)
        yield from faults(random, second, other, one)


def port_faults(frameworks, seed):
    random = Random(f"port {frameworks} {seed}")
    drawn = sketch(random)
    yield from faults(random, drawn, *(program(framework, drawn) for framework in frameworks))


def masking_faults(framework, seed):
    """Whoever has reviewed the findings of one edit must hear of a second edit that breaks another line."""
    random = Random(f"masking {framework} {seed}")
    drawn = sketch(random)
    once = edited(random, drawn)
    old, reviewed, new = (program(framework, each) for each in (drawn, once, edited(random, once)))
    excused = {finding.identity for finding in blocking(compare(old.surface, reviewed.surface))}
    found = {finding.identity for finding in compare(old.surface, new.surface) if SEVERITY[finding.kind] != "addition"}
    if not excused or not found <= excused:
        return
    for _ in range(30):
        argv, env = command_line(random, drawn, wild=False)
        if (
            not breaks(old, reviewed, argv, env)
            and breaks(old, new, argv, env)
            and old.run(argv, env) == reviewed.run(argv, env)
        ):
            yield "masked break", f"{old.source}\n-->\n{reviewed.source}\n-->\n{new.source}\n{argv} {env}\n{found}"
            return


def assert_none(found):
    for what, details in found:
        pytest.fail(f"{what}\n{details}")


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_an_edit_that_breaks_a_line_is_reported_and_each_witness_is_real(framework):
    for seed in range(150 * SCALE):
        assert_none(edit_faults(framework, seed))


@pytest.mark.parametrize("frameworks", PORTS, ids="-to-".join)
def test_a_port_that_breaks_a_line_is_reported_and_each_witness_is_real(frameworks):
    for seed in range(20 * SCALE):
        assert_none(port_faults(frameworks, seed))


@pytest.mark.parametrize("framework", ["click", "argparse"])
def test_one_finding_never_masks_another_break(framework):
    for seed in range(200 * SCALE):
        assert_none(masking_faults(framework, seed))
