"""The accuracies published with MetaVQA."""

from benchmark.metavqa import citation
from benchmark.scores.papers import Paper, Reported

KEYS = (
    *("accuracy", "accuracy_sim", "accuracy_real", "parse_failure_rate"),
    *("accuracy_spatial", "accuracy_embodied", "accuracy_grounding"),
)
# The first four are the paper's Table 4. The rest are worked out from its authors' accuracies by type.
TABLE = {
    "InternVL2-8B (fine-tuned)": (0.869, 0.853, 0.884, 0.0, 0.813, 0.926, 0.916),
    "Qwen2 (fine-tuned)": (0.844, 0.839, 0.848, 0.0),
    "Llama3.2 (fine-tuned)": (0.774, 0.744, 0.803, 0.0672),
    "GPT-4o": (0.628, 0.602, 0.655, 0.0004, 0.489, 0.764, 0.831),
    "InternVL2-8B": (0.592, 0.552, 0.632, 0.0, 0.476, 0.711, 0.702),
    "LLaVA-OneVision": (0.581, 0.550, 0.613, 0.0, 0.422, 0.746, 0.728),
    "Qwen2": (0.539, 0.527, 0.552, 0.0, 0.411, 0.649, 0.874),
    "Llama3.2": (0.500, 0.478, 0.523, 0.0080, 0.442, 0.536, 0.790),
    "Random": (0.329, 0.326, 0.332, 0.0, 0.287, 0.382, 0.268),
    "LLaVA-NeXT": (0.295, 0.287, 0.302, 0.2750, 0.190, 0.419, 0.248),
}

PAPER = Paper(
    title=citation.TITLE,
    authors=citation.AUTHORS,
    url=citation.URL,
    bibtex=citation.BIBTEX,
    scorer="upstream",  # No split here has its parser or its pictures, so no board shows these rows.
    pooling="micro",
    task_count=9_725,
    cost_note="Its tasks are single questions, on its own pictures, and it gives no costs.",
    results=[
        Reported(name, name.partition(" (")[0], {"micro": dict(zip(KEYS, row, strict=False))}, None)
        for name, row in TABLE.items()
    ],
)
