"""Every kind of Schema finding. The checks are in checker, constraints, json_changes and audit."""

from interface_snapshot.compare.declaration import Rule, Severity

_declared: list[Rule] = []


def _rule(kind: str, headline: str, why: str, example: str, remedy: str, severity: Severity = "block") -> Rule:
    _declared.append(Rule(kind, severity, headline, why, example, remedy))
    return _declared[-1]


def _addition(kind: str, headline: str, example: str) -> Rule:
    return _rule(kind, headline, "Existing calls keep working.", example, "Nothing to do.", "addition")


_KEEP_AND_ADD = "Keep the old form, and publish the new one under another name."

PRODUCT_REMOVED = _rule(
    "tool_product_removed",
    "the product {before} was removed",
    "Agents look tools up by product. A product that has tools is reported through each of them instead.",
    "The empty product `billing` leaves the catalog.",
    "Keep the product in the catalog.",
)
TOOL_REMOVED = _rule(
    "tool_removed",
    "{subject} was removed",
    "Agents call a tool by its id within its product, so a new id or product is a removal too.",
    "`job.log` becomes `job.logs`.",
    "Keep the tool under its old id. For a command that moves, record a command_move.",
)
TOOL_PATH_CHANGED = _rule(
    "tool_path_changed",
    "{subject} moved from {before} to {after}",
    "Agents build command lines from `primary_cli_path`.",
    "`job log` becomes `logs`.",
    "Restore the path, or record a command_move.",
)
TOOL_INTERFACE_CHANGED = _rule(
    "tool_interface_changed",
    "{subject} changed from {before} to {after}",
    "`interface_mode` and `interface_ref` say what the tool really calls.",
    "`interface_ref` names another remote procedure.",
    _KEEP_AND_ADD,
)
TOOL_SAFETY_CHANGED = _rule(
    "tool_safety_changed",
    "{subject} changed from {before} to {after}",
    "Agents decide from availability, effect, risk, confirmation and idempotency whether to ask, run or retry.",
    "`effect` goes from `read` to `write`.",
    "Restore the value, and give different behaviour a tool of its own.",
)
TOOL_HINT_WEAKENED = _rule(
    "tool_hint_weakened",
    "{subject} became less safe: {before} is now {after}",
    "Clients run a tool unasked on the strength of its MCP hints. A hint that is left out means the unsafe value.",
    "`readOnlyHint: true` is dropped.",
    "Restore the hint, and give less safe behaviour a tool of its own.",
)
TOOL_DRY_RUN_CHANGED = _rule(
    "tool_dry_run_changed",
    "{subject} changed from {before} to {after}",
    "Agents rely on a declared dry run to preview a call without its effects.",
    "`dry_run` is dropped.",
    "Restore `dry_run` as it was.",
)
TOOL_ADDED = _addition("tool_added", "{subject} was added", "The catalog gains `job.cancel`.")

PARAMETER_REMOVED = _rule(
    "parameter_removed",
    "{subject} was removed",
    "Agents pass only what the catalog lists, even where the CLI still takes a hidden flag.",
    "`queue` is renamed to `lane`.",
    "Keep the parameter. For a renamed flag, record a flag_rename.",
)
PARAMETER_TYPE_CHANGED = _rule(
    "parameter_type_changed",
    "{subject} changed from {before} to {after}",
    "Agents encode a value by its `type`, `format` and `interface_type`. Only the last may be cleared.",
    "`retries` goes from `integer` to `string`.",
    _KEEP_AND_ADD,
)
PARAMETER_PROPERTY_CHANGED = _rule(
    "parameter_property_changed",
    "{subject} changed from {before} to {after}",
    "`property` says where the value lands in the underlying call.",
    "`queue` sets `laneName` instead of `queueName`.",
    _KEEP_AND_ADD,
)
PARAMETER_DEFAULT_CHANGED = _rule(
    "parameter_default_changed",
    "{subject} changed from {before} to {after}",
    "A call that leaves the parameter out relies on its default.",
    "The default of `size` goes from `small` to `large`.",
    "Restore the default.",
)
PARAMETER_BECAME_REQUIRED = _rule(
    "parameter_became_required",
    "{subject} went from {before} to {after}",
    "Calls that leave the parameter out are now rejected.",
    "`queue` gains `required`, `cli_required` or another `required_when`.",
    "Keep it optional, or record a requiredness_change.",
)
PARAMETER_ENUM_NARROWED = _rule(
    "parameter_enum_narrowed",
    "{subject} no longer takes {before}",
    "Calls that pass such a value are now rejected.",
    "`size` loses `large`, or gains its first `enum`.",
    "Keep accepting the old values.",
)
PARAMETER_REQUIRED_ADDED = _rule(
    "parameter_required_added",
    "{subject} is new and {after}",
    "No existing call passes it.",
    "`job.run` gains a required `region`.",
    "Make it optional, with a default.",
)
PARAMETER_ADDED = _addition("parameter_added", "{subject} was added", "`job.run` gains an optional `note`.")

