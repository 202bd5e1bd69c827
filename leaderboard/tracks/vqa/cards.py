"""A question as `vqa/_question.html` shows it."""

from django.utils.text import Truncator

from benchmark.dialogue import Json
from benchmark.vqa.kinds import CATEGORY_OF
from benchmark.vqa.scoring import Marked

MAX_REPLY_CHARS = 600


def card_of(marked: Marked) -> Json:
    question = marked.question
    stem, listed, _ = question.text.partition("(A)")
    # An imported question may have text between or after its options, so only generated ones have their
    # options cut off.
    is_plain = bool(listed) and stem.endswith("\n")
    worded = question.text.splitlines()[-len(question.options) :] if is_plain else []
    texts = {line[1:2]: line[3:].strip() for line in worded}
    return {
        "question": question,
        "category": CATEGORY_OF[question.type],
        "text": stem.strip() if texts.keys() == question.options.keys() else question.text,
        "options": [(letter, texts.get(letter, text)) for letter, text in question.options.items()],
        "reply": Truncator(marked.reply or "").chars(MAX_REPLY_CHARS),
        "choice": marked.choice,
        "correct": marked.correct,
    }
