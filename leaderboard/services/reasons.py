"""The words with which staff explain an act."""

import re

from leaderboard.models import Split
from scenes.errors import InputError

MAX_REASON_LENGTH = 2_000


def check_public_words(split: Split, text: str) -> None:
    """For what readers will be shown."""
    if len(text) > MAX_REASON_LENGTH or re.search("[\0\ud800-\udfff]", text):
        raise InputError(f"A reason is at most {MAX_REASON_LENGTH:,} characters of plain text.")
    for name in split.tasks.values_list("name", flat=True) if split.hidden else ():
        if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE):
            raise InputError(f"Readers will see these words, and they name the hidden task {name}.")
