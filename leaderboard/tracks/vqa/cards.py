"""A question as `vqa/_question.html` shows it."""

from benchmark.dialogue import Json
from benchmark.vqa.kinds import CATEGORY_OF, TITLE_OF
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
    # A long reply keeps its end too, since that is where it makes its choice.
    reply, half = marked.reply or "", MAX_REPLY_CHARS // 2
    is_cut = len(reply) > MAX_REPLY_CHARS
    return {
        "question": question,
        "title": TITLE_OF[question.type],
        "category": CATEGORY_OF[question.type],
        "text": stem.strip() if texts.keys() == question.options.keys() else question.text,
        "options": [(letter, texts.get(letter, text)) for letter, text in question.options.items()],
        "reply": f"{reply[:half]} […] {reply[-half:]}" if is_cut else reply,
        "reply_chars": len(reply),
        "is_cut": is_cut,
        "choice": marked.choice,
        "correct": marked.correct,
    }
