"""The part of a reply that follows its reasoning, for servers that leave the reasoning in the text."""

import re


def _tags(name: str) -> tuple[str, str]:
    """As <name> and </name>, with or without a maker's prefix, as in <seed:think>, and attributes."""
    prefixed = rf"(?:\w{{1,12}}[:|])?(?:{name})"
    return rf"<{prefixed}(?: [^<>]{{0,200}})?>", rf"</{prefixed}>"


# How each family of models opens and closes its reasoning.
_DELIMITERS = (
    _tags(r"think\w{0,12}|thoughts?"),
    _tags(r"reason(?:ing)?"),
    _tags(r"analysis|scratchpad|reflection"),
    ("◁think▷", "◁/think▷"),  # Kimi-VL
    (r"<\|open\|>think<\|sep\|>", r"<\|close\|>think<\|sep\|>"),  # Kimi K3
    (r"\[THINK\]", r"\[/THINK\]"),  # Mistral
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Cohere
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    (r"<\|channel>", r"<channel\|>"),  # Gemma
    ("<unused94>", "<unused95>"),  # MedGemma
    (r"\[unused16\]", r"\[unused17\]"),  # Pangu
    (r"to=self<\|message\|>", r"to=user<\|message\|>"),  # Muse
    (r"Here(?: is|'s) my thought process:", r"Here(?: is|'s) my response:"),  # Granite
    # gpt-oss, with its special tokens and from a server that drops them
    (
        r"<\|channel\|>analysis|\A(?-i:analysis(?=[A-Z]))",
        r"<\|channel\|>final(?: ?<\|constrain\|>\w{1,20})?<\|message\|>|assistantfinal",
    ),
)
_END_OF_TURN = (
    r"<\|(?:(?:\w{1,12}:)?im_end|endoftext|end_of_text|eot(?:_id)?|return|user|END_OF_TURN_TOKEN)\|>"
    r"|<\uff5cend▁of▁sentence\uff5c>|</s>|<(?:eos|end_of_turn|end_of_utterance|turn\|)>|\[EO[ST]\]"
)
_MARK = re.compile(
    r"(?=[<◁\[tha])(?:"  # which spares trying every alternative at most characters
    + "".join(f"(?P<open{n}>{start})|(?P<close{n}>{end})|" for n, (start, end) in enumerate(_DELIMITERS))
    + f"(?P<end>{_END_OF_TURN}))",
    re.IGNORECASE,
)
# A chat template's other tokens. GLM's box marks an answer, and so is part of the text.
_TEMPLATE_TOKEN = re.compile(
    r"<\|(?:open|close)\|>\w{1,20}<\|sep\|>|<[|\uff5c](?!(?:begin|end)_of_box)[^<>\s]{1,40}[|\uff5c]>"
)


def final_text(text: str) -> str:
    """The reply's text without its reasoning or a chat template's tokens.

    Empty if the reasoning never closes, or if nothing follows it. A closing mark needs no opening one, since
    many templates put that in the prompt.
    """
    start, stop, awaited = 0, len(text), None
    before_stray = slice(0)  # what came between the reasoning and a closing mark that was repeated
    for mark in _MARK.finditer(text):
        kind = mark.lastgroup or ""
        if awaited:
            if kind == awaited:
                start, awaited = mark.end(), None
        elif kind == "end":
            stop = mark.start()
            break
        elif kind.startswith("open"):
            awaited, before_stray = kind.replace("open", "close"), slice(0)
        else:
            before_stray, start = slice(start, mark.start() if start else 0), mark.end()
    return "" if awaited else _words(text[start:stop]) or _words(text[before_stray])


def _words(text: str) -> str:
    return _TEMPLATE_TOKEN.sub("", text).strip()
