"""Which text is a command line, in each format. In each sample `--bad` must be found, and `--no` must not."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interface_snapshot.errors import InputError
from interface_snapshot.usage.documents.selection import project_documents
from tests.usage.shop import SHOP, refused

MARKDOWN = """\
# Use `shop order --bad`

The shop order --no is prose, {ref}`shop order --no` is a role, and [`shop order --bad`](x) is a link.
Code may span `shop order
--bad` lines, or have `$ shop order --bad` a prompt.

| a | b |
|---|---|
| `shop order --rush` | `shop order --format json \\| jq --no` or `shop order --bad` |

> - Quoted and listed:
>
>   ```bash title="x"
>   shop order \\
>     --bad
>   ```

    shop order --bad

``` title="no language"
shop order --bad
```

```python
shop order --no
```

=== "A tab"

    shop order --no is prose here, and `shop order --bad` is not.

    ```sh
    shop order --bad
    ```

```{note}
shop order --no
Try `shop order --bad`.
```

```{code-block} console
$ shop order --bad
```

<details>
<summary>More</summary>
```sh
shop order --bad
```
</details>

<pre><code>shop order &lt;x&gt; --bad</code></pre>

<!-- `shop order --no`
```
shop order --no
```
-->

<!-- interface-snapshot: ignore -->

```sh
shop order --no
shop order --no
```

```sh
# interface-snapshot: ignore
shop order \\
  --no
shop order --bad
shop order --no  # interface-snapshot: ignore
shop order --bad
```

Write `<!-- interface-snapshot: ignore -->`
before `shop order --bad`.
"""
RESTRUCTURED_TEXT = """\
Use ``shop order --bad``
========================

:option:`shop order --no` is a role, and so is :ref:`shop order --no`. Both ``shop order --rush`` and ``shop order
--bad`` are code::

\tshop order\t--bad

.. code-block:: console
   :caption: shop order --no

   $ shop order --bad
   shop order --no

.. code-block:: python

   shop order --no

.. tabs::

   .. group-tab:: Unix, or ``shop order --bad``

      .. code::

         shop order --bad

.. include:: missing.rst

.. shop order --no

+----------------------+
| ``shop order --bad`` |
+----------------------+

.. interface-snapshot: ignore

.. code:: sh

   shop order --no

.. interface-snapshot: ignore

Once::

   shop order --no

Now::

   shop order --bad
"""
SCRIPT = """\
#!/usr/bin/env bash
# shop order --no
for x in a b; do shop order "$x" --bad; done
echo "shop order --no" "$(shop order --bad)"
cat <<EOF
shop order --no
EOF
case $1 in
  shop) shop order <in >out --bad ;;
esac
shop order --sku "two
lines" --bad
shop order | sort | uniq
cat --no > file
"""
WORKFLOW = """\
name: shop order --no
jobs:
  a:
    steps:
      - run: shop order --bad
      - run: >
          shop order ${{ inputs.a || 'b c' }}
          --bad
      - run: "echo\\nshop order --bad"
      - shell: python
        run: shop order --no
      # interface-snapshot: ignore
      - name: Old
        run: shop order --no
test:
  script:
    - shop order --rush
    - shop order --bad
"""
MAKEFILE = """\
# shop order --no
shop: order --no
ID := $(shell shop order --bad)
all:
\t@shop order $(FLAGS) $< \\
\t  --bad
\t-$(VENV)/bin/shop order --bad
\tid=$$(shop order --bad); $(PYTHON) -m shop order $$id
"""
HOOKS = """\
- id: entry
  name: shop order --no
  entry: shop order --bad
- id: arguments
  args: ["--sku", "a b", --bad]
  entry: shop order
- id: listed
  entry: >
    shop order
  args:
    - --rush
    - "--bad"
- id: pattern
  language: pygrep
  entry: shop order --no
# interface-snapshot: ignore
- id: old
  entry: shop order --no
