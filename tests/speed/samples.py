"""Tasks from fresh seeds, and how many of them are usual."""

from benchmark.splits import secret_task_seeds
from benchmark.tracks import TRACKS

USUAL_TASKS = {"mapping": 80, "vqa": 40, "driving": 120}  # as in a new site's hidden splits


def fresh_tasks(track_name, count, blobs):
    source = TRACKS[track_name].generate_tasks(secret_task_seeds(count), blobs, {})
    return [source.load(name) for name in source.names]
