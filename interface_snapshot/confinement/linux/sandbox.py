"""Start a process under Landlock, with a supervisor and in namespaces where the kernel allows those.

The gate prepares a Landlock ruleset and a seccomp filter. The child applies them to itself between fork and exec, so
that no helper program has to start, and sends back the descriptor on which its paused calls will arrive.

    open("~/notes", "w")   paused; the supervisor notes the path, and fails the call
    open("~/notes")        not paused; the namespace has no such file, or else Landlock refuses it
    stat("~/notes")        never paused, so that imports run at full speed
"""

import os
import socket
import subprocess
import sys
from array import array
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO

assert sys.platform == "linux"

# ruff: noqa: E402
from interface_snapshot.confinement import resources
from interface_snapshot.confinement.bounds import Bounds, is_below
from interface_snapshot.confinement.linux import kernel, landlock, namespaces, seccomp, syscalls
from interface_snapshot.confinement.linux.file_checks import FileChecks, Hiding
from interface_snapshot.confinement.linux.groups import Groups, Tether
from interface_snapshot.confinement.linux.process_checks import ProcessChecks
from interface_snapshot.confinement.linux.socket_checks import SocketChecks
from interface_snapshot.confinement.linux.supervisor import Check, Supervisor
from interface_snapshot.confinement.sandbox import Sandbox, spawn

# The flags for which an `open` is paused. With None, every one is.
_PAUSED_OPENS = {
    Hiding.NOTHING: syscalls.WRITING,
    Hiding.NAMES: syscalls.WRITING | os.O_DIRECTORY,
    Hiding.ERRORS: None,
    Hiding.CONTENTS: None,
}


class LinuxSandbox(Sandbox):
    def __init__(self, bounds: Bounds, abi: int, *, may_use_namespaces: bool, supervised: bool) -> None:
        super().__init__()
        self._bounds = bounds
        self._abi = abi
        self._supervised = supervised
        self._supervisor: Supervisor | None = None
        self._groups = Groups(self.excesses, is_build=bounds.network)
        # Landlock takes rules only for paths that exist. For the others it grants the folder above, and the
        # supervisor draws the exact line.
        missing = [path for path in bounds.writable if not os.path.exists(path)]
        self._widened = [next(filter(os.path.exists, path.parents)) for path in missing]
        # An installer links files from its cache, which fails across mounts. Nor can a grant be made in a cover.
        is_coverable = not bounds.network and all(bounds.may_read(str(path)) for path in self._widened)
        self._use_namespaces = may_use_namespaces and is_coverable
        self._hiding = self._hiding_needed()
        # An installer writes thousands of files, and names a refused one itself.
        is_landlock_exact = not self._widened and self._hiding is not Hiding.CONTENTS
        self._sees_every_write = supervised and not (bounds.network and is_landlock_exact)

    def __exit__(self, *_: object) -> None:
        if self._supervisor:
            self._supervisor.stop()
        self._groups.end_all()

    def start(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], stdout: IO[bytes] | int, stderr: IO[bytes]
    ) -> "subprocess.Popen[bytes]":
        checks = self._checks()
        code = seccomp.program(checks, _PAUSED_OPENS[self._hiding])
        outputs = [output.fileno() for output in (stdout, stderr) if not isinstance(output, int)]
        view = namespaces.View(self._bounds, cwd) if self._use_namespaces else None
        gate_end, child_end = socket.socketpair()
        with gate_end, child_end, closing(self._ruleset(outputs)) as ruleset:
            tether = Tether()

            def confine() -> None:
                """Runs in the child. Another thread may have held any lock at the fork, so this imports nothing."""
                try:
                    tether.tie(os.getpid())
                    kernel.yield_to_others(resources.MOST_THREADS)
                    if view:
                        view.enter()
                    self._restrict(ruleset, code, child_end)
                except OSError as error:
                    child_end.send(ascii(error).encode())
                    raise

            try:
                process = spawn(argv, cwd, env, stdout, stderr, confine)
            except subprocess.SubprocessError:
                tether.cut()
                child_end.send(b".")  # So that there is something to read, whatever the child did.
                raise OSError(0, f"it could not be confined: {gate_end.recv(1000).decode()}") from None
            except BaseException:
                tether.cut()
                raise
            self._groups.begin(process.pid, tether)
            if self._supervised:
                _, (listener,), _, _ = socket.recv_fds(gate_end, 1, 1, socket.MSG_CMSG_CLOEXEC)
                self._supervisor = Supervisor(listener, checks, self._groups.enforce_limits)
        return process

    def _restrict(self, ruleset: landlock.Ruleset, code: bytes, to_gate: socket.socket) -> None:
        kernel.forbid_new_privileges()
        kernel.drop_capabilities()
        ruleset.enforce()
        if self._supervised:
            listener = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array("i", [seccomp.install(code)]))
            to_gate.sendmsg([b"."], [listener], seccomp.HANDOVER_FLAGS)

    def _ruleset(self, outputs: Sequence[int]) -> landlock.Ruleset:
        bounds = self._bounds
        refuse_tcp = not (bounds.network or self._supervised or self._use_namespaces)
        ruleset = landlock.Ruleset(self._abi, refuse_tcp=refuse_tcp, network=bounds.network)
        ruleset.grant_reading([] if self._use_namespaces else bounds.layers)
        ruleset.grant_outputs(outputs)
        ruleset.grant_writing(bounds.writable)
        if self._supervised:
            ruleset.grant_writing([landlock.SHARED_MEMORY])
        if self._sees_every_write:
            ruleset.grant_writing([landlock.TERMINALS, *self._widened])
        return ruleset

    def _hiding_needed(self) -> Hiding:
        covered = [layer.path for layer in self._bounds.layers if not layer.is_visible]
        if self._use_namespaces or not covered:
            return Hiding.NOTHING
        granted = (*self._bounds.writable, *self._widened, Path(landlock.SHARED_MEMORY))
        widens_a_hidden_folder = not all(self._bounds.may_read(str(path)) for path in self._widened)
        if widens_a_hidden_folder or any(is_below(path, granted) for path in covered):
            return Hiding.CONTENTS
        if any(map(os.path.isfile, self._bounds.hidden)):
            return Hiding.ERRORS
        return Hiding.NAMES

    def _checks(self) -> dict[str, Check]:
        checks = FileChecks(self._bounds, self.refused_writes, self._hiding).by_call(every_write=self._sees_every_write)
        checks |= ProcessChecks(self._groups, guards_signals=self._abi < landlock.SCOPES_SIGNALS).by_call()
        if not self._bounds.network:
            checks |= SocketChecks(self._bounds, self.refused_connections, own_network=self._use_namespaces).by_call()
        return checks