"""
SAMPLES = {
    "a.md": MARKDOWN,
    "a.rst": RESTRUCTURED_TEXT,
    "deploy": SCRIPT,
    "ci.yml": WORKFLOW,
    "Makefile": MAKEFILE,
    ".pre-commit-hooks.yaml": HOOKS,
}
AS_SAVED = {
    "clean": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "latin-1": lambda text: f"{text}\n# caf\xe9\n".encode("latin-1"),
}


def marked(text):
    return [(text.count("\n", 0, match.start()) + 1, "--bad") for match in re.finditer("--bad", text)]


@pytest.mark.parametrize("saved", AS_SAVED)
@pytest.mark.parametrize("path", SAMPLES)
def test_each_format_gives_its_lines_however_it_is_saved(path, saved):
    assert refused(path, AS_SAVED[saved](SAMPLES[path])) == marked(SAMPLES[path])


@pytest.mark.parametrize(
    "block",
    [
        "user@host:~/a$ shop order --bad\nshop order --no",
        "[]$ shop order --bad",
        "$ shop order \\\\\n  --rush  \\\\\n  --bad\nshop order --no",
        "$\xa0shop\xa0order\u202f--bad",
        "(venv) % shop order --bad",
        "> shop order --bad",
        "$ npm test\n> shop order --no",
        "PS C:\\a> shop order `\n  --bad",
        "C:\\a>shop order --bad",
        "$ shop order \\\n> --bad",
        "$ cat a \\\n  | shop order --bad",
        "$ shop order --sku 'a\n  b' --bad",
        "$ echo it's\n$ shop order --bad # it's",
        "cat <<END\nshop order --no\nEND\nshop order --bad",
        "if shop order --bad; then",
        "A=1 env B=2 sudo -u root timeout 5 shop order --bad",
        "uv run --with x python -m shop order --bad",
        "uvx --from shop other order --no",
        "sudo -u shop order --no",
        "$VENV/shop order --bad",
        "src/shop order --no",
        "pip install shop order --no",
        "shop@next order --no",
        "shop order <queue name> --bad",
        "shop order --sku 'caf\xe9 \u2603' \\ \n --bad",
        "shop order --help\nUsage: shop order --no\n  shop order --no",
        "# shop order --no",
    ],
)
def test_a_block_gives_what_was_typed(block):
    text = f"```\n{block}\n```\n"
    assert refused("a.md", text) == marked(text)


@pytest.mark.parametrize(
    ("path", "data", "cause"),
    [("a.md", "`shop`".encode("utf-16"), "a.md holds NUL bytes"), ("a.yml", b"a: 1\nrun: shop: [", "a.yml: line 2")],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(path, data, cause):
    with pytest.raises(InputError, match=cause):
        SHOP.lines_in(path, data)


@pytest.mark.parametrize(
    "text", ["`shop\xa0order --bad`", "<code>shop&nbsp;order --bad</code>", "> " * 40 + "`shop order --bad`"]
)
def test_neither_a_no_break_space_nor_nesting_hides_a_line(text):
    assert refused("a.md", text) == marked(text)


def test_nesting_that_cannot_be_followed_is_named():
    with pytest.raises(InputError, match="too deeply"):
        SHOP.lines_in("a.md", b"> " * 5000 + b"`shop order`")
    assert SHOP.lines_in("a.md", b"<div\n`shop`") == []


FILES = (
    *("README.md", "pkg/README.rst", "docs/a.md", "docs/changelog_templates.rst", "skills/a/SKILL.md", "llms.txt"),
    *("CHANGELOG.md", "docs/changes.rst", "docs/releases/1.0.md", "docs/whatsnew-2.1.rst", "docs/conf.py"),
    *("notes/a.md", "tests/fixtures/README.md", "ci/run.yml", "cli/doc/a.md"),
)


@pytest.mark.parametrize(
    ("patterns", "directories", "expected"),
    [
        (None, ["."], FILES[:6]),
        (None, ["cli"], (*FILES[:6], "cli/doc/a.md")),
        (["docs/", "CHANGELOG.md"], ["."], ("docs/a.md", "docs/changelog_templates.rst", "CHANGELOG.md")),
        (["ci/*.yml", "./notes/**/*.md"], ["."], ("ci/run.yml", "notes/a.md")),
        (["doc"], ["cli"], ("cli/doc/a.md",)),
        ([], ["."], ()),
    ],
)
def test_a_projects_documents_are_never_its_changelogs_unless_named(patterns, directories, expected):
    assert project_documents(FILES, patterns, directories) == sorted(expected)


@pytest.mark.parametrize("patterns", [None, ["docs"]])
def test_the_hooks_that_a_repository_offers_are_among_its_documents(patterns):
    files = [".pre-commit-hooks.yaml", ".pre-commit-config.yaml", "docs/a.md"]
    assert project_documents(files, patterns, ["."]) == [".pre-commit-hooks.yaml", "docs/a.md"]


def test_only_the_lines_of_one_piece_of_code_share_a_block():
    text = "`shop order` and `shop order`\n```\nshop order\nshop order\n```\n```\nshop order\n```\n"
    blocks = [line.block for line in SHOP.lines_in("a.md", text.encode())]
    assert [blocks.index(block) for block in blocks] == [0, 1, 2, 2, 4]


PIECES = [*"\n\n\n\r\t `'\"\\$<>[]{}()|#-=:\xe9", "shop", "shop order ", "--item", "```", "::", ".. a::", "    ", "<<E"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["a.md", "a.rst", "a.sh", "Makefile"]))
def test_any_text_is_scanned_and_a_fix_changes_only_the_legacy_spelling(pieces, path):
    text = "".join(pieces)
    SHOP.judge(SHOP.lines_in(path, text.encode()))
    assert SHOP.fix(path, text.encode()).data.decode().replace("--sku", "--item") == text
