"""The results published with SpatialScout."""

from benchmark.scores.papers import Paper, Reported

TITLE = "SpatialScout: Can VLM Agents Actively Explore and Map 3D Scenes?"
MICRO_KEYS = ("all_mean_iou", "all_gt0", "all_gt50", "all_gt90", "submitted_mean_iou")
# The micro scores above and macro mean IoU, in percent, then dollars a task. None is not published.
TABLE = {
    "Claude Opus 5.5 (xhigh)": (41.71, 77.36, 47.23, 3.25, 46.69, 41.71, 27.90),
    "GPT-6 Astra (xhigh)": (33.16, None, 35.15, 1.62, 41.16, 33.16, 3.06),
    "Claude Sonnet 5.5": (32.26, None, 33.60, 1.40, None, 32.28, None),
    "GPT-6 Astra (medium)": (31.18, None, None, None, None, None, 2.47),
    "GPT-6 Sol": (20.83, None, 18.95, 0.48, None, None, None),
    "Qwen3.8 Max": (6.80, None, 4.52, 0.00, None, None, None),
    "Kimi-K3": (4.22, None, 2.77, 0.00, None, None, None),
    "DeepSeek V4.1 Flash": (3.48, None, 0.92, 0.00, None, None, 0.027),
}
NOTES = {"GPT-6 Astra (medium)": "Its cost and its IoU come from different runs."}


def _shares(keys: tuple[str, ...], percentages: list[float | None]) -> dict[str, float]:
    pairs = zip(keys, percentages, strict=True)
    return {key: round(percent / 100, 4) for key, percent in pairs if percent is not None}


PAPER = Paper(
    title=TITLE,
    authors="Zhang et al.",
    url="https://arxiv.org/abs/2610.26659",
    bibtex=f"""@misc{{zhang2026spatialscout,
  title = {{{{{TITLE}}}}},
  author = {{Zhang and others}},
  year = {{2026}},
  eprint = {{2610.26659}},
  archivePrefix = {{arXiv}},
}}""",
    scorer="official",
    pooling="micro",
    task_count=80,
    cost_note="Its costs are estimates at fixed OpenRouter prices, over tasks with complete token records.",
    results=[
        Reported(
            name=name,
            model=name.partition(" (")[0],
            scores={"micro": _shares(MICRO_KEYS, micro), "macro": _shares(MICRO_KEYS[:1], [macro])},
            cost_per_task_usd=cost,
            note=NOTES.get(name, ""),
        )
        for name, (*micro, macro, cost) in TABLE.items()
    ],
)
