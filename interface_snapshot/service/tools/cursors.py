"""A cursor is a position, a hash of the request that it belongs to, and a checksum. It holds nothing else."""

import base64
import re
import struct
import zlib

from interface_snapshot.cache import digest
from interface_snapshot.service.errors import Code, QueryError

CHARACTERS = 32
_BODY = struct.Struct(">16sI")
_FORM = re.compile(rf"[A-Za-z0-9_-]{{{CHARACTERS}}}")


class Cursors:
    def __init__(self, *request: object) -> None:
        self._request = bytes.fromhex(digest(*request))[:16]

    def write(self, position: int) -> str:
        body = _BODY.pack(self._request, position)
        return base64.urlsafe_b64encode(body + _checksum(body)).decode()

    def read(self, cursor: str, length: int) -> int:
        data = base64.urlsafe_b64decode(cursor) if _FORM.fullmatch(cursor) else b""
        body, checksum = data[: _BODY.size], data[_BODY.size :]
        if checksum == _checksum(body):
            request, position = _BODY.unpack(body)
            if request != self._request:
                raise QueryError(
                    Code.REVISION_MISMATCH,
                    "The cursor belongs to another tool, scope, filter, limit or revision. "
                    "Repeat the arguments that gave it, or start again without it.",
                )
            if position < length:
                return int(position)
        raise QueryError(Code.INPUT_INVALID, "The cursor is malformed. Pass `nextCursor` unchanged, or leave it out.")


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(4)
