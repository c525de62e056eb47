"""The supervisor's checks of calls that reach a server: only one that the confined processes started may be."""

import errno
import os
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

assert sys.platform == "linux"

# ruff: noqa: E402
from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.confinement.linux import syscalls
from interface_snapshot.confinement.linux.seccomp import Call
from interface_snapshot.confinement.linux.supervisor import Check

_LOCAL_HOSTS = ("::1", "::", "0.0.0.0")
_LOCAL_PREFIXES = ("127.", "::ffff:127.")
_TCP_LISTEN = "0A"
_DNS_PORT = 53


class SocketChecks:
    def __init__(self, bounds: Bounds, refused: list[str], *, own_network: bool) -> None:
        self._bounds = bounds
        self._refused = refused
        self._own_network = own_network  # In a network namespace, every server is the program's own.
        self._own_sockets: set[str] = set()

    def by_call(self) -> dict[str, Check]:
        checks: dict[str, Check] = dict.fromkeys(syscalls.SENDINGS, self._check_address)
        return checks | dict.fromkeys(syscalls.LISTENINGS, self._remember_socket)

    def _remember_socket(self, call: Call) -> int:
        self._own_sockets.add(call.open_file(call.integer(0)))
        return 0

    def _check_address(self, call: Call) -> int:
        address = _address_of(call).ljust(24, b"\0")
        (family,) = struct.unpack_from("H", address)
        (port,) = struct.unpack_from("!H", address, 2)
        if family == socket.AF_INET:
            return self._check_host(socket.inet_ntop(family, address[4:8]), port)
        if family == socket.AF_INET6:
            return self._check_host(socket.inet_ntop(family, address[8:24]), port)
        if family == socket.AF_UNIX and address[2]:
            return self._check_socket_file(call.absolute(os.fsdecode(address[2:].partition(b"\0")[0])))
        if family == socket.AF_UNIX:
            return self._check_abstract_socket(address[2:].rstrip(b"\0").replace(b"\0", b"@"))
        # No address at all, or the kernel itself, which is asked for the list of interfaces.
        return 0 if family in (socket.AF_UNSPEC, socket.AF_NETLINK) else errno.EACCES

    def _check_host(self, host: str, port: int) -> int:
        if port == _DNS_PORT:
            return self._refuse("a name server")
        if host not in _LOCAL_HOSTS and not host.startswith(_LOCAL_PREFIXES):
            return self._refuse(f"{host} port {port}")
        if self._own_network:
            return 0
        return self._check_servers(set(_servers_on(port)), f"{host} port {port}")

    def _check_socket_file(self, path: str) -> int:
        if self._bounds.may_write(os.path.realpath(path)):
            return 0
        return self._refuse(path) if os.path.exists(path) else errno.ENOENT

    def _check_abstract_socket(self, name: bytes) -> int:
        if self._own_network:
            return 0
        rows = [line.split(maxsplit=7) for line in Path("/proc/net/unix").read_bytes().splitlines()]
        named = [row for row in rows if len(row) == 8 and row[7].rstrip(b"@") == name]
        # Each connection that a server has accepted is listed under the server's name too.
        if any(f"socket:[{row[6].decode()}]" in self._own_sockets for row in named):
            return 0
        return errno.ECONNREFUSED

    def _check_servers(self, servers: set[str], name: str) -> int:
        if not servers:
            return errno.ECONNREFUSED
        return 0 if servers <= self._own_sockets else self._refuse(name)

    def _refuse(self, name: str) -> int:
        self._refused.append(name)
        return errno.ECONNREFUSED


def _address_of(call: Call) -> bytes:
    """The `sockaddr` that a call sends to, which is empty if it names none."""
    if call.name == "connect":
        pointer, size = call.arguments[1], call.integer(2)
    elif call.name == "sendto":
        pointer, size = call.arguments[4], call.integer(5)
    else:  # A message's header begins with its address.
        pointer, size = struct.unpack("Pi", call.memory(call.arguments[1], 12).ljust(12, b"\0"))
    return call.memory(pointer, size) if pointer and size > 0 else b""


def _servers_on(port: int) -> Iterator[str]:
    """The sockets of this machine that listen on a port, as /proc labels them."""
    for table in ("tcp", "tcp6", "udp", "udp6"):
        with suppress(FileNotFoundError):  # IPv6 may be off.
            for line in Path("/proc/net", table).read_text().splitlines()[1:]:
                _, local, _, state, _, _, _, _, _, inode, *_ = line.split()
                if local.endswith(f":{port:04X}") and (state == _TCP_LISTEN or table.startswith("udp")):
                    yield f"socket:[{inode}]"
