import json

from hypothesis import given
from hypothesis import strategies as st

from skills_eval.agents.text_tools import with_calls
from skills_eval.model.transcript import Message, ToolCall

ARGUMENTS = st.dictionaries(st.text(max_size=5), st.text(max_size=20) | st.integers(-9, 9))
FRAMES = st.sampled_from(["TOOL_CALL {}", "`TOOL_CALL {}`", "**TOOL_CALL:** {}", "- TOOL_CALL\n{}"])


@given(st.lists(ARGUMENTS, min_size=1, max_size=3), FRAMES)
def test_calls_are_read_however_they_are_dressed(calls, frame):
    lines = (frame.format(json.dumps({"name": "f", "arguments": call})) for call in calls)
    message = with_calls(Message("assistant", "Let me see.\n" + "\n".join(lines)))
    assert message.content == "Let me see."
    assert message.tool_calls == [ToolCall("f", call) for call in calls]


@given(st.text('{}[]":, namergut', max_size=30))
def test_a_malformed_call_is_still_one_call(rest):
    assert len(with_calls(Message("assistant", "TOOL_CALL {" + rest)).tool_calls) == 1


def test_a_call_that_was_only_thought_of_is_none():
    thought = '<think>\nTOOL_CALL {"name": "f"}\n</think>Done.'
    assert with_calls(Message("assistant", thought)).tool_calls == []
