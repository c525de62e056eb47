"""The rules on documented command lines and on examples."""

from interface_snapshot.compare.declaration import Rule

LINE_INVALID = Rule(
    "documented_line_invalid",
    "warn",
    "a documented line has {after} {before}",
    "People and agents copy documented lines, and the program refuses this one. `scan` fails on every such line; "
    "`check` warns of those that are new.",
    "The README says `acme sync --froce`.",
    "Correct the line. If it is wrong on purpose, put the comment `interface-snapshot: ignore` before it.",
)
LINE_LEGACY = Rule(
    "documented_line_legacy",
    "warn",
    "a documented line has the {after} spelling {before}",
    "The line works, but it teaches a spelling that is on its way out.",
    "The README says `acme recall --msg-id 7`, and `--msg-id` is a hidden alias of `--message-id`.",
    "Use today's spelling, or drop it if there is none. "
    "`interface-snapshot scan --fix` rewrites those that have a proved replacement.",
)
LINE_BROKEN = Rule(
    "documented_line_broken",
    "block",
    "the documented line `{before}` is {after}",
    "A reference documents this line and accepts it, so users have it in their scripts. Editing the document does "
    "not edit those.",
    "The README said `acme --ver`, and a new `--verify` makes that abbreviation ambiguous.",
    "Keep the line working, for instance with a hidden spelling for the word that it uses.",
)
STATUS_CHANGED = Rule(
    "example_status_changed",
    "block",
    "{run} ends with {after}, and not with {before}",
    "Scripts branch on the exit status, that of a failure too. A new refusal, prompt or hang changes it.",
    "`acme show missing` exits with status 1, where it exited with 3.",
    "Keep the status, and put the new behaviour behind a flag.",
)
OUTPUT_CHANGED = Rule(
    "example_output_changed",
    "block",
    "in {run}, {before} {after}",
    "Scripts and agents read keys, columns and files by name and by place.",
    "`acme list --json` renames the key `state` to `status`.",
    "Keep what was there, and add beside it: new keys, and new columns at the end. Print notices on standard error.",
)
TEXT_CHANGED = Rule(
    "example_text_changed",
    "warn",
    "in {run}, {before} {after}",
    "The output has the same shape, but other text or values. A script that matches the text may break.",
    "`Copied 3 files` becomes `3 files copied`.",
    'Check that this is intended. To make a text block, pin its line as an example with `output = "exact"`.',
)

DOCUMENT_RULES = (LINE_INVALID, LINE_LEGACY, LINE_BROKEN)
EXAMPLE_RULES = (STATUS_CHANGED, OUTPUT_CHANGED, TEXT_CHANGED)
RULES = (*DOCUMENT_RULES, *EXAMPLE_RULES)
