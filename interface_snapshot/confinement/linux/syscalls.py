"""The system calls that the supervisor is asked about: their numbers, and where their arguments are."""

import os
import sys
from typing import NamedTuple

assert sys.platform == "linux"

_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}  # As seccomp names them.

# On x86_64, then on aarch64, which lacks the older calls.
_NUMBERS: dict[str, tuple[int, int | None]] = {
    "add_key": (248, 217),
    "bind": (49, 200),
    "chmod": (90, None),
    "chown": (92, None),
    "connect": (42, 203),
    "creat": (85, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "fchown": (93, 55),
    "fchownat": (260, 54),
    "file_setattr": (469, 469),
    "fremovexattr": (199, 16),
    "fsetxattr": (190, 7),
    "futimesat": (261, None),
    "io_uring_setup": (425, 425),
    "ioctl": (16, 29),
    "keyctl": (250, 219),
    "kill": (62, 129),
    "lchown": (94, None),
    "link": (86, None),
    "linkat": (265, 37),
    "listen": (50, 201),
    "lremovexattr": (198, 15),
    "lsetxattr": (189, 6),
    "mkdir": (83, None),
    "mkdirat": (258, 34),
    "mknod": (133, None),
    "mknodat": (259, 33),
    "open": (2, None),
    "openat": (257, 56),
    "openat2": (437, 437),
    "pidfd_send_signal": (424, 424),
    "removexattr": (197, 14),
    "removexattrat": (466, 466),
    "rename": (82, None),
    "renameat": (264, 38),
    "renameat2": (316, 276),
    "request_key": (249, 218),
    "rmdir": (84, None),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "seccomp": (317, 277),
    "sendmmsg": (307, 269),
    "sendmsg": (46, 211),
    "sendto": (44, 206),
    "setpgid": (109, 154),
    "setsid": (112, 157),
    "setxattr": (188, 5),
    "setxattrat": (463, 463),
    "symlink": (88, None),
    "symlinkat": (266, 36),
    "tgkill": (234, 131),
    "tkill": (200, 130),
    "truncate": (76, 45),
    "unlink": (87, None),
    "unlinkat": (263, 35),
    "utime": (132, None),
    "utimensat": (280, 88),
    "utimes": (235, None),
}


def _numbers_on(machine: str) -> dict[str, int]:
    if machine not in _ARCHITECTURES:
        return {}
    column = list(_ARCHITECTURES).index(machine)
    return {name: number for name, row in _NUMBERS.items() if (number := row[column]) is not None}


ARCHITECTURE = _ARCHITECTURES.get(os.uname().machine, 0)
NUMBERS = _numbers_on(os.uname().machine)  # Empty on any other processor.
NAMES = {number: name for name, number in NUMBERS.items()}


class PathArgument(NamedTuple):
    """Which arguments of a call name a file."""

    path: int | None = None
    descriptor: int | None = None  # The folder that a relative path starts at; without a path, the file itself.
    follows_link: bool = True
    flags: int | None = None  # Where AT_SYMLINK_NOFOLLOW may say otherwise.


_TARGET = PathArgument(0)
_TARGET_AT = PathArgument(1, 0)
_ENTRY = PathArgument(0, follows_link=False)
_ENTRY_AT = PathArgument(1, 0, follows_link=False)
_OPEN_FILE = PathArgument(descriptor=0)

OPEN_FLAGS = {"open": 1, "openat": 2}  # Which argument holds them.
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

CREATIONS = {
    "link": [PathArgument(1, follows_link=False)],
    "linkat": [PathArgument(3, 2, follows_link=False)],
    "mkdir": [_ENTRY],
    "mkdirat": [_ENTRY_AT],
    "mknod": [_ENTRY],
    "mknodat": [_ENTRY_AT],
    "symlink": [PathArgument(1, follows_link=False)],
    "symlinkat": [PathArgument(2, 1, follows_link=False)],
}
REMOVALS = {"rmdir": [_ENTRY], "unlink": [_ENTRY], "unlinkat": [_ENTRY_AT]}
OPENINGS = {"creat": [_TARGET], "open": [_TARGET], "openat": [_TARGET_AT]}
MOVES = {
    "rename": [_ENTRY, PathArgument(1, follows_link=False)],
    "renameat": [_ENTRY_AT, PathArgument(3, 2, follows_link=False)],
    "renameat2": [_ENTRY_AT, PathArgument(3, 2, follows_link=False)],
}
# No version of Landlock restricts these, but for `truncate` from ABI 3.
ATTRIBUTE_CHANGES = {
    "chmod": [_TARGET],
    "chown": [_TARGET],
    "fchmod": [_OPEN_FILE],
    "fchmodat": [_TARGET_AT],
    "fchmodat2": [PathArgument(1, 0, flags=3)],
    "fchown": [_OPEN_FILE],
    "fchownat": [PathArgument(1, 0, flags=4)],
    "file_setattr": [PathArgument(1, 0, flags=4)],
    "fremovexattr": [_OPEN_FILE],
    "fsetxattr": [_OPEN_FILE],
    "futimesat": [_TARGET_AT],
    "ioctl": [_OPEN_FILE],
    "lchown": [_ENTRY],
    "lremovexattr": [_ENTRY],
    "lsetxattr": [_ENTRY],
    "removexattr": [_TARGET],
    "removexattrat": [PathArgument(1, 0, flags=2)],
    "setxattr": [_TARGET],
    "setxattrat": [PathArgument(1, 0, flags=2)],
    "truncate": [_TARGET],
    "utime": [_TARGET],
    "utimensat": [PathArgument(1, 0, flags=3)],
    "utimes": [_TARGET],
}
WRITES = CREATIONS | REMOVALS | OPENINGS | MOVES | ATTRIBUTE_CHANGES
# The requests of `ioctl` that change a file through a descriptor that only reads: its flags as `chattr` sets them
# (in two sizes, and extended), its generation (in two spellings), fs-verity and encryption.
CHANGING_REQUESTS = (0x40086602, 0x40046602, 0x401C5820, 0x40087602, 0x40086604, 0x40806685, 0x800C6613)
# The first two would do the same things unseen, and their users fall back on the plain calls, as on an old kernel.
# The others reach the secrets in the user's keyrings.
UNAVAILABLE = ("io_uring_setup", "openat2", "add_key", "keyctl", "request_key")
# Which argument holds the signal's number. The first always names the process.
SIGNALS = {"kill": 1, "pidfd_send_signal": 1, "rt_sigqueueinfo": 1, "rt_tgsigqueueinfo": 2, "tgkill": 2, "tkill": 1}
SENDINGS = ("connect", "sendto", "sendmsg", "sendmmsg")
LISTENINGS = ("bind", "listen")
REGROUPINGS = ("setsid", "setpgid")
