"""The adapter for tyro, against the real package."""

import pytest

from tests.probe.frameworks.environments import python_with
from tests.probe.frameworks.programs import Program
from tests.probe.frameworks.typed_environments import both_versions, current_python

SOURCE = '''
import enum
from dataclasses import dataclass, field
from typing import Annotated, Literal

import tyro

class Device(enum.Enum):
    CPU = 1
    GPU = 2

@dataclass
class Optimizer:
    rate: float = 0.01
    nesterov: bool = False

@dataclass
class Train:
    """Fit a model."""
    data: tyro.conf.Positional[str]
    epochs: Annotated[int, tyro.conf.arg(aliases=["-e"])] = 3
    device: Device = Device.CPU
    size: tuple[int, int] = (8, 8)
    layers: list[int] = field(default_factory=lambda: [1])
    seed: int | None = 7
    run_name: str = "a"
    optimizer: Optimizer = field(default_factory=Optimizer)

    def __post_init__(self):
        raise RuntimeError("the action ran")

@dataclass
class Local:
    folder: str = "."

@dataclass
class Bucket:
    url: str = "b"

@dataclass
class Export:
    kind: Literal["onnx", "zip"] = "zip"
    store: Local | Bucket = field(default_factory=Local)

def main():
    tyro.cli(Train | Export, prog="acme")
'''


@pytest.fixture(scope="module")
def program():
    return Program(SOURCE, current_python())


@both_versions
@pytest.mark.sampled
def test_the_snapshot_reads_lines_as_the_real_parser_does(requirements):
    full = "train d -e 2 --device GPU --size 1 2 --layers 3 4 --seed None --run_name b --optimizer.no-nesterov"
    accepted = [full, "export", "export --kind onnx store:bucket --store.url u"]
    refused = ["", "train", "train d --device gpu", "train d --size 1", "train d --epochs x", "export --store.url u"]
    replay = Program(SOURCE, python_with(*requirements)).agrees(accepted, refused)[full]
    values = {dest: bound[-1] for dest, bound in replay.values.items()}
    assert replay.commands == ["train"]
    assert (values["epochs"], values["layers"], values["seed"], values["run-name"]) == (2, [3, 4], None, "b")


def test_each_kind_of_break_blocks(program):
    assert program.breaks(
        ("rate: float", "step: float"),
        ("nesterov: bool = False", "nesterov: bool = True"),
        ("tyro.conf.Positional[str]", "str"),
        ('aliases=["-e"]', "aliases=[]"),
        ("GPU = 2", "CUDA = 2"),
        ("tuple[int, int] = (8, 8)", "tuple[int, int, int] = (8, 8, 8)"),
        ('run_name: str = "a"', "run_name: int = 1"),
        ('kind: Literal["onnx", "zip"] = "zip"', 'kind: Literal["onnx", "zip"]'),
        ("default_factory=Local", "default_factory=Bucket"),
    ) == {
        "export kind: flag_became_required",
        "export: parser_setting_changed",
        "train <data>: positional_removed",
        "train data: required_flag_added",
        "train device: choices_narrowed",
        "train epochs: flag_shorthand_changed",
        "train optimizer.nesterov: flag_default_changed",
        "train optimizer.rate: flag_removed",
        "train run-name: flag_default_changed",
        "train run-name: flag_type_changed",
        "train size: flag_arity_changed",
        "train size: flag_default_changed",
    }


def test_additions_and_inner_changes_pass(program):
    assert not program.breaks(
        ("Fit a model.", "Train."),
        ("nesterov: bool = False", "nesterov: bool = False\n    decay: float = 0.0"),
        ("epochs: Annotated[int, tyro.conf.arg(", 'rounds: Annotated[int, tyro.conf.arg(name="epochs", '),
        ("data: tyro", "corpus: tyro"),
        ('"onnx", "zip"', '"onnx", "zip", "tar"'),
        ("class Optimizer", "class Solver"),
        ("Optimizer = field(default_factory=Optimizer)", "Solver = field(default_factory=Solver)"),
        ("Train | Export", "Train | Export | Local"),
    )
