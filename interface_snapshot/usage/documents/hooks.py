"""The commands that pre-commit runs for the hooks in a file: each `entry`, followed by its `args`."""

import shlex
from collections.abc import Iterator

import yaml

from interface_snapshot.usage.documents import yaml_nodes
from interface_snapshot.usage.documents.source import Snippet, Source

# In these languages, an entry is a message, a pattern or an image.
_NOT_COMMANDS = ("fail", "pygrep", "docker_image")


def snippets(source: Source) -> Iterator[Snippet]:
    for root in yaml_nodes.roots(source):
        for hook in _hooks(root):
            fields = _fields(hook)
            entry = fields.get("entry")
            if not isinstance(entry, yaml.ScalarNode):
                continue
            if "language" in fields and fields["language"].value in _NOT_COMMANDS:
                continue
            yield _command(source, entry, _items(fields.get("args")), hook.start_mark.line)


def _hooks(root: yaml.Node) -> list[yaml.Node]:
    """A manifest is a list of hooks. A configuration has such a list for each repository."""
    hooks = _items(root)
    for repository in _items(_fields(root).get("repos")):
        hooks += _items(_fields(repository).get("hooks"))
    return hooks


def _command(source: Source, entry: yaml.ScalarNode, arguments: list[yaml.Node], first_line: int) -> Snippet:
    command = yaml_nodes.script(source, entry, [first_line])
    text = command.text.rstrip()
    anchors = list(command.anchors)
    for argument in arguments:
        if isinstance(argument, yaml.ScalarNode):
            text += " "
            anchors.append((len(text), yaml_nodes.start_of(source, argument)))
            text += shlex.quote(argument.value)
    return command._replace(text=text, anchors=anchors)


def _items(node: yaml.Node | None) -> list[yaml.Node]:
    return list(node.value) if isinstance(node, yaml.SequenceNode) else []


def _fields(node: yaml.Node) -> dict[str, yaml.Node]:
    if not isinstance(node, yaml.MappingNode):
        return {}
    return {key.value: value for key, value in node.value if isinstance(key, yaml.ScalarNode)}
