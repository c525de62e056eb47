"""What the gate tells each process of the suite. capture/recording/suite.py writes it."""

from __future__ import annotations

import json
import os

FILE_NAME = "settings.json"
# Tells a child process which test started it.
TEST_VARIABLE = "INTERFACE_SNAPSHOT_TEST"


class Settings:
    def __init__(self, hook_folder: str) -> None:
        with open(os.path.join(hook_folder, FILE_NAME), encoding="utf-8") as stream:
            told = json.load(stream)
        self.hook_folder = hook_folder  # It holds sitecustomize.py.
        self.scratch: str = told["scratch"]  # It holds `work`, which is the checkout, `home` and `tmp`.
        self.project: str = told["project"]  # The project's folder in `work`.
        self.log: str = told["log"]
        self.progress: str = told["progress"]
        self.env: dict[str, str] = told["env"]  # The variables that the suite starts with.
        self.scripts: dict[str, str] = told["scripts"]  # The `module:attribute` of each console script.
        self.adapter: str = told["adapter"]
        self.packages = {target.partition(":")[0].partition(".")[0] for target in self.scripts.values()}