POSITIONAL_REMOVED = _rule(
    "tool_positional_removed",
    "{subject} was removed",
    "Calls that pass it now have a word too many.",
    "`job.run` loses its second positional.",
    "Keep it, as an optional positional.",
)
POSITIONAL_CHANGED = _rule(
    "tool_positional_changed",
    "{subject} changed from {before} to {after}",
    "A positional keeps its name, index and type. It may become optional, and the last may become variadic.",
    "`files` stops being variadic.",
    "Restore it, and take the new input through a parameter.",
)
POSITIONAL_INSERTED = _rule(
    "tool_positional_inserted",
    "the new positional {after} breaks existing calls",
    "A required one is missing from them, and one that follows a variadic one takes their last word.",
    "`job.run` gains a required `target`.",
    "Make it optional and put it last, or use a parameter.",
)
POSITIONAL_ADDED = _addition("tool_positional_added", "{subject} was added", "An optional positional is appended.")

CONSTRAINT_REMOVED = _rule(
    "tool_constraint_removed",
    "{subject} lost the constraint {before}",
    "Each published group stays, with all its members: agents plan their calls around it.",
    "`mutually_exclusive(later, queue)` is dropped, or loses a member.",
    "Restore the group.",
)
CONSTRAINT_CHANGED = _rule(
    "tool_constraint_changed",
    "the constraint {before} became {after}",
    "A group keeps its kind and members. An exclusion may gain only new parameters, and `require_together` none.",
    "`require_together(host, port)` gains `user`.",
    "Restore the group.",
)
CONSTRAINT_ADDED = _rule(
    "tool_constraint_added",
    "{subject} gained the constraint {after}",
    "Existing calls can violate it.",
    "Two existing parameters become mutually exclusive.",
    "Drop the group, or let it constrain only new parameters.",
)
CONSTRAINT_UNKNOWN = _rule(
    "tool_constraint_unknown",
    "a constraint of unknown kind changed from {before} to {after}",
    "The checker cannot tell which calls it rejects.",
    "A tool gains a `forbidden` constraint.",
    "Express it as `mutually_exclusive`, `require_one_of` or `require_together`.",
)

INPUT_PROPERTY_REMOVED = _rule(
    "input_property_removed",
    "{before} was removed",
    "Calls that pass it are rejected, or the value is silently ignored.",
    "`ref` is renamed to `target`.",
    "Keep the property beside its successor.",
)
INPUT_BECAME_REQUIRED = _rule(
    "input_became_required",
    "a property became {after} ({before} until now)",
    "Calls that leave the property out are now rejected.",
    "`level` joins `required`.",
    "Keep it optional, with a default.",
)
INPUT_TYPE_NARROWED = _rule(
    "input_type_narrowed",
    "{before} narrowed to {after}",
    "Calls that pass a lost type, or a lost branch of a union, are now rejected.",
    "`count` goes from `number` to `integer`.",
    "Accept both, with `anyOf`.",
)
INPUT_VALUES_REMOVED = _rule(
    "input_values_removed",
    "{before} is no longer accepted",
    "Calls that pass such a value are now rejected.",
    "The `enum` of `format` loses `csv`.",
    "Keep accepting the old values.",
)
INPUT_LIMIT_TIGHTENED = _rule(
    "input_limit_tightened",
    "{before} tightened to {after}",
    "Calls outside the new bound, length or list of values are now rejected.",
    "`files` gains `minItems: 1`.",
    "Keep the old limit, and handle the other values in the tool.",
)
INPUT_UNDECIDABLE = _rule(
    "input_undecidable",
    "cannot tell whether calls survive the change from {before} to {after}",
    "A change that cannot be proved harmless blocks.",
    "The `pattern` of `name` is rewritten.",
    "Restore the keyword, or offer the old and the new form in an `anyOf`.",
)

