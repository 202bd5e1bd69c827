# ruff: noqa: RUF001  The letters of other scripts are meant.
import random
import time

import pytest

from benchmark.metavqa.parsing import parse_choice
from benchmark.metavqa.vehicle import ACTIONS

BAND = {"A": "very close", "B": "close", "C": "medium", "D": "far"}
SIDE = {"A": "left-front", "B": "front", "C": "right-front"}
YES_NO = {"A": "Yes", "B": "No"}
NUMBER = {"A": "12", "B": "1", "C": "7", "D": "30"}
COLOUR = {"A": "white", "B": "grey", "C": "green", "D": "red"}
ORDER = {"A": "<2>, <1>", "B": "<1>, <2>", "C": "[]"}
DRIVE = {letter: action.name for letter, action in ACTIONS.items()}


@pytest.mark.parametrize(
    ("options", "reply", "choice"),
    [
        (BAND, "B", "B"),
        (BAND, "c", "C"),
        (BAND, "(c)", "C"),
        (BAND, "D.", "D"),
        (BAND, "Answer: C", "C"),
        (BAND, "ASSISTANT: C", "C"),
        (BAND, "medium", "C"),
        (BAND, "", None),
        (BAND, "I do not know", None),
        (BAND, "(A) very close", "A"),
        (BAND, "very close", "A"),
        (BAND, "(B) Close (2-10m)", "B"),
        (BAND, "B)", "B"),
        (BAND, "b.", "B"),
        (BAND, "Far", "D"),
        (BAND, "(C), since it is not far", "C"),
        (BAND, "B. Driving on, we stop soon.", "B"),
        (BAND, "Cannot tell.", None),
        (BAND, "A or B", None),
        (BAND, "Z", None),
        (SIDE, "(A) left-front", "A"),
        (YES_NO, "yes", "A"),
        (NUMBER, "(A) 12", "A"),
        (NUMBER, "7", "C"),
        (DRIVE, "BRAKE", "D"),
        (DRIVE, "(D) BRAKE rather than SPEED_UP", "D"),
        # As chat models write.
        (BAND, "**B**\n", "B"),
        (BAND, "It is 20 m off.\n\n**Answer:** C", "C"),
        (BAND, "The answer is C.", "C"),
        (BAND, "medium (10-30 m)", "C"),
        (BAND, "Very close (0-2m).", "A"),
        (BAND, "far (or medium)", None),
        (BAND, "Answer: a car is near", None),
        (BAND, "Answer: A or B", None),
        (BAND, "(A) or (B)", None),
        (DRIVE, "e.g. it depends", None),
        (DRIVE, "SPEED_UP.", "F"),
        # By an option's own words.
        (DRIVE, '{"action": "slow down", "why": "A bus is ahead."}', "C"),
        (DRIVE, "A bus is ahead.\n\n**BRAKE**", "D"),
        (DRIVE, "Do not BRAKE.", None),
        (DRIVE, "I would not choose (F) SPEED_UP. Action: (D) BRAKE", "D"),
        (BAND, "The answer is very close.", "A"),
        (BAND, "The answer is not far.", None),
        (BAND, r"\boxed{\text{far}}", "D"),
        (BAND, "far?", None),
        (SIDE, "Left front", "A"),
        (YES_NO, "No, they do not collide.", "B"),
        (YES_NO, "No, I cannot tell.", None),
        (YES_NO, "(B) No, they do not collide.", "B"),
        (YES_NO, "B. No", "B"),
        (YES_NO, "Not A.", None),
        (YES_NO, "If it goes on it does not hit us, so the answer is B.", "B"),
        (NUMBER, "<7>", "C"),
        (NUMBER, "1. I look at the box.\n2. I cannot read it.", None),
        (ORDER, "<1>, <2>", "B"),
        (ORDER, "(A) <2>, <1>", "A"),
        (ORDER, "[]", "C"),
        ({"A": "Plan B", "B": "None of the above"}, "(A) Plan B", "A"),
        ({"A": "Plan B", "B": "None of the above"}, "ANSWER: None of the above", "B"),
    ],
)
def test_a_reply_is_read_as_one_choice_or_none(options, reply, choice):
    assert parse_choice(reply, options) == choice


