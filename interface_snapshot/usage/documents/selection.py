"""Which files are documents, and in which format."""

import re
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Literal

from interface_snapshot.limits import MIB

DOCUMENT_BYTES = 8 * MIB

Format = Literal["markdown", "restructured_text", "workflow", "hooks", "shell", "makefile"]

_BY_SUFFIX: dict[str, Format] = {
    **dict.fromkeys(("md", "markdown", "mdx", "mdc", "mkd", "qmd"), "markdown"),
    **dict.fromkeys(("rst", "rest"), "restructured_text"),
    **dict.fromkeys(("yml", "yaml"), "workflow"),
    **dict.fromkeys(("sh", "bash", "zsh", "ksh", "bats"), "shell"),
    **dict.fromkeys(("mk", "make"), "makefile"),
}
_MAKEFILES = ("makefile", "gnumakefile")
_HOOK_MANIFEST = ".pre-commit-hooks.yaml"
_HOOK_FILES = (_HOOK_MANIFEST, ".pre-commit-config.yaml")
_SHEBANG = re.compile(rb"(?:\xef\xbb\xbf)?#!.*\b(?:ba|da|k|z)?sh\b")
_RESTRUCTURED_TEXT = re.compile(rb"^\.\. [\w-]+::|::\r?\n\r?\n[ \t]", re.MULTILINE)

_AGENT_INSTRUCTIONS = ("skill.md", "agents.md", "claude.md", "llms.txt")
_DOCUMENT_FOLDERS = ("docs/", "doc/")
# These tell what used to work.
_CHANGELOG = re.compile(
    r"(?:^|/)(?:change[-_]?logs?|changes|history|news|release[-_]?notes|releases|what[-_]?s[-_]?new|newsfragments)"
    r"(?:[-_.]v?\d[^/]*|\.\w+)?(?:/|$)",
    re.IGNORECASE,
)
# Documents in these folders belong to another project, or are wrong on purpose.
_FOREIGN = re.compile(r"(?:^|/)(?:node_modules|_?vendor|third[-_]party|site-packages|fixtures|testdata)/")
_WORKFLOW = re.compile(
    r"(?:^|/)(?:\.(?:github|gitea|forgejo)/workflows/|\.(?:gitlab|circleci|buildkite|woodpecker)/|"
    r"(?:action|\.gitlab-ci|\.travis|\.drone|\.woodpecker|azure-pipelines|bitbucket-pipelines|taskfile)\.ya?ml$)",
    re.IGNORECASE,
)


def printable(text: str) -> str:
    """A file's name, or a message that holds one, with each byte that is not UTF-8 spelled out."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def format_of(path: str, data: bytes) -> Format | None:
    """A file's format, by its name or else by its content. None if it is in none that can be scanned."""
    name, suffix = _name_and_suffix(path)
    if name in _MAKEFILES:
        return "makefile"
    if name in _HOOK_FILES:
        return "hooks"
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if _SHEBANG.match(data):
        return "shell"
    if suffix == "txt" or name == "readme":
        return "restructured_text" if _RESTRUCTURED_TEXT.search(data) else "markdown"
    return None


def may_be_document(path: str) -> bool:
    """Whether a file is worth opening, when only its folder was named."""
    if _CHANGELOG.search(path):
        return False
    name, suffix = _name_and_suffix(path)
    if _BY_SUFFIX.get(suffix) == "workflow":
        return name in _HOOK_FILES or _WORKFLOW.search(path) is not None
    return suffix in _BY_SUFFIX or suffix == "txt" or name in (*_MAKEFILES, "readme")


def project_documents(files: Iterable[str], patterns: Sequence[str] | None, directories: Sequence[str]) -> list[str]:
    """A CLI's documents among a revision's files.

    `patterns` are the files, folders and globs of its `docs`, or None for the default. They start at the repository's
    root or at one of the CLI's `directories`. The hooks that the repository offers count unless `docs` is empty.
    """
    if patterns is None:
        folders = tuple(_inside(top, folder) for top in (".", *directories) for folder in _DOCUMENT_FOLDERS)
        return sorted(path for path in files if path == _HOOK_MANIFEST or _is_default(path, folders))
    if not patterns:
        return []
    return _selected(files, [*patterns, _HOOK_MANIFEST], directories)


def _selected(files: Iterable[str], patterns: Sequence[str], directories: Sequence[str]) -> list[str]:
    rooted = {_inside(top, pattern.removeprefix("./")) for top in (".", *directories) for pattern in patterns}
    return sorted(path for path in files if any(_matches(path, pattern.rstrip("/")) for pattern in rooted))


def unmatched_entries(
    files: Collection[str], cli_name: str, patterns: Sequence[str], directories: Sequence[str]
) -> list[str]:
    """A sentence for each entry of a CLI's `docs` that selects no file."""
    unmatched = [pattern for pattern in patterns if not _selected(files, [pattern], directories)]
    return [
        f"`{pattern}` in the `docs` of {cli_name} names no document. Correct or remove it." for pattern in unmatched
    ]


def _matches(path: str, pattern: str) -> bool:
    """Whether an entry of `docs` selects a file."""
    if path == pattern:
        return True
    is_inside = pattern in ("", ".") or fnmatchcase(path, f"{pattern.removesuffix('/.')}/*")
    is_matched = fnmatchcase(path, pattern) or fnmatchcase(path, pattern.replace("**/", ""))
    if is_matched and "." in pattern.rpartition("/")[2]:  # It names a kind of file, as `ci/*.yml` does.
        return not _CHANGELOG.search(path)
    return (is_inside or is_matched) and may_be_document(path)


def _is_default(path: str, folders: tuple[str, ...]) -> bool:
    name = path.rpartition("/")[2].lower()
    is_wanted = name.startswith("readme") or name in _AGENT_INSTRUCTIONS or path.startswith(folders)
    return is_wanted and may_be_document(path) and not _FOREIGN.search(path)


def _inside(directory: str, folder: str) -> str:
    return folder if directory == "." else f"{directory.rstrip('/')}/{folder}"


def _name_and_suffix(path: str) -> tuple[str, str]:
    name = path.rpartition("/")[2].lower()
    return name, name.rpartition(".")[2] if "." in name else ""
