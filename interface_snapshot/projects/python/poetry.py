"""Poetry's own way to write versions and dependencies, in the standard one."""

import re
from typing import Any

from interface_snapshot.projects.python.project import Project

_CLAUSE = re.compile(r"(\^|~=|~|[<>=!]=|[<>=])?\s*([0-9][^\s,]*)")


def specifiers(constraint: str) -> list[str]:
    """A standard specifier for each alternative of a constraint such as `^3.9 || ~2.7`."""
    alternatives = re.split(r"\|\|?", constraint)
    return [",".join(_clause(*found) for found in _CLAUSE.findall(alternative)) for alternative in alternatives]


def requirements(project: Project, extras: tuple[str, ...]) -> list[str]:
    """The requirements in `[tool.poetry.dependencies]`. Of the optional ones, only those that these extras name."""
    chosen = {name for extra in extras for name in project.table("tool", "poetry", "extras").get(extra, ())}
    found = []
    for name, declared in project.table("tool", "poetry", "dependencies").items():
        for variant in declared if isinstance(declared, list) else [declared]:
            table = variant if isinstance(variant, dict) else {"version": variant}
            if name != "python" and (name in chosen or not table.get("optional")):
                found.append(_requirement(name, table))
    return found


def _requirement(name: str, table: dict[str, Any]) -> str:
    if "path" in table:
        return f"./{table['path']}"
    if extras := table.get("extras"):
        name += f"[{','.join(extras)}]"
    if "git" in table:
        revision = table.get("rev") or table.get("tag") or table.get("branch") or "HEAD"
        requirement = f"{name} @ git+{table['git']}@{revision}"
    elif "url" in table:
        requirement = f"{name} @ {table['url']}"
    else:
        requirement = name + specifiers(str(table.get("version", "")))[-1]
    markers = [table.get("markers"), _python_marker(table.get("python", ""))]
    if "platform" in table:
        markers.append(f"sys_platform == '{table['platform']}'")
    condition = " and ".join(f"({marker})" for marker in markers if marker)
    return f"{requirement} ; {condition}" if condition else requirement


def _python_marker(constraint: str) -> str:
    alternatives = []
    for specifier in specifiers(constraint):
        clauses = [f"python_version {operator} '{version}'" for operator, version in _CLAUSE.findall(specifier)]
        alternatives.append(" and ".join(clauses))
    return " or ".join(filter(None, alternatives))


def _clause(operator: str, version: str) -> str:
    if operator in ("", "="):
        return f"=={version}"
    if operator not in ("^", "~"):
        return operator + version
    numbers = [int(number) for number in re.findall(r"(?:^|\.)([0-9]+)", version)]
    if operator == "^":  # The first number that is not zero stays.
        fixed = next((place for place, number in enumerate(numbers) if number), len(numbers) - 1)
    else:  # The minor version stays, if there is one.
        fixed = min(1, len(numbers) - 1)
    limit = ".".join(map(str, [*numbers[:fixed], numbers[fixed] + 1]))
    return f">={version.removesuffix('.*')},<{limit}"
