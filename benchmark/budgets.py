"""The limits and wording that an episode is played under."""

from typing import Any

import msgspec


class Budgets(msgspec.Struct, frozen=True, omit_defaults=True):
    """Each track has default budgets, which an ablation changes."""

    max_turns: int
    max_pictures: int
    picture_size_px: int = 384  # as sent
    without_tools: tuple[str, ...] = ()
    prompts: dict[str, str] = {}  # texts that replace the track's, by name

    def changed(self, **changes: Any) -> "Budgets":
        """A change that is None or empty is no change."""
        return msgspec.structs.replace(self, **{name: value for name, value in changes.items() if value})

    def differences(self, standard: "Budgets") -> list[str]:
        phrases = {
            "max_turns": f"{self.max_turns} replies",
            "max_pictures": f"{self.max_pictures} pictures",
            "picture_size_px": f"pictures of {self.picture_size_px} px",
            "without_tools": f"no {', '.join(self.without_tools)}",
            "prompts": "its own prompts",
        }
        return [text for name, text in phrases.items() if getattr(self, name) != getattr(standard, name)]
