"""The shortcut that spares a served project from asking git on every call, where it could be wrong."""

import os

import pytest

from interface_snapshot.service.watching import until_changed


def rewrite_with_the_same_size_and_time(path):
    before = path.stat()
    path.write_text("new")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace_by_renaming(path):
    path.with_name("draft").write_text("new")
    path.with_name("draft").replace(path)


EDITS = {
    "rewritten": rewrite_with_the_same_size_and_time,
    "replaced": replace_by_renaming,
    "deleted": lambda path: path.unlink(),
    "created": lambda path: path.with_name("missing").touch(),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_answer_is_kept_until_a_watched_file_changes(tmp_path, edit):
    (tmp_path / "file").write_text("old")
    answers = iter(range(9))
    current = until_changed(lambda: next(answers), lambda: {str(tmp_path / "file"), str(tmp_path / "missing")})
    assert [current(), current()] == [0, 0]
    edit(tmp_path / "file")
    assert [current(), current()] == [1, 1]
