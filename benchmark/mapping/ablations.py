"""The mapping ablations, which do a model's exploring, recognising or scaling for it."""

from benchmark.ablations import OF_EVERY_TRACK, Ablation

FIXED_TOUR, BOXED_TARGETS, GRID_1000 = "fixed_tour", "boxed_targets", "grid_1000"

ABLATIONS = {
    **OF_EVERY_TRACK,
    FIXED_TOUR: Ablation(
        "A fixed tour's pictures",
        if_higher="Exploring holds it back: a fixed route round the start serves it better than its own.",
        if_lower="Its exploring pays: the views that it chooses serve it better than a fixed route.",
        if_unclear="Nothing shows that the views that it chooses serve it better than a fixed route.",
    ),
    BOXED_TARGETS: Ablation(
        "Targets boxed and named",
        if_higher="Recognising holds it back by this much. What it still misses is exploring and geometry.",
        if_lower="The boxes and names distract it, so this says nothing about its recognising.",
        if_unclear="Nothing shows that recognising holds it back. Look at its exploring and geometry.",
    ),
    GRID_1000: Ablation(
        "Marks in a 0-1000 grid",
        if_higher="It loses this much by marking in the wrong scale. Train it on the 512 grid.",
        if_lower="It marks better in the protocol's 512 grid, so the scale is not its trouble.",
        if_unclear="Nothing shows that the scale of marks matters to it.",
    ),
}
