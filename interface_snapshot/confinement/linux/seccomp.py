"""A seccomp filter that pauses chosen system calls until the supervisor has answered."""

import ctypes
import errno
import fcntl
import os
import socket
import struct
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from interface_snapshot.confinement.linux import kernel, syscalls

assert sys.platform == "linux"

# The filter passes a `sendmsg` with exactly these flags: the one that hands the listener to the supervisor.
HANDOVER_FLAGS = socket.MSG_EOR | socket.MSG_DONTROUTE
EMPTY_FILE = -1  # An answer to `open`: it succeeds, and there is nothing to read.

_LOAD, _JUMP_IF_EQUAL, _JUMP_IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # Offsets in what a filter sees of a call.
_SET_FILTER, _NEW_LISTENER, _UNINTERRUPTED = 1, 8, 32
_ADD_DESCRIPTOR, _SET_FLAGS, _WAKE_AT_ONCE = 0x40182103, 0x40082104, 1
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_NOTIFICATION = struct.Struct("QIIiIQ6Q")
_PATH_MAX = 4096
_CURRENT_FOLDER, _NO_FOLLOW = -100, 0x100


def _instruction(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    """One instruction of classic BPF. A jump says how many instructions to skip."""
    return struct.pack("HBBI", code, if_true, if_false, value)


_ALLOW = _instruction(_RETURN, 0x7FFF0000)
_ASK = _instruction(_RETURN, 0x7FC00000)
_UNAVAILABLE = _instruction(_RETURN, 0x00050000 | errno.ENOSYS)


def program(supervised: Iterable[str], paused_opens: int | None) -> bytes:
    """A filter that asks about these calls: about an `open` only if it has one of these flags, or with None always."""
    actions = {name: _action(name, paused_opens) for name in supervised}
    actions |= {name: [_UNAVAILABLE] for name in syscalls.UNAVAILABLE}
    code = [
        _instruction(_LOAD, _ARCHITECTURE),
        _instruction(_JUMP_IF_EQUAL, syscalls.ARCHITECTURE, if_true=1),
        _ALLOW,  # A 32-bit program has other numbers, and is left to Landlock.
        _instruction(_LOAD, _NUMBER),
    ]
    for name, action in actions.items():
        if name in syscalls.NUMBERS:
            code += [_instruction(_JUMP_IF_EQUAL, syscalls.NUMBERS[name], if_false=len(action)), *action]
    return b"".join([*code, _ALLOW])


def _action(name: str, paused_opens: int | None) -> list[bytes]:
    if name in syscalls.OPEN_FLAGS and paused_opens is not None:
        return [_load(syscalls.OPEN_FLAGS[name]), _instruction(_JUMP_IF_ANY_BIT, paused_opens, 1), _ALLOW, _ASK]
    if name == "ioctl":
        action = [_load(1)]
        for request in syscalls.CHANGING_REQUESTS:
            action += [_instruction(_JUMP_IF_EQUAL, request, if_false=1), _ASK]
        return [*action, _ALLOW]
    if name == "sendto":  # With an address of length 0, it sends on a connection that was allowed before.
        return [_load(5), _instruction(_JUMP_IF_EQUAL, 0, 1), _ASK, _ALLOW]
    if name == "sendmsg":
        return [_load(2), _instruction(_JUMP_IF_EQUAL, HANDOVER_FLAGS, 1), _ASK, _ALLOW]
    return [_ASK]


def _load(argument: int) -> bytes:
    return _instruction(_LOAD, _ARGUMENTS + 8 * argument)


def install(code: bytes) -> int:
    """Filter the calling thread and all that it starts. Returns the listener, on which the paused calls arrive."""
    buffer = ctypes.create_string_buffer(code)
    header = struct.pack("HP", len(code) // len(_ALLOW), ctypes.addressof(buffer))
    number = syscalls.NUMBERS["seccomp"]
    with suppress(OSError):  # From Linux 5.19, a signal no longer aborts a call that the supervisor has taken up.
        return kernel.call("syscall", number, _SET_FILTER, _NEW_LISTENER | _UNINTERRUPTED, header)
    return kernel.call("syscall", number, _SET_FILTER, _NEW_LISTENER, header)


@cache
def can_supervise() -> bool:
    """Whether `install` works here. It does not below another supervisor, such as another run of the gate."""
    if not syscalls.NUMBERS:
        return False
    installed = threading.Event()

    def attempt() -> None:
        with suppress(OSError):
            kernel.forbid_new_privileges()
            os.close(install(_ALLOW))
            installed.set()

    trial = threading.Thread(target=attempt)  # A filter cannot be removed, but it ends with its thread.
    trial.start()
    trial.join()
    return installed.is_set()


class Call(NamedTuple):
    """A paused system call. Reading from its process raises OSError once that has gone."""

    id: int
    thread: int
    name: str
    arguments: tuple[int, ...]

    def integer(self, index: int) -> int:
        """An argument that is a C `int`."""
        return ctypes.c_int(self.arguments[index]).value

    def memory(self, address: int, size: int) -> bytes:
        descriptor = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            return os.pread(descriptor, min(size, _PATH_MAX), ctypes.c_long(address).value)
        finally:
            os.close(descriptor)

    def open_file(self, descriptor: int) -> str:
        """What a descriptor of the process stands for: a path, or a label such as `socket:[123]`."""
        link = "cwd" if descriptor == _CURRENT_FOLDER else f"fd/{descriptor}"
        return os.readlink(f"/proc/{self.thread}/{link}")

    def path(self, argument: syscalls.PathArgument) -> str:
        """The real path that the call names, or the label of an open file that has none."""
        path = self.written_path(argument)
        if not path.startswith("/") or not self._names_a_path(argument):
            return path
        told_not_to_follow = argument.flags is not None and self.arguments[argument.flags] & _NO_FOLLOW
        if argument.follows_link and not told_not_to_follow:
            return os.path.realpath(path)
        folder, name = os.path.split(path.rstrip("/") or "/")
        return os.path.normpath(os.path.join(os.path.realpath(folder), name))

    def written_path(self, argument: syscalls.PathArgument) -> str:
        """The absolute path that the call names, with its links still in it."""
        start = _CURRENT_FOLDER if argument.descriptor is None else self.integer(argument.descriptor)
        if argument.path is None or not self._names_a_path(argument):
            return self.open_file(start)
        text = os.fsdecode(self.memory(self.arguments[argument.path], _PATH_MAX).partition(b"\0")[0])
        return self.absolute(text, start) if text else self.open_file(start)

    def _names_a_path(self, argument: syscalls.PathArgument) -> bool:
        return argument.path is not None and self.arguments[argument.path] != 0

    def absolute(self, text: str, start: int = _CURRENT_FOLDER) -> str:
        """A path as the process wrote it, in a form that means the same file to the gate."""
        if not text.startswith("/"):
            return os.path.join(self.open_file(start), text)
        if not text.startswith(("/proc/", "/dev/")):
            return text
        own = f"/proc/{self.thread}"
        aliases = {"/proc/self/": f"{own}/", "/proc/thread-self/": f"{own}/", "/dev/fd/": f"{own}/fd/"}
        aliases |= {"/dev/stdin": f"{own}/fd/0", "/dev/stdout": f"{own}/fd/1", "/dev/stderr": f"{own}/fd/2"}
        for alias, meaning in aliases.items():
            if text.startswith(alias):
                return meaning + text.removeprefix(alias)
        return text


def receive(listener: int) -> Call | None:
    """The next paused call, or None if it was interrupted meanwhile."""
    buffer = bytearray(_NOTIFICATION.size)
    try:
        fcntl.ioctl(listener, _RECEIVE, buffer)
    except (FileNotFoundError, InterruptedError):
        return None
    identifier, thread, _, number, _, _, *arguments = _NOTIFICATION.unpack(buffer)
    return Call(identifier, thread, syscalls.NAMES[number], tuple(arguments))


def answer_promptly(listener: int) -> None:
    """From Linux 6.6, a paused process hands its processor straight to the supervisor, and gets it back likewise."""
    with suppress(OSError):
        fcntl.ioctl(listener, _SET_FLAGS, _WAKE_AT_ONCE)


def answer(listener: int, call: Call, verdict: int) -> None:
    """Fail the call with an error number, with 0 let the kernel go on with it, or give it an EMPTY_FILE."""
    result, error, flags = 0, verdict, 0
    if verdict == 0:
        flags = _CONTINUE
    elif verdict == EMPTY_FILE:
        try:
            result, error = _give_empty_file(listener, call), 0
        except OSError:
            error = errno.EACCES
    with suppress(FileNotFoundError):  # Its process has gone.
        fcntl.ioctl(listener, _SEND, struct.pack("QqiI", call.id, result, -error, flags))


def _give_empty_file(listener: int, call: Call) -> int:
    with open(os.devnull, "rb") as empty:
        request = bytearray(struct.pack("QIIII", call.id, 0, empty.fileno(), 0, os.O_CLOEXEC))
        return int(fcntl.ioctl(listener, _ADD_DESCRIPTOR, request))
