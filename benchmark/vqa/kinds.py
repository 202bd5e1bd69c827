"""The 30 types of question, under the names that MetaVQA's files give them."""

SPATIAL, EMBODIED, GROUNDING = CATEGORIES = ("spatial", "embodied", "grounding")
EXTREMES = ("closest", "leftmost", "rightmost", "frontmost", "backmost")
UNSCORED = "describe_scenario"
TEXT_ALONE = ("embodied_distance", "embodied_sideness")  # The picture has no bearing on these.

CATEGORY_OF = {
    **dict.fromkeys(
        (
            *(f"identify_{what}" for what in ("color", "type", "distance", "position", "heading")),
            "pick_closer",
            *(f"relative_{what}" for what in ("distance", "position", "heading")),
            "relative_predict_crash_still",
            "relative_predict_crash_dynamic",
            *(f"{verb}_{extreme}" for verb in ("identify", "order") for extreme in EXTREMES),
            "describe_sector",
            "describe_distance",
            UNSCORED,
        ),
        SPATIAL,
    ),
    **dict.fromkeys(
        ("predict_crash_ego_still", "predict_crash_ego_dynamic", *TEXT_ALONE, "embodied_collision"), EMBODIED
    ),
    "grounding": GROUNDING,
}
SCORED_TYPES = tuple(name for name in CATEGORY_OF if name != UNSCORED)
