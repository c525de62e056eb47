"""No capability, no survivor, no exhaustion. Every program here stops by itself if the limit should fail."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from interface_snapshot.confinement import mechanisms, processes, resources
from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.errors import InputError, LimitError
from tests.confinement.test_confinement import ENFORCED, is_running

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or mechanisms.partial_confinement_note() != "", reason="It needs full confinement"
)

GATE = """import sys, pathlib
from interface_snapshot.confinement import processes, bounds
here = pathlib.Path.cwd()
processes.run(["sh", "-c", sys.argv[1]], here, {"PATH": "/usr/bin:/bin"}, 60, "it", bounds=bounds.Bounds((here,)))
"""
# Each process forks again, up to 64 in all.
FORKS = """import os, time
for _ in range(6):
    os.fork()
time.sleep(20)
"""


def python(code, folder):
    return processes.run([sys.executable, "-S", "-c", code], folder, {}, 60, "it", bounds=Bounds((folder,)))


def eventually(condition):
    for _ in range(1500):
        if condition():
            return True
        time.sleep(0.02)
    return False


@pytest.fixture(params=ENFORCED[:2])
def level(request, monkeypatch):
    monkeypatch.setenv(mechanisms.CEILING_VARIABLE, request.param)


def test_it_has_no_capability(level, tmp_path):
    status = python("print(open('/proc/self/status').read())", tmp_path).output
    assert b"CapEff:\t0000000000000000" in status and b"CapPrm:\t0000000000000000" in status


@pytest.mark.parametrize(
    ("ceiling", "start", "number"),
    [
        ("", "setsid", signal.SIGKILL),
        ("landlock", "setsid", signal.SIGHUP),
        ("unsupervised", "", signal.SIGKILL),
        ("audit", "", signal.SIGKILL),
    ],
)
def test_nothing_outlives_the_gate(tmp_path, ceiling, start, number):
    script = f"{start} sh -c 'echo $$ > draft; mv draft pid; exec sleep 40' & sleep 40"
    env = os.environ | {mechanisms.CEILING_VARIABLE: ceiling, "TMPDIR": str(tmp_path)}
    argv = ["env", "--default-signal=HUP", sys.executable, "-c", GATE, script]
    with subprocess.Popen(argv, cwd=tmp_path, env=env) as gate:
        assert eventually((tmp_path / "pid").exists)
        time.sleep(0.2)
        gate.send_signal(number)
    assert eventually(lambda: not is_running(int((tmp_path / "pid").read_text())))


def test_the_group_of_another_process_is_never_tied_to_the_gate(level, tmp_path):
    with subprocess.Popen(["sleep", "60"], start_new_session=True) as other:
        assert python(f"import os; os.setpgid({other.pid}, 0)", tmp_path).code
        assert other.poll() is None
        other.kill()


def test_a_program_that_keeps_forking_is_ended(level, tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "MOST_PROCESSES", 10)
    done = python(FORKS, tmp_path)
    assert done.code == -signal.SIGKILL and "more than 10 processes" in done.complaints


def test_a_runner_survives_the_lines_that_used_too_much(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "MOST_PROCESSES", 10)
    line = f"subprocess.run([sys.executable, '-S', '-c', {FORKS!r}], start_new_session=True)"
    done = python(f"import subprocess, sys; print({line}.returncode)", tmp_path)
    assert (done.code, done.output) == (0, b"-9\n") and "more than 10 processes" in done.complaints


def test_many_short_lives_are_no_excess(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "MOST_PROCESSES", 10)
    code = "import os\nfor _ in range(200):\n    if os.fork() == 0:\n        os.setsid(); os._exit(0)\n    os.wait()"
    assert python(code, tmp_path) == processes.Finished(0, b"", b"")


def test_a_program_that_holds_too_much_memory_is_ended(level, tmp_path, monkeypatch):
    monkeypatch.setenv(resources.MEMORY_VARIABLE, "30")
    done = python("import time; held = b'x' * 40_000_000; time.sleep(20)", tmp_path)
    assert done.code and "more than 30 MiB of memory" in done.complaints and resources.MEMORY_VARIABLE in done.refusal


def test_memory_that_forks_share_counts_once(tmp_path, monkeypatch):
    monkeypatch.setenv(resources.MEMORY_VARIABLE, "60")
    done = python("import os, time; held = b'x' * 30_000_000; os.fork(); os.fork(); time.sleep(0.3)", tmp_path)
    assert (done.code, done.refusal) == (0, "")


def test_a_limit_that_is_no_number_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv(resources.MEMORY_VARIABLE, "4G")
    with pytest.raises(InputError, match="such as 8192"):
        python("", tmp_path)


def test_too_little_memory_is_named(tmp_path):
    code = "import resource; resource.setrlimit(resource.RLIMIT_AS, (1 << 28, 1 << 28)); bytearray(1 << 29)"
    assert "Memory ran out" in python(code, tmp_path).refusal


def test_a_full_temporary_folder_is_named(monkeypatch):
    monkeypatch.setattr(resources, "_NEARLY_FULL_BYTES", 1 << 62)
    with pytest.raises(LimitError, match=f"{Path(tempfile.gettempdir())} is full"), processes.scratch_folder():
        raise InputError("git failed")
