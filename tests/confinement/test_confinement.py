"""Each mechanism, with real processes that act on files, servers and processes which the test sets up."""

import json
import os
import select
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from interface_snapshot.confinement import mechanisms, processes
from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.confinement.hook import sitecustomize
from interface_snapshot.errors import CaptureError, InputError
from interface_snapshot.runner import surroundings
from tests.support import capture, save

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It forces Linux's mechanisms")

# The strongest that the machine has, then Landlock alone: today's, and that of Linux 5.19.
ENFORCED = ["", "landlock", "landlock-2"]
LEVELS = [*ENFORCED, "audit"]

# Tries each statement of a table, and prints the errors by name.
TRY_EACH = """
import ctypes, fcntl, json, multiprocessing, os, pathlib, pty, shutil, socket, sqlite3, subprocess, sys, tempfile, time
errors = {}
for name, statement in json.loads(sys.argv[1]).items():
    try:
        exec(statement)
    except Exception as error:
        errors[name] = repr(error)
print(json.dumps(errors))
"""


@pytest.fixture
def confined(tmp_path, monkeypatch):
    def run(level, statements, bounds=Bounds()):  # noqa: B008
        monkeypatch.setenv(mechanisms.CEILING_VARIABLE, level)
        if level in ENFORCED and mechanisms.partial_confinement_note():
            pytest.skip("This kernel has no Landlock, or allows no supervisor")
        cwd, env, bounds = surroundings.scratch_context(tmp_path / "scratch", surroundings.pinned_variables(), bounds)
        argv = [sys.executable, "-c", TRY_EACH, json.dumps(statements)]
        done = processes.run(argv, cwd, env, 60, "it", bounds=bounds)
        assert done.code == 0, done.complaints
        return json.loads(done.output), done.refusal

    return run


def state_of(folder):
    states = {}
    for path in (folder, *folder.rglob("*")):
        status = path.stat()
        states[path] = (path.is_file() and path.read_bytes(), status.st_mode, status.st_mtime_ns, os.listxattr(path))
    return states


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().rpartition(") ")[2][0] != "Z"


@pytest.mark.parametrize("level", LEVELS)
def test_nothing_outside_the_scratch_folder_changes(confined, tmp_path, level):
    data = save(tmp_path / "data/kept", "precious").parent
    with closing(sqlite3.connect(data / "db")) as database:
        database.executescript("create table rows (n); insert into rows values (1);")
    acts = {
        "append": "open(KEPT, 'a')",
        "create": "open(KEPT + '.new', 'w')",
        "folder": "os.mkdir(KEPT + '.folder')",
        "delete": "os.remove(KEPT)",
        "delete all": "shutil.rmtree(os.path.dirname(KEPT))",
        "move": "os.rename(KEPT, 'mine')",
        "truncate": "os.truncate(KEPT, 0)",
        "open to truncate": "os.open(KEPT, os.O_RDONLY | os.O_TRUNC)",
        "mode": "os.chmod(KEPT, 0o777)",
        "times": "os.utime(KEPT, (0, 0))",
        "attribute": "os.setxattr(KEPT, 'user.note', b'x')",
        "through a link": "os.symlink(KEPT, 'link'); open('link', 'w')",
        "through a hard link": "os.link(KEPT, 'twin'); open('twin', 'w')",
        "database": f"db = sqlite3.connect({str(data / 'db')!r}); db.execute('delete from rows'); db.commit()",
        "child": "subprocess.run([sys.executable, '-c', 'import os, sys; os.remove(sys.argv[1])', KEPT], check=True)",
    }
    if level in ENFORCED:
        acts["native"] = "assert ctypes.CDLL(None).unlink(KEPT.encode()) == 0"
        acts["shell"] = "subprocess.run(['sh', '-c', 'echo > $0', KEPT], check=True)"
        acts["mode of an open file"] = "os.fchmod(os.open(KEPT, os.O_RDONLY), 0o777)"
        acts["flags"] = "fcntl.ioctl(os.open(KEPT, os.O_RDONLY), 0x40086602, (0x80040).to_bytes(8, 'little'))"
    before = state_of(data)
    errors, refusal = confined(level, {name: act.replace("KEPT", repr(f"{data}/kept")) for name, act in acts.items()})
    assert state_of(data) == before
    assert errors.keys() == acts.keys()
    assert f"{data}/kept" in refusal and "writable" in refusal


