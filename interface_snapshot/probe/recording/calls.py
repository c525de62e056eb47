"""One call of the program while it runs, and its entry in the log. capture/recording/log.py declares the fields."""

from __future__ import annotations

import binascii
import contextlib
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from io import FileIO

from . import streams
from .inputs import Inputs
from .settings import Settings
from .stacks import Mark

# Set by the test runner, a shell or the recorder, and not by a test.
_NOT_THE_TESTS = re.compile(r"_|(OLD)?PWD|SHLVL|PYTHONPATH|(PYTEST|COV_CORE|COVERAGE)_.*|INTERFACE_SNAPSHOT_TEST")


class Call:
    def __init__(self, settings: Settings, test: str) -> None:
        self.test = test
        self.process = os.getpid()
        self.script = ""  # Known only if the call came through that script's entry point.
        self.given: list[str] | None = None  # The words that the entry point got.
        self.parsers: list[dict[str, object]] = []
        self.has_its_parser = False  # Later parsers are those of subcommands.
        self.mark = Mark()
        self.is_held = False  # Its entry point is running, so whatever happens belongs to it.
        self.has_ended = False
        self._status: int | None = None
        self._printed: bytes | None = None
        self._cwd = os.getcwd()
        self._env = _changed_variables(settings.env)
        self._stdout = streams.Stream(sys.stdout)
        self._stdin = streams.Stream(sys.stdin)
        self._input = self._stdin.content()
        self.inputs = Inputs(settings)
        self.inputs.begin(self._cwd, self._env.values())

    def take_words(self, words: Iterable[object]) -> list[str]:
        """The words as text. The files that they name are kept."""
        texts = [os.fsdecode(word) if isinstance(word, (bytes, os.PathLike)) else str(word) for word in words]
        self.inputs.keep_words(self._cwd, texts)
        return texts

    def end(self, status: int | None) -> None:
        self.has_ended = True
        self._status = status
        self._printed = self._stdout.content()

    def entry(self, log: Log) -> Mapping[str, object]:
        stdin = (self._stdin.content() if self._stdin.is_tapped else self._input) or b""
        if self.inputs.too_large or len(stdin) > streams.LIMIT:
            return {"too_large": True}
        files = [(path, kind, log.number_of(content)) for path, (kind, content) in self.inputs.entries.items()]
        has_stdout = self._printed is not None and len(self._printed) <= streams.LIMIT
        return {
            "test": self.test,
            "script": self.script,
            "given": self.given,
            "parsers": self.parsers,
            "cwd": self._cwd,
            "env": self._env,
            "stdin": log.number_of(stdin),
            "files": files,
            "test_folders": self.inputs.test_folders,
            "status": self._status,
            "stdout": log.number_of(self._printed or b"") if has_stdout else None,
        }


def _changed_variables(at_first: Mapping[str, str]) -> dict[str, str]:
    changed = {}
    for name, value in os.environ.items():
        if value != at_first.get(name) and not _NOT_THE_TESTS.fullmatch(name):
            changed[name] = value
    if "PATH" in changed:  # It began with the tests' environment, which will be gone.
        scripts = at_first["PATH"].partition(os.pathsep)[0]
        changed["PATH"] = os.pathsep.join(entry for entry in changed["PATH"].split(os.pathsep) if entry != scripts)
    return changed


class Log:
    """One file for all processes, with a line for each call. A process sends each content once, and then its number."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._writer = ""
        self._process = 0
        self._numbers: dict[bytes, int] = {}
        self._unsent: list[str] = []

    def number_of(self, content: bytes) -> int:
        if content not in self._numbers:
            self._numbers[content] = len(self._numbers)
            self._unsent.append(binascii.b2a_base64(content, newline=False).decode())
        return self._numbers[content]

    @contextlib.contextmanager
    def noting_a_loss(self) -> Iterator[None]:
        """After an error, leave a line that the gate counts as an unreadable call."""
        try:
            yield
        except Exception:
            with FileIO(self._path, "a") as stream:
                stream.write(b"lost\n")
            raise

    def write(self, call: Call) -> None:
        if self._process != call.process:  # This is the first call, or the first after a fork.
            self._process, self._writer = call.process, os.urandom(8).hex()
            self._numbers, self._unsent = {}, []
        entry = call.entry(self)
        # The call is text within text, so that the contents can be read even if the call cannot.
        line = json.dumps({"writer": self._writer, "contents": self._unsent, "call": json.dumps(entry)})
        with FileIO(self._path, "a") as stream:
            stream.write(f"{line}\n".encode())
        self._unsent = []
