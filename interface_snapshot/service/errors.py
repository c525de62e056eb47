"""How a query fails: a code, the cause with its fix, and the caller's next action."""

from enum import Enum
from typing import Any

import msgspec

Json = dict[str, Any]

_MESSAGE_CHARACTERS = 600


class Code(Enum):
    INPUT_INVALID = "CG_INPUT_INVALID", "fix_input"
    IDENTITY_AMBIGUOUS = "CG_IDENTITY_AMBIGUOUS", "fix_input"
    NOT_FOUND = "CG_NOT_FOUND", "fix_input"
    SCOPE_DENIED = "CG_SCOPE_DENIED", "narrow_scope"
    REVISION_MISMATCH = "CG_REVISION_MISMATCH", "refresh"
    BUDGET_EXCEEDED = "CG_BUDGET_EXCEEDED", "page_or_filter"
    SOURCE_UNREADABLE = "CG_SOURCE_UNREADABLE", "repair_source"
    RUNTIME_DISABLED = "CG_RUNTIME_DISABLED", "configure_backend"
    RUNTIME_UNAVAILABLE = "CG_RUNTIME_UNAVAILABLE", "repair_source"


class QueryError(Exception):
    def __init__(self, code: Code, message: str, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.details = details

    def as_json(self) -> Json:
        code, action = self.code.value
        error = {"code": code, "message": shorten(str(self)), "nextAction": action}
        return error | {"details": self.details} if self.details else error

    def as_warning(self) -> Json:
        return warning(self.code.value[0], str(self))


def warning(code: str, message: str) -> Json:
    return {"code": code, "message": shorten(message)}


def shorten(text: str, limit: int = _MESSAGE_CHARACTERS) -> str:
    """Cut the middle, since a message starts with the cause and ends with the fix."""
    text = text.encode(errors="replace").decode()  # A file's name need not be Unicode.
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[1 - limit // 2 :]}"


def size_of(value: object) -> int:
    """The UTF-8 bytes of its compact JSON, which is what budgets measure."""
    return len(msgspec.json.encode(value))


def within(amount: int, limit: int, what: str, fix: str) -> None:
    if amount > limit:
        message = f"{what}: {amount:,}, over the limit of {limit:,}. {fix}"
        raise QueryError(Code.BUDGET_EXCEEDED, message, actual=amount, limit=limit)
