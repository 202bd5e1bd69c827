"""The limits and wording that an episode is played under."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec

from benchmark.ablations import NO_PICTURES, NO_PICTURES_NOTE
from benchmark.dialogue import Briefing
from scenes.base.errors import InputError


class Budgets(msgspec.Struct, frozen=True, omit_defaults=True):
    """Each track has default budgets, which an ablation changes."""

    max_turns: int
    max_pictures: int
    picture_size_px: int = 384  # as sent
    without_tools: tuple[str, ...] = ()
    ablations: tuple[str, ...] = ()  # of `Track.ablations`
    keep_pictures: int | None = None  # how many of the latest a request holds. It keeps a run's rank.
    prompts: dict[str, str] = {}  # an ablation's texts, by name
    split_prompts: dict[str, str] = {}  # set only while a split is played, and never recorded

    def changed(self, **changes: Any) -> "Budgets":
        """A change that is None or empty is no change."""
        return msgspec.structs.replace(self, **{name: value for name, value in changes.items() if value})

    def keeping(self, pictures: int | None) -> "Budgets":
        """To keep as many pictures as an episode can have is no change."""
        return self.changed(keep_pictures=pictures if pictures and pictures < self.max_pictures else None)

    @property
    def pictures_at_once(self) -> int:
        return min(self.keep_pictures or self.max_pictures, self.max_pictures)

    @property
    def with_pictures(self) -> bool:
        return NO_PICTURES not in self.ablations

    def told(self, briefing: Briefing) -> Briefing:
        """An environment's briefing, as a player under these budgets gets it."""
        if not self.with_pictures:
            return replace(briefing, instructions=f"{briefing.instructions}\n\n{NO_PICTURES_NOTE}")
        if self.keep_pictures and briefing.keeps_history:
            note = (
                f"You are shown only your latest {self.keep_pictures} pictures, so use each before it goes."
            )
            return replace(
                briefing, instructions=f"{briefing.instructions}\n\n{note}", keep_pictures=self.keep_pictures
            )
        return briefing

    def texts(self, standard: Mapping[str, str]) -> dict[str, str]:
        """The prompts to send: an ablation's, or else the split's, or else the track's `standard` ones."""
        if unknown := self.prompts.keys() - standard.keys():
            known = ", ".join(standard)
            raise InputError(f"There is no prompt named {min(unknown)!r}. Choose from: {known}.")
        return {**standard, **self.split_prompts, **self.prompts}

    def differences(self, standard: "Budgets") -> list[str]:
        phrases = {
            "max_turns": f"{self.max_turns} replies",
            "max_pictures": f"{self.max_pictures} pictures",
            "picture_size_px": f"pictures of {self.picture_size_px} px",
            "without_tools": f"no {', '.join(self.without_tools)}",
            "ablations": " and ".join(self.ablations).replace("_", " "),
            "prompts": "its own prompts",
            "split_prompts": "another split's prompts",
        }
        return [text for name, text in phrases.items() if getattr(self, name) != getattr(standard, name)]
