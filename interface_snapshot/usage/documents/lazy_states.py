"""Halve the time that docutils takes to parse.

For every list and directive it builds a state machine with all 15 states, of which that machine uses one or two.
"""

from collections.abc import Iterable
from typing import Any

from docutils.parsers.rst import states


def install() -> None:
    states.RSTState.nested_sm = _LazyMachine


class _LazyMachine(states.NestedStateMachine):
    states: "_LazyStates"

    def add_states(self, state_classes: Iterable[type]) -> None:
        self.states = _LazyStates(self, state_classes)

    def runtime_init(self) -> None:
        super().runtime_init()
        self.states.is_running = True


class _LazyStates(dict[str, Any]):
    """A machine's states by name. Each is made when it is first asked for."""

    def __init__(self, machine: _LazyMachine, state_classes: Iterable[type]) -> None:
        self.is_running = False
        self._machine = machine
        self._classes = {kind.__name__: kind for kind in state_classes}

    def __missing__(self, name: str) -> Any:
        state = self[name] = self._classes[name](self._machine)
        if self.is_running:
            state.runtime_init()
        return state
