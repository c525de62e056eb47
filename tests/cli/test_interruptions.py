import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from interface_snapshot.errors import InputError
from interface_snapshot.files import write_files
from interface_snapshot.ledger.entries import FLAGS
from tests.gate.changes import remove, rename
from tests.ledger.records import document
from tests.support import COMMAND, CURRENT, PROGRAM, SOURCE, Repo, environment, save

# The program stalls on its nth start, which picks the stage: the reference, the candidate or the replay.
STALLING = """import os, pathlib, time
folder = pathlib.Path({folder!r})
with open(folder / "starts", "a") as starts:
    starts.write(".")
if (folder / "armed").exists() and len((folder / "starts").read_text()) >= {nth}:
    draft = folder / os.urandom(8).hex()
    draft.write_text(str(os.getpid()))
    draft.rename(folder / "pid")
    time.sleep(120)
"""


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] in ("", "Z")


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize(
    ("argv", "nth", "code"),
    [(["check"], 1, 1), (["check"], 2, 1), (["check"], 3, 1), (["ledger", "propose", "--reason=Agreed."], 2, 0)],
    ids=["reference", "candidate", "replay", "ledger"],
)
@pytest.mark.sampled
def test_an_interrupted_run_leaves_nothing_that_the_next_trips_over(tmp_path, interruption, argv, nth, code):
    signs = tmp_path / "signs"
    policy = f'{CURRENT}writable = ["{signs}"]\n'
    repo = Repo(tmp_path / "repo", policy, files={SOURCE: STALLING.format(folder=str(signs), nth=nth) + PROGRAM})
    remove(repo).commit().env = {"TMPDIR": save(tmp_path / "tmp/.keep", "").parent}
    armed = save(signs / "armed", "")
    with subprocess.Popen(
        [COMMAND, *argv],
        cwd=repo.root,
        env=environment(**repo.env),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    ) as gate:
        wait_for((signs / "pid").exists)
        gate.send_signal(interruption)
        said = gate.communicate(timeout=60)[1]
    wait_for(lambda: is_gone((signs / "pid").read_text()))
    if interruption != signal.SIGKILL:
        assert (gate.returncode, said.strip()) == (2, b"Interrupted; there is no verdict.")
        assert os.listdir(tmp_path / "tmp") == [".keep"]
    assert (repo.git("status", "--porcelain"), repo.git("worktree", "list").count("\n")) == ("", 0)
    armed.unlink()
    repo.run(*argv).exits(code, "rush")


def test_a_folder_that_a_killed_run_left_is_removed_a_day_later(repo, tmp_path):
    old, young = (save(tmp_path / f"tmp/interface-snapshot-run-{age}/file", "").parent for age in ("old", "young"))
    os.utime(old, (0, 0))
    repo.env = {"TMPDIR": tmp_path / "tmp"}
    repo.check().exits(0)
    assert list((tmp_path / "tmp").iterdir()) == [young]


@pytest.mark.parametrize("room", [0, 300, 20_000])
@pytest.mark.sampled
def test_a_full_disk_gives_no_verdict_and_no_half_written_ledger(tmp_path, room):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    repo = rename(Repo(tmp_path, files={FLAGS: document()}))
    before = repo.read(FLAGS), repo.git("status", "--porcelain")
    argv = ("ledger", "propose", "--reason", "Agreed" + "." * 30_000)
    repo.run(*argv, preexec_fn=fill_the_disk).exits(2)
    assert (repo.read(FLAGS), repo.git("status", "--porcelain")) == before
    repo.run(*argv).exits(0, "pending  rename of")


def test_no_file_is_replaced_unless_all_can_be_written(tmp_path):
    first = save(tmp_path / "first", "old")
    with pytest.raises(InputError, match="Cannot write"):
        write_files({first: b"new", Path(first, "below-a-file"): b"new"})
    assert first.read_text() == "old" and list(tmp_path.iterdir()) == [first]
