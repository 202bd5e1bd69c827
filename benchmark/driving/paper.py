"""The closed-loop results published with MetaVQA: its Table 5."""

from benchmark.metavqa import citation
from benchmark.scores.papers import Paper, Reported

KEYS = ("route_completion", "off_road_rate", "collision_rate", "ade_m", "fde_m")
TABLE = {
    "Qwen2 tuned": (0.667, 0.442, 0.300, 14.873, 27.973),
    "InternVL2-8B tuned": (0.657, 0.517, 0.367, 13.109, 27.873),
    "InternVL2-8B": (0.637, 0.583, 0.325, 13.361, 30.520),
    "Llama3.2 tuned": (0.632, 0.558, 0.267, 15.118, 31.811),
    "Qwen2": (0.615, 0.583, 0.367, 13.075, 30.214),
    "InternVL2-4B tuned": (0.614, 0.500, 0.317, 14.368, 29.943),
    "Straight": (0.592, 0.583, 0.358, 13.272, 12.678),
    "Llama3.2": (0.529, 0.658, 0.483, 18.335, 40.665),
    "Random": (0.376, 0.658, 0.375, 20.937, 15.207),
    "InternVL2-4B": (0.259, 0.850, 0.225, 24.824, 53.020),
    "Brake": (0.188, 0.167, 0.533, 23.225, 44.659),
}
OLD_FDE = "Its FDE seems to follow an older formula than the models' does."

PAPER = Paper(
    title=citation.TITLE,
    authors=citation.AUTHORS,
    url=citation.URL,
    bibtex=citation.BIBTEX,
    scorer="metadrive",  # No split has it, so these rows never stand among ours.
    pooling="macro",
    task_count=120,
    cost_note="It ran in MetaDrive, with other pictures and physics, and reports no cost or safe arrival.",
    results=[
        Reported(
            name=name,
            model=name.removesuffix(" tuned"),
            scores={"macro": dict(zip(KEYS, values, strict=True))},
            cost_per_task_usd=None,
            note=OLD_FDE if name in ("Straight", "Random", "Brake") else "",
        )
        for name, values in TABLE.items()
    ],
)
