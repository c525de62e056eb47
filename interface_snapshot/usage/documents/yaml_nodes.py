"""A YAML document as a tree of nodes, which know where they stand."""

from collections.abc import Sequence

import yaml

from interface_snapshot.errors import InputError
from interface_snapshot.usage.documents.source import Snippet, Source


def roots(source: Source) -> list[yaml.Node]:
    """Only the tree of nodes is built, so no tag makes an object."""
    try:
        return list(yaml.compose_all(source.normalized, yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        place = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{source.path}: {place}{error.problem}. Save it as valid YAML.") from None
    except (yaml.YAMLError, RecursionError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{source.path}: {cause}. Save it as valid YAML.") from None


def start_of(source: Source, node: yaml.Node) -> int:
    return source.start_of(node.start_mark.line) + node.start_mark.column


def script(source: Source, node: yaml.ScalarNode, openings: Sequence[int]) -> Snippet:
    end = source.start_of(node.end_mark.line + 1)
    return source.snippet("script", node.value, start_of(source, node), end, openings)
