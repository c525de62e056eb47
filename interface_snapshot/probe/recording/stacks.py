"""Whose code is running: a test's, the program's, or neither's."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from types import FrameType

from .settings import TEST_VARIABLE, Settings

# The names by which pytest, unittest and their users tell tests from other code.
TEST_PATH = re.compile(r"(^|/)((unit_?)?tests?|testing|tests?_[^/]*|[^/]*_tests?|conftest)(/|\.py$)")


class Mark:
    """Sits in a frame's `f_trace`, so that the frame is known again without being kept alive."""

    def __call__(self, *_: object) -> None:
        """Only called if the suite runs under a tracer."""


class Stacks:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._work = os.path.join(settings.scratch, "work", "")
        self._kinds: dict[str, str] = {}

    def kind(self, frame: FrameType) -> str:
        """Whose code a frame runs: "test", "program" or ""."""
        file = frame.f_code.co_filename
        if file not in self._kinds:
            self._kinds[file] = self._kind_of(file, frame.f_globals)
        return self._kinds[file]

    def _kind_of(self, file: str, module: dict[str, object]) -> str:
        if file.startswith("<doctest"):
            return "test"
        name = str(getattr(module.get("__spec__"), "name", ""))
        package, _, inside = name.partition(".")
        if package in self._settings.packages:
            return "test" if TEST_PATH.search(inside.replace(".", "/") + ".py") else "program"
        if file.startswith(self._work) and TEST_PATH.search(self._from_work(file)):
            return "test"
        return ""

    def below_the_test(self, frame: FrameType) -> tuple[list[FrameType], bool]:
        """The frame and its callers up to the nearest code of a test, and whether there is such code."""
        frames: list[FrameType] = []
        for each in callers(frame):
            if self.kind(each) == "test":
                return frames, True
            frames.append(each)
        return frames, False

    def test_id(self, frame: FrameType) -> str:
        """The running test, as pytest names it or in that style."""
        if stated := os.environ.get("PYTEST_CURRENT_TEST"):
            return stated.rpartition(" ")[0]  # Without its phase, such as "(call)".
        found = os.environ.get(TEST_VARIABLE, "")
        for each in callers(frame):
            if self.kind(each) == "test" and each.f_code.co_name != "<module>":
                found = f"{self._from_work(each.f_code.co_filename)}::{each.f_code.co_name}"
        return found

    def _from_work(self, file: str) -> str:
        return file.removeprefix(self._work).replace(os.sep, "/")


def callers(frame: FrameType | None) -> Iterator[FrameType]:
    """The frame, and then each that led to it."""
    while frame is not None:
        yield frame
        frame = frame.f_back