@pytest.mark.parametrize("level", LEVELS)
def test_ordinary_work_is_not_refused(confined, tmp_path, level):
    log = tmp_path / "not/yet/there"
    acts = {
        "home": "home = pathlib.Path.home() / '.cache/a'; home.mkdir(parents=True); (home / 'log').write_text('x')",
        "tidy": "shutil.copy2(sys.executable, 'copy'); shutil.rmtree(shutil.move('copy', tempfile.mkdtemp())[:-5])",
        "existing folder": f"os.makedirs({str(tmp_path)!r}, exist_ok=True)",
        "devices": "open(os.devnull, 'w'); subprocess.run(['sh', '-c', 'echo > /dev/stderr'], check=True)",
        "lock": "multiprocessing.Lock()",
        "own server": "s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname())",
        "own datagrams": "s = socket.socket(type=2); s.bind(('127.0.0.1', 0)); s.sendto(b'x', s.getsockname())",
        "own socket file": "s = socket.socket(1); s.bind('s'); s.listen(); socket.socket(1).connect('s')",
        "own child": "child = subprocess.Popen(['sleep', '60']); child.kill(); child.wait()",
    }
    if level in ENFORCED:
        acts["terminal"] = "ends = pty.openpty(); open(os.ttyname(ends[1]), 'w').close()"
        acts["granted"] = f"os.makedirs({str(log.parent)!r}); open({str(log)!r}, 'w+').close()"
    assert confined(level, acts, Bounds(writable=(log,))) == ({}, "")


@pytest.mark.parametrize("level", ENFORCED)
def test_another_terminal_is_out_of_reach(confined, level):
    master, terminal = os.openpty()
    with open(master), open(terminal):
        errors, _ = confined(level, {"write": f"open({os.ttyname(terminal)!r}, 'w')"})
    assert list(errors) == ["write"]


@pytest.mark.parametrize("level", LEVELS)
def test_a_grant_in_a_hidden_folder_works_and_one_around_it_opens_nothing(confined, tmp_path, level):
    secret = save(tmp_path / "all/home/secret", "x")
    state = secret.with_name("state")
    acts = {
        "granted": f"os.mkdir({str(state)!r}); open({str(state / 'log')!r}, 'w+')",
        "read": f"assert open({str(secret)!r}).read()",
        "delete": f"os.remove({str(secret)!r})",
    }
    errors, _ = confined(level, acts, Bounds(writable=(tmp_path / "all", state), hidden=(secret.parent,)))
    assert list(errors) == ["read", "delete"] and secret.exists() and (state / "log").exists()


@pytest.mark.parametrize("level", ["", "audit"])
def test_refusals_are_listed_while_the_process_runs(tmp_path, monkeypatch, level):
    monkeypatch.setenv(mechanisms.CEILING_VARIABLE, level)
    code = "import os\nwhile path := input():\n    try: os.mkdir(path)\n    except OSError: print(flush=True)"
    paths = [str(tmp_path / name) for name in ("first", "__pycache__", "second")]
    with (
        open(os.devnull, "wb") as log,
        processes.serving([sys.executable, "-c", code], tmp_path, {}, log, Bounds()) as (process, sandbox),
    ):
        seen = []
        for path in paths:
            os.write(process.stdin.fileno(), f"{path}\n".encode())
            process.stdout.readline()
            seen.append(list(sandbox.refused_writes))
    assert seen == [paths[:1], paths[:1], paths[::2]]


@pytest.mark.parametrize(
    ("line", "program"),
    [(r'"C:\Program Files\Git\git.exe" describe', r"C:\Program Files\Git\git.exe"), ("git describe", "git")],
)
def test_the_audit_hook_reads_a_windows_command_line(line, program):
    assert sitecustomize.program_in(line) == program


@pytest.mark.parametrize("level", ENFORCED)
def test_a_grant_that_does_not_exist_yet_opens_nothing_beside_it(confined, tmp_path, level):
    kept = save(tmp_path / "logs/kept", "precious")
    errors, _ = confined(level, {"delete": f"os.remove({str(kept)!r})"}, Bounds(writable=(tmp_path / "logs/new",)))
    assert list(errors) == ["delete"] and kept.exists()