GIVES_B = [
    # Wrappers
    *(
        "<answer>B</answer>",
        r"\boxed{B}",
        "ANSWER: $B$",
        "ANSWER: [B]",
        '{"answer": "B"}',
        "Option B",
        "B: grey",
    ),
    *("<|begin_of_box|>B<|end_of_box|>", "B<|im_end|>", "B<|eot_id|>", "B</s>", "B<end_of_turn>"),
    *(
        r"$\boxed{\text{(B) grey}}$",
        r"\[ \boxed{\mathbf{B}} \]",
        r"Answer: \(B\)",
        "ANSWER: **B**",
        "ANSWER: b",
    ),
    *("__B__", "`B`", '"B"', "'B'", "“B”", "<B>", "<b>B</b>", "[[B]]", "### B", "- B", "> B", "```\nB\n```"),
    *("<answer>\n(B) grey\n</answer>", "<answer>grey</answer>", "<CONCLUSION>B</CONCLUSION>", "<p>B</p>"),
    *('```json\n{"reasoning": "It is not white",\n "final_answer": "B"}\n```', "{'choice': 'b'}"),
    *('{"answer": ["B"], "why": "(A) is lighter"}', "\ufeffB\u200b", "## Final Answer\n\n**B**", "B\r\n"),
    "USER: Colour? (A) white (B) grey\nAnswer with a letter. ASSISTANT: B",
    # Wordings
    *(
        "The answer is B because I see grey.",
        "The correct answer to this question is option B.",
        "Answer - B",
    ),
    *(
        "The answer is:\n\nB",
        "I choose B.",
        "I'd go with (B).",
        "B is correct.",
        "Option B is the best match.",
    ),
    *("B - grey", "B (grey)", "B.grey", "B, as it is not white", "Probably B", "I think it's B.", "grey (B)"),
    *(
        "Answer seems to be B.",
        "Based on the picture, B.",
        "A car is ahead. It is grey, so B.",
        "It is dark. B",
    ),
    *("B.The car is grey.", "answer: b because it is grey", "To avoid the bus I choose (B)."),
    *("(B) the car is not white", "B\nassistant", "system\nBe brief.\nuser\n(A) or (C)?\nassistant\nB"),
    "The answer is <|begin_of_box|>B<|end_of_box|>.",
    # Other languages
    *(
        "Ｂ",
        "（Ｂ）",
        "Ⓑ",
        "𝐁",
        "【B】",
        "答案：B",
        "答案是B。",
        "正确答案为：B选项",
        "故选B",
        "选项B",
        "答案是乙",
    ),
    *(
        "答えはBです。",
        "正解は「B」です",
        "정답은 B입니다.",
        "답: B",
        "Antwort:\n\nAntwort: B",
        "Die Antwort ist B.",
    ),
    *("La réponse est B.", "Réponse : B", "La respuesta correcta es la B.", "A resposta é B.", "Risposta: B"),
    *("Ответ: B", "Ответ: В", "Б", "Правильный ответ — B", "Β", "الإجابة: ب", "(ب)", "উত্তর: ব", "উত্তর: খ"),
    *("उत्तर: B", "Jawaban: B", "Cevap: B", "Đáp án là B", "คำตอบคือ B"),
]
REJECTS_B = [
    *(
        "It is not (B).",
        "(B) is wrong.",
        "Not B",
        "It isn't B.",
        "It can't be option B.",
        "The answer is not B.",
    ),
    *("I don't think the answer is B.", "B is incorrect.", "Option B is not correct.", "(B) grey - wrong"),
    *("We can rule out (B).", "(B) can be ruled out.", "(B) does not fit.", "Neither (B) nor (D).", "B ❌"),
    *("(B) and (D) are both wrong.", "Incorrect options: B, D", "~~B~~", r"It is not \boxed{B}.", "(B)? No."),
    *("I would never pick (B).", "(B) is not the answer.", "B is unlikely.", "Anything other than (B)."),
    *(
        "答案不是B。",
        "B不对",
        "选项B是错误的",
        "Bではありません。",
        "B가 아닙니다.",
        "Die Antwort ist nicht B.",
    ),
    *("I considered (B), but that is incorrect.", "(B) grey: it is far too dark - wrong", "B. Wait, no."),
    *("Everything but B", "(B) is a trap.", "(B) - no", "The least likely option is B.", "Avoid (B)."),
    *("No es B.", "Ce n'est pas B.", "Это не B.", "B ist falsch."),
]
REASONINGS = [
    "",
    "<think></think>",
    "<think>Maybe (B)? No.</think>\n",
    "It is grey. Answer: D\n</think>\n",
    "◁think▷The answer is (A).◁/think▷",
    r"[THINK]\boxed{C}[/THINK]",
]


