"""Rules for the products and tools that a catalog lists."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interface_snapshot.schema.declaration import Family, Hit

if TYPE_CHECKING:
    from interface_snapshot.schema.pairs import Listing

PRODUCT: Family[Listing] = Family()
TOOL: Family[Listing] = Family()


@PRODUCT.rule(
    "tool_product_removed",
    "block",
    headline="the product {before} was removed",
    why="Agents look tools up by product. A product that has tools is reported through each of them instead.",
    example="The empty product `billing` leaves the catalog.",
    remedy="Keep the product in the catalog.",
)
def _product_removed(product: Listing) -> Iterator[Hit]:
    if product.in_old and not product.in_new:
        yield Hit(before=product.id)


@TOOL.rule(
    "tool_removed",
    "block",
    headline="{subject} was removed",
    why="Agents call a tool by its id within its product, so a new id or product is a removal too.",
    example="`job.log` becomes `job.logs`.",
    remedy="Keep the tool under its old id. For a command that moves, record a command_move.",
)
def _tool_removed(tool: Listing) -> Iterator[Hit]:
    if tool.in_old and not tool.in_new:
        yield Hit()


@TOOL.addition("tool_added", headline="{subject} was added", example="The catalog gains `job.cancel`.")
def _tool_added(tool: Listing) -> Iterator[Hit]:
    if tool.in_new and not tool.in_old:
        yield Hit()
