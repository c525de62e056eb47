"""The script steps of a CI workflow, in the YAML of any common service."""

from collections.abc import Iterator, Sequence

import yaml

from interface_snapshot.usage.documents import yaml_nodes
from interface_snapshot.usage.documents.source import SHELL_LANGUAGES, Snippet, Source

# The keys that hold a script, or a list of scripts.
_SCRIPT_KEYS = frozenset(
    {
        *("run", "script", "before_script", "after_script", "after-script", "command", "commands", "cmd", "cmds"),
        *("bash", "pwsh", "powershell", "install", "before_install", "after_success", "after_failure"),
    }
)


def snippets(source: Source) -> Iterator[Snippet]:
    seen: set[tuple[yaml.Node, bool]] = set()  # An alias names a node again.
    for root in yaml_nodes.roots(source):
        yield from _scripts(source, root, (), seen, is_script=False)


def _scripts(
    source: Source, node: yaml.Node, openings: Sequence[int], seen: set[tuple[yaml.Node, bool]], *, is_script: bool
) -> Iterator[Snippet]:
    if isinstance(node, yaml.ScalarNode):
        if is_script and source.mentions_program(node.value):
            yield yaml_nodes.script(source, node, openings)
        return
    visit = (node, is_script)
    if visit in seen:
        return
    seen.add(visit)
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _scripts(source, item, (*openings, item.start_mark.line), seen, is_script=is_script)
    elif not _uses_another_language(node):
        for key, value in node.value:
            holds_script = isinstance(key.value, str) and key.value in _SCRIPT_KEYS
            yield from _scripts(source, value, (*openings, key.start_mark.line), seen, is_script=holds_script)


def _uses_another_language(step: yaml.Node) -> bool:
    """Whether a step names an interpreter that is no shell, as in `shell: python`."""
    for key, value in step.value:
        if key.value == "shell" and isinstance(value.value, str):
            program = value.value.partition(" ")[0].rpartition("/")[2]
            return program.isalnum() and program not in SHELL_LANGUAGES
    return False
