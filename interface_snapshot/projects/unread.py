"""The folders of a checkout in which a build opened no file. An edit to those alone installs the same program.

This is observed, not guessed: a fresh checkout's files were last read when they were written, and the file system
notes the first read after that.
"""

import os
from pathlib import Path

from interface_snapshot.projects.base import BaseProject
from interface_snapshot.projects.sources import Tree


def unread_folders(checkout: Path, project: BaseProject) -> tuple[str, ...]:
    """Those in the project's directory or above it, each with a slash at its end.

    There are none where the file system notes no reads, or where the build asked git, whose answer is about every file.
    """
    if not _was_read(checkout / project.manifest) or _was_read(checkout / ".git/HEAD"):
        return ()
    directory = Path(project.directory)
    parents = [checkout / parent for parent in (directory, *directory.parents)]
    folders = [Path(entry) for parent in parents for entry in os.scandir(parent) if entry.is_dir(follow_symlinks=False)]
    unread = (folder for folder in folders if folder not in parents and not _holds_a_read_file(folder))
    return tuple(sorted(f"{folder.relative_to(checkout).as_posix()}/" for folder in unread))


def differs_only_in(folders: tuple[str, ...], old: Tree, new: Tree) -> bool:
    edited = new.differences(old) | (old.files() - new.files())
    return bool(folders) and all(path.startswith(folders) for path in edited)


def _holds_a_read_file(folder: Path) -> bool:
    return any(_was_read(Path(below, name)) for below, _, names in os.walk(folder) for name in names)


def _was_read(file: Path) -> bool:
    try:
        status = file.lstat()
    except OSError:
        return False
    return status.st_atime_ns > status.st_mtime_ns
