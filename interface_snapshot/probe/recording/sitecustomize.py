"""Start the recorder before any code of the tests. The gate puts this file, and a copy of the probe, on PYTHONPATH."""

from __future__ import annotations

import importlib
import importlib.machinery
import os
import sys


def _run_the_module_that_this_one_shadows() -> None:
    others = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec(__name__, others)
    if spec and spec.loader:
        util = importlib.import_module("importlib.util")
        spec.loader.exec_module(util.module_from_spec(spec))


if __name__ == "sitecustomize":
    _run_the_module_that_this_one_shadows()
    if sys.version_info >= (3, 9):  # noqa: UP036 - a test may start any Python.
        importlib.import_module("_interface_recorder.recording.startup").start(os.path.dirname(__file__))
