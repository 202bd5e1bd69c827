from collections.abc import Iterable
from functools import reduce
from typing import Self

import msgspec

from benchmark.dialogue import Flaw, Json, Receipt

TOKEN_KINDS = ("input_tokens", "output_tokens", "cached_input_tokens", "reasoning_output_tokens")

FLAW_WORDS = {
    Flaw.CUT_OFF: "cut off at the token cap",
    Flaw.EMPTY: "empty",
    Flaw.ONLY_REASONING: "only reasoning",
    Flaw.MALFORMED: "with a malformed call",
    Flaw.FILTERED: "stopped by a content filter",
    Flaw.OVERFLOW: "stopped by a full context",
    Flaw.TOO_LARGE: "too large to take",
    Flaw.MISSING: "missing from the response file",
    Flaw.SERVER_FAULT: "spoilt by the server and not played",
}


class Spending(msgspec.Struct, frozen=True):
    """A running total over replies. What a reply did not report stays unknown, never zero."""

    replies: int = 0
    replies_without_usage: int = 0
    replies_without_cost: int = 0
    known_tokens: dict[str, int] = {}
    known_cost_usd: float = 0.0
    flaws: dict[Flaw, int] = {}
    # What a cost cap knows of the next turn's price.
    latest_usd: float = 0.0
    dearest_usd: float = 0.0
    recent_replies: int = 0  # with a cost, since the preflight or the last resume
    held_usd: dict[str, float] = {}  # for requests that were sent again and may yet be billed, by any name

    @classmethod
    def of(cls, receipts: Iterable[Receipt]) -> Self:
        return reduce(cls.plus, receipts, cls())

    def plus(self, receipt: Receipt) -> Self:
        tokens = dict(self.known_tokens)
        for kind in TOKEN_KINDS:
            if (reported := getattr(receipt.usage, kind, None)) is not None:
                tokens[kind] = tokens.get(kind, 0) + reported
        flaw = receipt.flaw
        return type(self)(
            flaws=self.flaws | {flaw: self.flaws.get(flaw, 0) + 1} if flaw else self.flaws,
            replies=self.replies + 1,
            replies_without_usage=self.replies_without_usage + (receipt.usage is None),
            replies_without_cost=self.replies_without_cost + (receipt.cost_usd is None),
            known_tokens=tokens,
            known_cost_usd=self.known_cost_usd + (receipt.cost_usd or 0.0),
            latest_usd=self.latest_usd if receipt.cost_usd is None else receipt.cost_usd,
            dearest_usd=max(self.dearest_usd, receipt.cost_usd or 0.0),
            recent_replies=self.recent_replies + (receipt.cost_usd is not None),
            held_usd=self.held_usd,
        )

    def restarted(self) -> Self:
        """Forgets recent prices.

        After the preflight, or a pause that outlasts caches, turns may cost far more.
        """
        return msgspec.structs.replace(self, recent_replies=0)

    @property
    def cost_usd(self) -> float | None:
        return None if self.replies_without_cost else self.known_cost_usd

    @property
    def flaws_in_words(self) -> str:
        return ", ".join(f"{self.flaws[f]:,} {words}" for f, words in FLAW_WORDS.items() if f in self.flaws)

    @property
    def flaws_warning(self) -> str:
        advice = " To allow longer replies, raise max_tokens in extra_body." * (Flaw.CUT_OFF in self.flaws)
        return f"Of {self.replies:,} replies: {self.flaws_in_words}.{advice}" if self.flaws else ""

    def report(self) -> Json:
        tokens = {} if self.replies_without_usage else self.known_tokens
        return {
            "replies": self.replies,
            "replies_without_usage": self.replies_without_usage,
            "flawed_replies": self.flaws,
            **{kind: tokens.get(kind) for kind in TOKEN_KINDS},
            "cost_usd": self.cost_usd,
            "cost_usd_at_least": self.known_cost_usd or self.cost_usd,
        }
