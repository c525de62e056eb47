"""Where the policy and the ledgers can stand without breaking the project's build."""

import re
from typing import Any

from interface_snapshot.git.trees import CommitTree
from interface_snapshot.policy.places import GOVERNING_FILES, HIDDEN_FOLDER, TOP, home_of
from interface_snapshot.projects.python.project import PROJECT_FILES, Project

_LISTS_PACKAGES = re.compile(r"\b(packages|py_modules)\s*=")


def choose_home(tree: CommitTree) -> str:
    """The place that is in use, or else the top, unless the new folders would be taken for code there."""
    home = home_of(tree)
    if any(home + name in tree.files() for name in GOVERNING_FILES):
        return home
    names_in_use = any(file.startswith(("policy/", "ledgers/")) and file.endswith(".py") for file in tree.files())
    return HIDDEN_FOLDER if names_in_use or _takes_any_folder(Project(tree, ".")) else TOP


def _takes_any_folder(project: Project) -> bool:
    """Whether setuptools looks for packages at the top, and takes a folder for one even without `__init__.py`."""
    backend = str(project.pyproject.get("build-system", {}).get("build-backend", "setuptools"))
    if not any(map(project.has, PROJECT_FILES)) or not backend.startswith("setuptools"):
        return False
    settings = project.pyproject.get("tool", {}).get("setuptools", {})
    if isinstance(settings.get("packages"), dict):
        return _searches_the_top(settings["packages"].get("find", {}))
    if {"packages", "py-modules", "package-dir"} & settings.keys():
        return False
    setup = "\n".join(project.text(name) for name in ("setup.py", "setup.cfg"))
    if "find_namespace" in setup:
        return True
    has_src_layout = any(file.startswith("src/") for file in project.tree.files())
    return not has_src_layout and not _LISTS_PACKAGES.search(setup)


def _searches_the_top(find: dict[str, Any]) -> bool:
    return "." in find.get("where", ["."]) and find.get("namespaces", True) and find.get("include", ["*"]) == ["*"]
