"""Every Schema rule, declared with its check.

Each report loads this package for `RULES`. Its modules therefore import the catalog's model and the JSON Schema
engine for annotations only, and reach them through the subject that a check is given.
"""

from interface_snapshot.compare.declaration import Rule
from interface_snapshot.schema.rules import (
    catalogs,
    constraints,
    inputs,
    outputs,
    pagination,
    parameters,
    positionals,
    tools,
)

TOOL_PAIR_CHECKS = [
    *tools.TOOL.checks,
    *parameters.TOOL.checks,
    *positionals.TOOL.checks,
    *constraints.TOOL.checks,
    *inputs.TOOL.checks,
    *outputs.TOOL.checks,
    *pagination.TOOL.checks,
]
_CHECKS = (*catalogs.PRODUCT.checks, *catalogs.TOOL.checks, *TOOL_PAIR_CHECKS, *pagination.AUDIT.checks)
RULES: tuple[Rule, ...] = (*(rule for rule, _ in _CHECKS), pagination.NOT_AUDITED)
