"""The process groups of one confined program. None outlives the gate, and together they cannot exhaust the machine.

For each group the gate holds both ends of a pipe, and has asked the kernel to send the group SIGKILL as soon as
anything happens to that pipe. The kernel closes it when the gate ends, however that comes about. So no helper process
is needed, and a number that has passed to another process is never signalled.

A process leaves its group only by `setsid` or `setpgid`, and the supervisor sees both first:

    sh -c 'setsid sleep 100 &'      group 700 is tied to the gate before `sh` starts
    `setsid` pauses in process 701  group 701 is tied, and then the call goes on
    the gate gets SIGKILL           both pipes close, and both groups die
"""

import fcntl
import itertools
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from interface_snapshot.confinement import resources

assert sys.platform == "linux"

_MOST_GROUPS = 128  # Each takes two of the gate's descriptors.
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")


class Tether:
    """Kills a process group when it is cut, or when the gate ends."""

    def __init__(self) -> None:
        self._ends = os.pipe()

    def tie(self, leader: int) -> None:
        for end in self._ends:  # Whichever closes first sets off the other.
            fcntl.fcntl(end, fcntl.F_SETOWN, -leader)
            fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)

    def cut(self) -> None:
        os.write(self._ends[1], b".")  # Closing alone would wait for the copies in another thread's fork.
        for end in self._ends:
            os.close(end)


class _Usage(NamedTuple):
    parent: int
    threads: int
    memory: int
    is_zombie: bool


class Groups:
    """The first group is that of the process that the gate started. `excesses` gets a sentence for each kill."""

    def __init__(self, excesses: list[str], *, is_build: bool) -> None:
        self._excesses = excesses
        self._most_memory = resources.memory_limit(is_build=is_build)
        self._tethers: dict[int, Tether] = {}
        self._first = 0
        self._seemed_empty: set[int] = set()
        self._remains: set[int] = set()  # Dead orphans, which the first process of a container may never collect.

    def __contains__(self, group: int) -> bool:
        return group in self._tethers

    def begin(self, leader: int, tether: Tether) -> None:
        self._first = leader
        self._tethers[leader] = tether

    def add(self, leader: int) -> bool:
        """Tie the group that a process is about to found. False if the program has too many."""
        self._end([group for group in self._tethers if group != self._first and not _exists(group)])
        if len(self._tethers) >= _MOST_GROUPS:
            self._end_for(resources.too_many(f"{_MOST_GROUPS} process groups"))
            return False
        if leader in self._tethers:  # A shell asks twice: in the parent and in the child.
            self._tethers[leader].tie(leader)
            return True
        tether = Tether()
        self._tethers[leader] = tether
        tether.tie(leader)
        return True

    def end_all(self) -> None:
        self._end(list(self._tethers))

    def enforce_limits(self) -> None:
        if excess := self._excess():
            self._end_for(excess)

    def _excess(self) -> str:
        """The count comes first, since a program that forks without end leaves us little time to run."""
        members = dict(itertools.islice(self._members(), resources.MOST_PROCESSES + 1))
        if len(members) > resources.MOST_PROCESSES:
            return resources.too_many(f"{resources.MOST_PROCESSES} processes")
        self._forget_empty(set(members.values()))
        usages = dict(_usages(members))
        for process, usage in usages.items():
            if usage.is_zombie and usage.parent not in members:
                self._remains.add(process)
        if sum(usage.threads for usage in usages.values()) > resources.MOST_THREADS:
            return resources.too_many(f"{resources.MOST_THREADS} threads")
        # Forks count their shared pages again and again, but the exact sum is slow to get.
        may_be_too_much = sum(usage.memory for usage in usages.values()) > self._most_memory
        if may_be_too_much and sum(map(_own_memory, members)) > self._most_memory:
            return resources.too_much_memory(self._most_memory)
        return ""

    def _members(self) -> Iterator[tuple[int, int]]:
        processes = [int(name) for name in os.listdir("/proc") if name.isdigit()]
        self._remains.intersection_update(processes)
        for process in reversed(processes):
            try:
                group = os.getpgid(process)
            except OSError:
                continue
            if group in self._tethers and process not in self._remains:
                yield process, group

    def _forget_empty(self, occupied: set[int]) -> None:
        """One look may miss a daemon that is just forking, so it takes two."""
        empty = {group for group in self._tethers if group not in occupied and group != self._first}
        empty = {group for group in empty if group in self._remains or not os.path.exists(f"/proc/{group}")}
        self._end(list(empty & self._seemed_empty))
        self._seemed_empty = empty

    def _end_for(self, excess: str) -> None:
        """The first group may be a runner, which should survive its line. If it is to blame, its turn comes next."""
        others = [group for group in self._tethers if group != self._first]
        self._excesses.append(excess)
        self._end(others or list(self._tethers))

    def _end(self, groups: list[int]) -> None:
        for group in groups:
            self._tethers.pop(group).cut()


def _exists(group: int) -> bool:
    """Whether a group has members, or its leader is still to found it."""
    for target in (group, -group):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, 0)
            return True
    return False


def _usages(processes: dict[int, int]) -> Iterator[tuple[int, _Usage]]:
    for process in processes:
        with suppress(OSError, IndexError):  # It has gone.
            with open(f"/proc/{process}/stat", "rb", buffering=0) as file:
                fields = file.read().rpartition(b") ")[2].split()
            threads = int(fields[17])
            is_zombie = fields[0] == b"Z" and threads <= 1
            yield process, _Usage(int(fields[1]), threads, int(fields[21]) * _PAGE_BYTES, is_zombie)


def _own_memory(process: int) -> int:
    """A process's share of the memory that no file on a disk backs."""
    try:
        summary = Path(f"/proc/{process}/smaps_rollup").read_text()
    except OSError:
        return 0
    return 1024 * sum(map(int, re.findall(r"^(?:Pss_Anon|Pss_Shmem|SwapPss): *(\d+)", summary, re.MULTILINE)))
