"""Start a process under Landlock, with a supervisor and in namespaces where the kernel allows those."""

import os
import socket
import subprocess
from array import array
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO

from interface_snapshot.confinement.bounds import Bounds, is_below
from interface_snapshot.confinement.linux import kernel, landlock, namespaces, seccomp
from interface_snapshot.confinement.linux.file_checks import FileChecks
from interface_snapshot.confinement.linux.process_checks import ProcessChecks
from interface_snapshot.confinement.linux.socket_checks import SocketChecks
from interface_snapshot.confinement.linux.supervisor import Check, Supervisor
from interface_snapshot.confinement.sandbox import Sandbox, spawn


class LinuxSandbox(Sandbox):
    """The child confines itself between fork and exec, so that no helper program has to start."""

    def __init__(self, bounds: Bounds, abi: int, *, use_namespaces: bool, supervised: bool) -> None:
        super().__init__()
        self._bounds = bounds
        self._abi = abi
        self._use_namespaces = use_namespaces
        self._supervised = supervised
        self._supervisor: Supervisor | None = None
        self._processes = ProcessChecks(guards_signals=abi < landlock.SCOPES_SIGNALS)

    def __exit__(self, *_: object) -> None:
        if self._supervisor:
            self._supervisor.stop()
            self._processes.end_other_groups()

    def start(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], stdout: IO[bytes] | int, stderr: IO[bytes]
    ) -> "subprocess.Popen[bytes]":
        hides = self._supervisor_must_hide()
        checks = self._checks(hides=hides)
        code = seccomp.program(checks, every_open=hides)
        outputs = [output.fileno() for output in (stdout, stderr) if not isinstance(output, int)]
        gate_end, child_end = socket.socketpair()
        with gate_end, child_end, closing(self._ruleset(outputs)) as ruleset:
            try:
                process = spawn(argv, cwd, env, stdout, stderr, lambda: self._confine(ruleset, code, child_end))
            except subprocess.SubprocessError:
                child_end.send(b".")  # So that there is something to read, whatever the child did.
                raise OSError(0, f"it could not be confined: {gate_end.recv(1000).decode()}") from None
            if self._supervised:
                _, (listener,), _, _ = socket.recv_fds(gate_end, 1, 1, socket.MSG_CMSG_CLOEXEC)
                self._processes.add_session(process.pid)
                self._supervisor = Supervisor(listener, checks)
        return process

    def _confine(self, ruleset: landlock.Ruleset, code: bytes, to_gate: socket.socket) -> None:
        """Runs in the child. Another thread may have held any lock at the fork, so this imports and logs nothing."""
        try:
            if self._use_namespaces:
                namespaces.enter(self._bounds)
            kernel.forbid_new_privileges()
            kernel.drop_capabilities()
            ruleset.enforce()
            if self._supervised:
                listener = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array("i", [seccomp.install(code)]))
                to_gate.sendmsg([b"."], [listener], seccomp.HANDOVER_FLAGS)
        except OSError as error:
            to_gate.send(ascii(error).encode())
            raise

    def _ruleset(self, outputs: Sequence[int]) -> landlock.Ruleset:
        bounds = self._bounds
        refuse_tcp = not (bounds.network or self._supervised or self._use_namespaces)
        ruleset = landlock.Ruleset(self._abi, refuse_tcp=refuse_tcp, network=bounds.network)
        ruleset.grant(bounds, outputs)
        if self._supervised:
            for path in self._widened():
                ruleset.grant_writing(path)
        return ruleset

    def _widened(self) -> list[Path]:
        """Folders of which only a part is writable. Landlock takes rules only for paths that exist."""
        folders = [Path(landlock.SHARED_MEMORY)]
        for path in self._bounds.writable:
            if not os.path.exists(path):
                folders.append(next(filter(os.path.exists, path.parents)))
        return folders

    def _supervisor_must_hide(self) -> bool:
        """Whether Landlock's way of hiding falls short, and no namespace makes up for it.

        Landlock makes a file unreadable, which stops a program that has just found it. Nor can it hide a part of a
        folder that it grants.
        """
        if self._use_namespaces:
            return False
        granted = (*self._bounds.writable, *self._widened())
        return any(os.path.isfile(path) or is_below(path, granted) for path in self._bounds.hidden)

    def _checks(self, *, hides: bool) -> dict[str, Check]:
        checks = FileChecks(self._bounds, self.refused_writes, hides=hides).by_call() | self._processes.by_call()
        if not self._bounds.network:
            checks |= SocketChecks(self._bounds, self.refused_connections, own_network=self._use_namespaces).by_call()
        return checks
