"""A player for the four real apartments whose score can be worked out by hand."""

import json
from collections import Counter

import numpy as np

from tests.shared_data import shared
from tests.support.endpoint import FINISH, LOOK
from tests.support.wire import Say

# Ten of the 40 centres exactly, and one more off by a quarter of its width: IoU (3/4) / (5/4).
DESERVED = {
    f"{scope}_{metric}": total / count
    for scope, count in (("all", 40), ("submitted", 11))
    for metric, total in (("mean_iou", 10.6), ("gt0", 11), ("gt50", 11), ("gt90", 10))
}


def import_sample(service):
    service.run("scenes", "import", shared("data/official-sample"), "--split", "sample")


def sample_player():
    truths = [json.loads(p.read_text()) for p in shared("data/official-sample").rglob("ground_truth.json")]
    by_radius = {truth["target_radius_m"]: truth for truth in truths}

    def reply(request):
        if request.seen.turn == 0:
            return Say([("list_entities", {}), *LOOK])
        if not (truth := by_radius.get(request.seen.results[0]["target_radius_m"])):
            return Say([FINISH])  # the preflight's room
        sizes = Counter(target["group"] for target in truth["objects"])
        loner, *others = sorted(truth["objects"], key=lambda target: sizes[target["group"]])
        width = loner["bbox_world_max_m"][0] - loner["bbox_world_min_m"][0]
        shifted = np.array(loner["xyz_m"]) + np.array(truth["camera_to_world_rotation"])[0] * width / 4
        points = {loner["id"]: shifted.tolist()} | {target["id"]: target["xyz_m"] for target in others[-10:]}
        return Say(
            [
                ("submit_positions", {"predictions": [{"id": i, "xyz_m": p} for i, p in points.items()]}),
                FINISH,
            ]
        )

    return reply
