"""`schema export`: the working tree's catalog."""

from msgspec.structs import replace

from interface_snapshot.commands.refs import choose, policy_for, working_tree
from interface_snapshot.errors import PolicyError
from interface_snapshot.gate.capturing import capturer
from interface_snapshot.gate.surfaces.catalogs import PublishedCatalog
from interface_snapshot.policy.places import POLICY, path_in
from interface_snapshot.projects.sources import Progress


def export_schema(name: str, progress: Progress) -> bytes:
    tree = working_tree()
    policy = policy_for([tree])
    declared = replace(policy, cli=tuple(cli for cli in policy.cli if cli.schema))
    if not declared.cli:
        raise PolicyError(
            f"No Schema is declared. Add `schema = {{ derived = true }}` to a [[cli]] table in {path_in(tree, POLICY)}."
        )
    cli = choose(declared, name, "with --cli")
    with capturer(progress, tree, with_schema=False) as captures:
        captured = captures.candidate(tree, cli)
        assert captured.view.surface and cli.schema
        return PublishedCatalog(captured.capture, tree, captured.view.surface, cli.schema).json
