import pytest

from benchmark.clients.formats.base import CallIds
from benchmark.clients.formats.chat import read_completion
from benchmark.vision.messages import for_template, read_calls_in_text, with_tools_in_text

LOOK = '<tool_call>\n{"name": "look", "arguments": {"yaw": 5}}\n</tool_call>'
HISTORY = [
    {"role": "system", "content": "Map it."},
    {"role": "user", "content": [{"type": "text", "text": "Begin."}]},
    {"role": "assistant", "tool_calls": [{"function": {"name": "look", "arguments": '{"yaw":5}'}}] * 2},
    {"role": "tool", "content": '{"path":"a"}'},
    {"role": "tool", "content": '{"path":"b"}'},
    {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]},
]


def read(text):
    reply, _ = read_completion({"choices": [{"message": read_calls_in_text(text)}]}, CallIds())
    return reply.text, [(call.name, call.arguments) for call in reply.calls]


@pytest.mark.parametrize(
    ("written", "text", "calls"),
    [
        (f"Turning.\n{LOOK}\n{LOOK}", "Turning.", [("look", {"yaw": 5})] * 2),
        ('<tool_call>{"name": "finish"}', "", [("finish", {})]),
        (f'{LOOK}<tool_call>{{"name": "look", "argu', "", [("look", {"yaw": 5}), ("", None)]),
        (f"<think>{LOOK}</think>{LOOK}", f"<think>{LOOK}</think>", [("look", {"yaw": 5})]),
        (f"<think>{LOOK}", f"<think>{LOOK}", []),
        ("A kitchen.", "A kitchen.", []),
    ],
    ids=["two", "not closed", "cut off", "planned first", "only planned", "none"],
)
def test_calls_are_read_from_a_reply(written, text, calls):
    assert read(written) == (text, calls)


def test_a_template_that_knows_no_tools_gets_the_tools_the_calls_and_the_results_as_text():
    turns = with_tools_in_text(for_template(HISTORY), [{"name": "look"}])
    texts = ["".join(part.get("text", "<image>") for part in turn["content"]) for turn in turns]
    assert [turn["role"] for turn in turns] == ["system", "user", "assistant", "user"]
    assert texts[0].startswith("Map it.")
    assert '{"name":"look"}' in texts[0]
    assert read(texts[2]) == ("", [("look", {"yaw": 5})] * 2)
    assert "".join(texts[3].split()) == (
        '<tool_response>{"path":"a"}</tool_response><tool_response>{"path":"b"}</tool_response><image>'
    )
