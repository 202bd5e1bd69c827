"""Named changes to a task. Each takes one skill out of it, to show whether a model lacks that skill."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ablation:
    """The last three are what `scout diagnose` concludes from its score beside the full task's."""

    title: str
    if_higher: str
    if_lower: str
    if_unclear: str


NO_PICTURES = "no_pictures"
NO_PICTURES_NOTE = "This time you are sent no pictures. Answer as well as you can, and guess where you must."

OF_EVERY_TRACK = {
    NO_PICTURES: Ablation(
        "No pictures",
        if_higher="The pictures mislead it: it does better by guessing.",
        if_lower="It uses the pictures. This much of its score comes from sight.",
        if_unclear="Nothing shows that it gains from the pictures. Check that its server passes them on.",
    )
}
