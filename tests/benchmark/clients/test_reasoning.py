import pytest

from benchmark.clients.reasoning import final_text

DELIMITERS = [
    ("<think>", "</think>"),
    ("<Thinking>", "</Thinking>"),
    ("<thought>", "</thought>"),
    ("<REASONING>", "</REASONING>"),
    ('<think signature="abc">', "</think>"),
    ("<seed:think>", "</seed:think>"),
    ("<ifm|think_fast>", "</ifm|think_fast>"),
    ("◁think▷", "◁/think▷"),
    ("[THINK]", "[/THINK]"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>\n<|begin_of_solution|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<unused94>thought\n", "<unused95>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
    ("Here is my thought process:", "Here is my response:"),
]
END_TOKENS = ["<|im_end|>", "<|eot_id|>", "</s>", "<end_of_turn>", "<|end|>", "<\uff5cend▁of▁sentence\uff5c>"]


@pytest.mark.parametrize(("start", "end"), DELIMITERS)
def test_only_what_follows_closed_reasoning_is_final(start, end):
    assert final_text(f"{start}Maybe (B)?{end}\nA") == "A"
    assert final_text(f"Maybe (B)?{end}\nA") == "A"
    assert final_text(f"{start}Maybe (B)?") == ""
    assert final_text(f"{start}Maybe (B)?{end}\n") == ""
    assert final_text(f"Maybe (B)?{end}") == ""


@pytest.mark.parametrize("token", END_TOKENS)
def test_an_end_token_is_not_text(token):
    assert final_text(f"B{token}") == "B"
    assert final_text(f"<think>B</think>{token}") == ""


@pytest.mark.parametrize(
    ("text", "final"),
    [
        ("", ""),
        (" The analysis of <3> is done. ", "The analysis of <3> is done."),
        ("<think>a</think>A<think>b</think>B", "B"),
        ("<think>a</think>A<think>But", ""),
        ("<think><analysis>a</analysis> so (B), or", ""),
        ("<think>I must end with </think>, so (A)</think>B", "B"),
        ("<think>a</think>B</think>", "B"),
        ("B<|im_end|>\n<|im_start|>user\nAnd now?<think>", "B"),
        ("<|begin_of_box|>B<|end_of_box|>", "<|begin_of_box|>B<|end_of_box|>"),
    ],
)
def test_marks_that_repeat_nest_or_run_on(text, final):
    assert final_text(text) == final
