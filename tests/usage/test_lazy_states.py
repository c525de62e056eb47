from docutils.core import publish_doctree
from docutils.parsers.rst import states
from hypothesis import given
from hypothesis import strategies as st

from interface_snapshot.usage.documents import lazy_states

BLOCKS = [
    "Title\n=====",
    "- one\n- two\n\n  - nested",
    "1. one\n2. two",
    "term\n   meaning\nother\n   more",
    ":field: value\n:other: more",
    "-a  all\n--be  brief",
    "| a line\n| another",
    ".. note:: one\n.. note:: two",
    ".. |name| replace:: text",
    "Quoted::\n\n> one\n> two",
    "=== ===\na   - b\n=== ===",
    "   indented",
    "----",
]


def parsed(text):
    return publish_doctree(text, settings_overrides={"report_level": 5, "halt_level": 5}).pformat()


@given(st.lists(st.sampled_from(BLOCKS), max_size=8), st.sampled_from(["\n", "\n\n"]))
def test_a_document_parses_as_it_does_with_all_states_made_at_once(blocks, separator):
    text = separator.join(blocks)
    states.RSTState.nested_sm = states.NestedStateMachine
    states.RSTState.nested_sm_cache.clear()
    usual = parsed(text)
    lazy_states.install()
    states.RSTState.nested_sm_cache.clear()
    assert parsed(text) == usual