@pytest.mark.parametrize("reply", GIVES_B)
def test_wrappers_wordings_and_languages_make_no_difference(reply):
    for reasoning in REASONINGS:
        assert parse_choice(reasoning + reply, COLOUR) == "B"
    assert parse_choice(f"<think>{reply}", COLOUR) is None


@pytest.mark.parametrize("rejection", REJECTS_B)
def test_a_rejected_option_is_never_chosen(rejection):
    assert parse_choice(rejection, COLOUR) is None
    assert parse_choice(f"Answer: B\n{rejection}", COLOUR) is None
    assert parse_choice(f"A\n\n{rejection}", COLOUR) == "A"
    assert parse_choice(f"{rejection}\nSo it is (C).", COLOUR) == "C"


LISTED = "(A) white\n(B) grey\n(C) green\n(D) red\n"


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("<think>Maybe (B)? No.</think>\nA", "A"),
        ("A\n\nIt is not (B).", "A"),
        ("<think>Take (B) first. It might", None),
        ("It is grey.\n</think>\nB", "B"),
        ("<think></think>B", "B"),
        ("◁think▷…◁/think▷B", "B"),
        ("The car is green.\n\nC", "C"),
        ("(A) is wrong.\nAnswer: C", "C"),
        ("ANSWER: None of the above", None),
        ("ANSWER: BC", None),
        # No one option
        *(
            (reply, None)
            for reply in ("ANSWER: A, B and C", "ANSWER: Don't know", "Answer: A/B", "A B", "A\nB")
        ),
        *(
            (reply, None)
            for reply in ("B\nA", "Answer: E", "Answer: B or E", "Answer: A car is near", LISTED)
        ),
        *((reply, None) for reply in ("Is it (B)?", "If the answer is B, it is grey.", "(B) is too dark.")),
        *((reply, None) for reply in ("The C-pillar is hidden.", "A grey car is ahead.", r"\boxed{A, B}")),
        ("(B) looks near.\nAnswer: none of these", None),
        ("It is (A) or maybe (B).", None),
        # Several options, of which one is chosen
        ("Answer: this asks for a colour\nANSWER: B", "B"),
        ("Answer: A\nOn a closer look, the answer is C.", "C"),
        ("Answer: A. Wait, it is C.", "C"),
        ("The answer is A, or so it seems at first.\n\nC", "C"),
        ("It is not (B). On reflection it is darker.\nAnswer: B", "B"),
        ("The answer is B. Note that A is a common distractor.", "B"),
        ("ANSWER IS D. A is incorrect.", "D"),
        ("The answer is B, and A is wrong.", "B"),
        ("I considered (A), but it is incorrect. Final answer: D.", "D"),
        ("Answer: B. If it were lighter, the answer would be A.", "B"),
        ("Answer: B. Another possible answer is C.", "B"),
        *((reply, "B") for reply in ("B, not A", "It is B not A.", "B - not A.", "No doubt it is B.")),
        ("B\nResult: none of the cars is white", "B"),
        ("It is at least half dark which matches (B)", "B"),
        ("Not A but C.", "C"),
        ("不是A，而是C。", "C"),
        ("The answer is A as it is pale.", "A"),
        ("A because it is pale", "A"),
        (f"{LISTED}C", "C"),
        (f"{LISTED}(C) green", "C"),
        (f"{LISTED}The car matches (C).", "C"),
        ("B. grey\n\nA. white: too light\nC. green: no\nD. red: no", "B"),
        ("A: incorrect\nB: correct\nC: incorrect", "B"),
    ],
)
def test_what_the_reply_asserts_is_chosen(reply, choice):
    assert parse_choice(reply, COLOUR) == choice