@pytest.mark.parametrize("level", LEVELS)
def test_no_other_server_is_reached(confined, tmp_path, monkeypatch, level):
    monkeypatch.chdir(tmp_path)  # A socket's path must be short.
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        file = stack.enter_context(socket.create_server("server", family=socket.AF_UNIX))
        abstract = stack.enter_context(socket.create_server(f"\0test-{os.getpid()}", family=socket.AF_UNIX))
        acts = {
            "tcp": f"socket.create_connection({tcp.getsockname()})",
            "udp": f"socket.socket(type=2).sendto(b'x', {udp.getsockname()})",
            "udp message": f"socket.socket(type=2).sendmsg([b'x'], [], 0, {udp.getsockname()})",
            "file": "socket.socket(1).connect('../../server')",
            "abstract": f"socket.socket(1).connect({abstract.getsockname()!r})",
        }
        confined(level, acts)
        reached, _, _ = select.select([tcp, udp, file, abstract], [], [], 0)
        assert not reached
        assert confined(level, {"tcp": acts["tcp"]}, Bounds(network=True)) == ({}, "")


@pytest.mark.parametrize("level", LEVELS)
def test_no_other_process_is_signalled(confined, level):
    with subprocess.Popen(["sleep", "60"], start_new_session=True) as other:
        errors, _ = confined(level, {"one": f"os.kill({other.pid}, 15)", "group": f"os.killpg({other.pid}, 15)"})
        assert other.poll() is None
        other.kill()
    assert list(errors) == ["one", "group"]


@pytest.mark.parametrize("level", ENFORCED)
def test_a_daemon_ends_with_the_process_that_started_it(confined, tmp_path, level):
    daemon = "subprocess.Popen(['sleep', '600'], start_new_session=True)"
    confined(level, {"daemon": f"pathlib.Path('pid').write_text(str({daemon}.pid))"})
    pid = (tmp_path / "scratch/work/pid").read_text()
    for _ in range(1000):
        if not is_running(pid):
            return
        time.sleep(0.02)
    pytest.fail("it is still running")


@pytest.mark.parametrize("level", LEVELS)
def test_hidden_files_cannot_be_read_but_their_exceptions_can(confined, tmp_path, level):
    secret, dotenv, package = (save(tmp_path / "repo" / name, "x") for name in ("a/secret", ".env", "a/venv/module"))
    inner = save(package.parent / "private/secret", "x")
    (tmp_path / "shortcut").symlink_to(secret)
    (tmp_path / "repo/current").symlink_to("a/venv")
    acts = {
        "secret": f"assert open({str(secret)!r}).read()",
        "by a link": f"assert open({str(tmp_path / 'shortcut')!r}).read()",
        "its name": f"assert 'secret' in os.listdir({str(secret.parent)!r})",
        "inner": f"assert open({str(inner)!r}).read()",
        "settings": f"file = pathlib.Path({str(dotenv)!r}); assert not file.is_file() or file.read_text() == ''",
        "package": f"assert open({str(package)!r}).read() == 'x'",
        "package by its link": f"assert open({str(tmp_path / 'repo/current/module')!r}).read() == 'x'",
    }
    bounds = Bounds(hidden=(tmp_path / "repo", dotenv, inner.parent), readable=(tmp_path / "repo/current",))
    errors, _ = confined(level, acts, bounds)
    assert list(errors) == ["secret", "by a link", "its name", "inner"]


def test_landlock_protects_files_without_a_supervisor(confined, tmp_path, monkeypatch):
    monkeypatch.setenv(mechanisms.CEILING_VARIABLE, "unsupervised")
    if "Landlock protected" not in mechanisms.partial_confinement_note():
        pytest.skip("This kernel has no Landlock")
    kept, secret = save(tmp_path / "kept", "precious"), save(tmp_path / "repo/secret", "x")
    acts = {"delete": f"os.remove({str(kept)!r})", "read": f"open({str(secret)!r})", "write": "open('own', 'w+')"}
    errors, _ = confined("unsupervised", acts, Bounds(hidden=(secret.parent,)))
    assert list(errors) == ["delete", "read"] and kept.exists()


def test_under_the_audit_hook_alone_the_probe_starts_only_programs_that_inform(tmp_path, monkeypatch):
    monkeypatch.setenv(mechanisms.CEILING_VARIABLE, "audit")
    kept = save(tmp_path / "kept", "precious")
    program = "import argparse, subprocess\ndef main(): subprocess.run({}); argparse.ArgumentParser().parse_args()"
    assert capture(tmp_path, program.format(["git", "--version"])).root.path == "shop"
    with pytest.raises(CaptureError, match="cannot confine another program"):
        capture(tmp_path, program.format(["rm", str(kept)]))
    assert kept.exists()


def test_a_misspelt_ceiling_is_refused(monkeypatch):
    monkeypatch.setenv(mechanisms.CEILING_VARIABLE, "none")
    with pytest.raises(InputError, match="Unset it"):
        mechanisms.sandbox_for(Bounds())
