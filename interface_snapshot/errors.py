"""Every way to end without a verdict. A message names the cause and the fix."""


class GateError(Exception):
    code = "error"


class InputError(GateError):
    code = "invalid_input"


class LimitError(GateError):
    code = "limit_exceeded"


class GitError(GateError):
    code = "git"


class PolicyError(GateError):
    code = "invalid_policy"


class CaptureError(GateError):
    code = "capture_failed"


class Absent(CaptureError):
    """The revision has no such program, which differs from having one that fails."""


class UnknownRelease(CaptureError):
    """A built-in adapter does not know the release of the program's framework. The program is not to blame."""


class AdapterError(CaptureError):
    """The project's own adapter is at fault."""


class LedgerError(GateError):
    code = "invalid_ledger"


class LifecycleError(GateError):
    code = "lifecycle_violation"