@pytest.mark.parametrize("seed", range(5))
def test_any_mix_of_reasoning_prose_and_rejections_leaves_the_choice(seed):
    dice = random.Random(seed)
    prose = [
        "A car is ahead.",
        "Object <3> is 5 m away, e.g. past the bus.",
        "It is not moving.",
        "I see it.",
    ]
    forms = [
        "Answer: X",
        r"\boxed{X}",
        "<answer>X</answer>",
        "**X**",
        "The answer is (X).",
        '{"answer": "X"}',
    ]
    for _ in range(200):
        chosen, *others = dice.sample("ABCEFGH", 4)
        lines = dice.sample(prose, 2) + [dice.choice(REJECTS_B).replace("B", other) for other in others]
        lines = [*dice.sample(lines, dice.randrange(6)), dice.choice(forms).replace("X", chosen)]
        dice.shuffle(lines)
        reply = dice.choice(REASONINGS) + dice.choice(["\n", "\n\n", "\r\n"]).join(lines)
        assert parse_choice(reply + dice.choice(["", "\n", "<|im_end|>"]), DRIVE) == chosen, reply


@pytest.mark.parametrize("seed", range(5))
def test_any_jumble_gives_an_option_or_none(seed):
    dice, pieces = random.Random(seed), [*GIVES_B, *REJECTS_B, *REASONINGS, "\0", "\ud800", "İ", "Z"]
    for _ in range(300):
        cuts = [piece[dice.randrange(len(piece) + 1) :][:12] for piece in dice.choices(pieces, k=6)]
        assert parse_choice("".join(cuts), YES_NO) in ("A", "B", None)


@pytest.mark.parametrize(
    "piece",
    [
        *(
            "answer: ",
            " ",
            "\n",
            "(",
            "assistant ",
            "<think>",
            "</think>",
            "<|",
            "<answer>",
            "\\boxed{",
            "_",
            "'",
        ),
        *("not ", "A ", "(A) is ", "It is not the answer, so B. ", "is ", "#", "1", "\\right", ": no\n", "~"),
    ],
)
def test_time_is_linear_in_the_length_of_a_reply(piece):
    def seconds(chars):
        started = time.process_time()
        parse_choice(piece * (chars // len(piece)) + "?", YES_NO)
        return time.process_time() - started

    assert seconds(16_000) < 64 * seconds(1_000) + 0.05  # 16 times as long, and quadratic would be 256
    assert seconds(1_000_000) < 3


def test_a_megabyte_of_reasoning_or_rambling_hides_no_answer():
    rambling = "It might be (A), or it might not. " * 30_000
    for reply in (f"<think>{rambling}</think>B", f"{rambling}\nAnswer: B", f"B\n\n{rambling}"):
        assert parse_choice(reply, COLOUR) == "B"


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("Since it's not within 10 m the answer is (B).", "B"),
        ("As I don't think the answer is (B), I pass.", None),
        ("Since it cannot be shown that the answer is (B), I pass.", None),
    ],
)
def test_a_negation_in_the_reason_is_not_one_of_the_answer(reply, choice):
    assert parse_choice(reply, {"A": "near", "B": "far"}) == choice