OUTPUT_SCHEMA_REMOVED = _rule(
    "output_schema_removed",
    "{subject} no longer declares its output",
    "Callers read the result by that schema.",
    "`outputSchema` is dropped.",
    "Restore the schema.",
)
OUTPUT_PROPERTY_REMOVED = _rule(
    "output_property_removed",
    "{before} was removed",
    "Callers that read it find nothing.",
    "`lines` leaves the result.",
    "Keep returning the property beside its successor.",
)
OUTPUT_BECAME_OPTIONAL = _rule(
    "output_became_optional",
    "a property became {after} ({before} until now)",
    "Callers read a required property without checking for it.",
    "`id` leaves `required`.",
    "Keep returning it every time.",
)
OUTPUT_TYPE_WIDENED = _rule(
    "output_type_widened",
    "{before} widened to {after}",
    "Callers handle only the types and branches that were declared.",
    "`total` becomes nullable.",
    "Return the new form in a new property.",
)
OUTPUT_VALUES_ADDED = _rule(
    "output_values_added",
    "{after} may now be returned",
    "Callers handle only the values that were listed.",
    "The `enum` of `state` gains `paused`.",
    "Return the finer value in a new property.",
)
OUTPUT_LIMIT_LOOSENED = _rule(
    "output_limit_loosened",
    "{before} loosened to {after}",
    "Callers rely on the declared bound, length or list of values.",
    "`items` loses `minItems: 1`.",
    "Keep the old limit.",
)
OUTPUT_UNDECIDABLE = _rule(
    "output_undecidable",
    "cannot tell whether readers survive the change from {before} to {after}",
    "A change that cannot be proved harmless blocks.",
    "The `pattern` of `id` is rewritten.",
    "Restore the keyword, and return the new form in a new property.",
)
OUTPUT_OUTCOME_ADDED = _rule(
    "output_outcome_added",
    "{subject} may now end in {after}",
    "Callers handle only the outcomes that were listed.",
    "`result.outcomes` gains `pending`.",
    "Let callers opt in to the new outcome through a new tool.",
)

PAGINATION_REMOVED = _rule(
    "pagination_removed",
    "{subject} no longer declares its pagination",
    "Generated clients and agents walk the pages by that declaration.",
    "The `pagination` block is dropped.",
    "Restore the block.",
)
PAGINATION_CHANGED = _rule(
    "pagination_changed",
    "the pagination changed from {before} to {after}",
    "An existing walk would lose or repeat rows.",
    "A `page` strategy becomes a `token` one.",
    "Keep the block, and offer the new walk as a new tool.",
)
PAGINATION_ADDED = _addition("pagination_added", "{subject} now declares its pagination", "A tool gains a block.")
PAGINATION_PARAMETER_UNKNOWN = _rule(
    "pagination_parameter_unknown",
    "the pagination's {before} names {subject}, which the tool does not take",
    "A walk would send an argument that is rejected or ignored.",
    "The block says `page_token`, and the parameter is `page-token`.",
    "Spell the name exactly as the tool's input does.",
)
PAGINATION_NOT_NUMERIC = _rule(
    "pagination_not_numeric",
    "the pagination's {before} needs a number, but {subject} is {after}",
    "A walk does arithmetic on its index, offset, size and window bounds.",
    "A window's bounds are date-time strings.",
    "Name a parameter of type integer or number.",
)
PAGINATION_PATH_DISPROVED = _rule(
    "pagination_path_disproved",
    "the pagination's {before} is {after}, which the output schema does not have",
    "A walk would find nothing there, and stop early or fail.",
    "`cursor.from` is `nextToken`, and the output has `next_token`.",
    "Correct the path, or declare it in the output schema.",
)
PAGINATION_ROWS_NOT_ARRAY = _rule(
    "pagination_rows_not_array",
    "the pagination takes its rows from {before}, which is {after}",
    "A walk counts and yields the items of an array.",
    "`done.rows` is left out, and the output is an object.",
    "Point `done.rows` at the array.",
)
PAGINATION_SIZE_MISSING = _rule(
    "pagination_size_missing",
    "the pagination has no `size`, which {after} needs",
    "Without the page size, the walk cannot tell where it stands.",
    "`done.kind` is `short_page`, and there is no `size`.",
    "Name the page size parameter in `size`.",
)

RULES: tuple[Rule, ...] = tuple(_declared)
