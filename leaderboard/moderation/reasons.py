"""The words with which staff explain an act."""

import re
from enum import StrEnum

from leaderboard.models import Split
from leaderboard.models.submissions import Moderation
from scenes.base.errors import InputError

MAX_REASON_LENGTH = 2_000


class Audience(StrEnum):
    """Who will read a field. Every form and route that takes text from staff states its audience."""

    STAFF = "Only staff will read it, in the audit log."
    OWNER = "It is mailed to the run's owner and their team, and staff will read it."
    TEAM = "The run's owner, their team and staff will read it."
    REPORTER = "Whoever has the report's private link, and staff, will read it."
    PUBLIC = "It is public."


VERDICT_AUDIENCES = {
    Moderation.VERIFIED.value: Audience.TEAM,
    Moderation.DISQUALIFIED.value: Audience.PUBLIC,
    Moderation.HIDDEN.value: Audience.TEAM,
    "": Audience.OWNER,
}


def check_public_words(split: Split, text: str) -> None:
    """Checks a text from staff that readers will be shown."""
    if len(text) > MAX_REASON_LENGTH or re.search("[\0\ud800-\udfff]", text):
        raise InputError(f"A reason is at most {MAX_REASON_LENGTH:,} characters of plain text.")
    for name in split.tasks.values_list("name", flat=True) if split.is_secret else ():
        if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE):
            raise InputError(f"Readers will see these words, and they name the hidden task {name}.")
