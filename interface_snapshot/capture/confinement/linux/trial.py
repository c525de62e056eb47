"""Find out whether the kernel allows something that cannot be undone."""

import os
import subprocess
from collections.abc import Callable


def succeeds_in_a_child(step: Callable[[], object]) -> bool:
    """Whether `step` raises nothing, in a forked process that ends straight after it."""

    def attempt() -> None:
        step()
        os._exit(0)

    try:
        return subprocess.call(["never-started"], preexec_fn=attempt) == 0
    except subprocess.SubprocessError:
        return False
