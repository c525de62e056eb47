"""Set one Python process of the suite up for recording."""

from __future__ import annotations

import atexit
import functools
import importlib
import os
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from ..runtime.after_import import AfterImport
from . import streams
from .recorder import Recorder
from .settings import TEST_VARIABLE, Settings

recorder: Recorder  # This process's, once `start` has run.


def start(hook_folder: str) -> None:
    global recorder
    recorder = Recorder(Settings(hook_folder))
    streams.tap_standard_input()
    recorder.watch_exit()
    atexit.register(recorder.guarded, recorder.flush)

    actions: dict[str, Callable[[ModuleType], None]] = {"subprocess": _follow_children}
    for target in recorder.settings.scripts.values():
        actions[target.partition(":")[0]] = _watch_entry_points
    for name, action in actions.items():
        if name in sys.modules:
            action(sys.modules[name])
    sys.meta_path.insert(0, AfterImport(actions.__contains__, lambda module: actions[module.__name__](module)))

    script = os.path.basename(sys.argv[0])
    if script in recorder.settings.scripts:
        recorder.guarded(recorder.begin_as_script, script)
    else:  # Only then are the adapters needed, which take long to import.
        importlib.import_module(".parsers", __package__).Parsers(recorder).watch()


def _watch_entry_points(module: ModuleType) -> None:
    for script, target in recorder.settings.scripts.items():
        module_name, _, attribute = target.partition(":")
        entry_point = vars(module).get(attribute)
        if module_name != module.__name__ or entry_point is None:
            continue
        recorder.entry_points[script] = entry_point
        if isinstance(entry_point, FunctionType):
            setattr(module, attribute, recorder.watched(script, entry_point))


def _follow_children(subprocess: ModuleType) -> None:
    """Keep the recorder in each child, also where a test gives that its own variables."""
    original = subprocess.Popen.__init__

    @functools.wraps(original)
    def __init__(*arguments: Any, **keywords: Any) -> None:
        if len(arguments) <= 11:  # Otherwise `env` is among them.
            recorder.guarded(_add_variables, keywords)
        original(*arguments, **keywords)

    subprocess.Popen.__init__ = __init__


def _add_variables(keywords: dict[str, Any]) -> None:
    env = dict(os.environ if keywords.get("env") is None else keywords["env"])
    hook_folder = recorder.settings.hook_folder
    import_path = [entry for entry in str(env.get("PYTHONPATH", "")).split(os.pathsep) if entry]
    if hook_folder not in import_path:
        env["PYTHONPATH"] = os.pathsep.join([hook_folder, *import_path])
    env[TEST_VARIABLE] = recorder.stacks.test_id(sys._getframe())
    keywords["env"] = env
