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

_FIRST = dict(
    zip(
        EXTREMES,
        ("nearest", "farthest left", "farthest right", "farthest ahead", "farthest back"),
        strict=True,
    )
)
TITLE_OF = {
    "identify_color": "An object's colour",
    "identify_type": "An object's kind",
    "identify_distance": "An object's distance",
    "identify_position": "An object's position",
    "identify_heading": "An object's heading",
    "pick_closer": "The nearer of two",
    "relative_distance": "Distance between two",
    "relative_position": "Where one is from another",
    "relative_heading": "Whether two face alike",
    "relative_predict_crash_still": "Two collide, one moving",
    "relative_predict_crash_dynamic": "Two collide, both moving",
    **{f"identify_{extreme}": f"Which is {first}" for extreme, first in _FIRST.items()},
    **{f"order_{extreme}": f"Order, {first} first" for extreme, first in _FIRST.items()},
    "describe_sector": "What is in a sector",
    "describe_distance": "What is at a distance",
    "predict_crash_ego_still": "We collide, standing still",
    "predict_crash_ego_dynamic": "We collide, both moving",
    "embodied_distance": "How far a move takes us",
    "embodied_sideness": "Which side a move ends on",
    "embodied_collision": "Whether a move hits it",
    "grounding": "The boxed object's number",
}
