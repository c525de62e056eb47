"""Which mechanism confines processes on this machine. Each is imported only when it is needed."""

import os
import re
import sys

from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.confinement.sandbox import Sandbox
from interface_snapshot.errors import InputError

# Rules out the stronger mechanisms, to show how a capture goes on a machine that lacks them.
CEILING_VARIABLE = "INTERFACE_SNAPSHOT_CONFINEMENT"

_AUDIT_NOTE = (
    "Confinement was partial: this system has neither Landlock nor the sandbox of macOS, so only an audit hook kept "
    "Python code from acting. Native code and other programs were not confined."
)
_UNSUPERVISED_NOTE = (
    "Confinement was partial: Landlock protected the contents of files, but this system allows no seccomp supervisor, "
    "so their attributes, sockets and signals may have been within reach, and memory was not bounded."
)


def sandbox_for(bounds: Bounds | None) -> Sandbox:
    """The strongest sandbox that this machine has for these bounds, or without bounds one that confines nothing."""
    if bounds is None:
        return Sandbox()
    bounds = bounds.resolved()
    if sys.platform == "linux" and (abi := _landlock_abi()):
        from interface_snapshot.confinement.linux import namespaces
        from interface_snapshot.confinement.linux.sandbox import LinuxSandbox

        may_use_namespaces = not _ceiling() and not bounds.network and namespaces.are_allowed()
        return LinuxSandbox(bounds, abi, may_use_namespaces=may_use_namespaces, supervised=_can_supervise())
    if _has_macos_sandbox():
        from interface_snapshot.confinement.macos import MacSandbox

        return MacSandbox(bounds, is_alone=False)
    from interface_snapshot.confinement.audit import AuditSandbox

    return AuditSandbox(bounds, is_alone=True)


def partial_confinement_note() -> str:
    """The report's note where the operating system cannot enforce the bounds, and "" where it can."""
    if _landlock_abi():
        return "" if _can_supervise() else _UNSUPERVISED_NOTE
    return "" if _has_macos_sandbox() else _AUDIT_NOTE


def _ceiling() -> str:
    ceiling = os.environ.get(CEILING_VARIABLE, "")
    if not re.fullmatch(r"|audit|unsupervised|landlock(-[1-9][0-9]*)?", ceiling):
        raise InputError(
            f"{CEILING_VARIABLE} is {ceiling!r}. Unset it, or set it to landlock, landlock-N, unsupervised or audit."
        )
    return ceiling


def _landlock_abi() -> int:
    ceiling = _ceiling()
    if sys.platform == "linux" and ceiling != "audit":
        from interface_snapshot.confinement.linux import landlock

        _, _, highest = ceiling.partition("-")
        return min(landlock.abi(), int(highest)) if highest else landlock.abi()
    return 0


def _can_supervise() -> bool:
    if sys.platform == "linux" and _ceiling() != "unsupervised":
        from interface_snapshot.confinement.linux import seccomp

        return seccomp.can_supervise()
    return False


def _has_macos_sandbox() -> bool:
    if sys.platform == "darwin":
        from interface_snapshot.confinement import macos

        return _ceiling() != "audit" and macos.is_available()
    return False
