"""The limits and wording that an episode is played under."""

from collections.abc import Mapping
from typing import Any

import msgspec

from scenes.base.errors import InputError


class Budgets(msgspec.Struct, frozen=True, omit_defaults=True):
    """Each track has default budgets, which an ablation changes."""

    max_turns: int
    max_pictures: int
    picture_size_px: int = 384  # as sent
    without_tools: tuple[str, ...] = ()
    prompts: dict[str, str] = {}  # an ablation's texts, by name
    split_prompts: dict[str, str] = {}  # set only while a split is played, and never recorded

    def changed(self, **changes: Any) -> "Budgets":
        """A change that is None or empty is no change."""
        return msgspec.structs.replace(self, **{name: value for name, value in changes.items() if value})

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
            "prompts": "its own prompts",
            "split_prompts": "another split's prompts",
        }
        return [text for name, text in phrases.items() if getattr(self, name) != getattr(standard, name)]
