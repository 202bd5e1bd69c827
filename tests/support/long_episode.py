"""An episode that uses both budgets whole, with thousands of calls."""

import numpy as np

from benchmark.mapping.survey import LENS, frame_name, to_task_frame
from scenes.camera import Pose
from tests.support.exchanges import submit


def long_plan(room, *, marks_per_turn=30):
    """A slow circle with a picture each turn. Each turn marks what was in two pictures, a little wrongly."""
    random, start = np.random.default_rng(0), room.start
    centers = np.array([target.center_m for target in room.targets])
    sightings, placed, plan, pose = [[] for _ in centers], {}, [], start
    for turn in range(100):
        pixels = LENS.project((centers - pose.position) @ pose.rotation) + random.normal(
            0, 6, (len(centers), 2)
        )
        for index in np.flatnonzero(((pixels > 0) & (pixels < LENS.width)).all(axis=1)):
            sightings[index].append({"frame": frame_name(turn), "pixel_xy": pixels[index].round(1).tolist()})
        calls = [("list_entities", {})] if turn == 0 else []
        ready = [index for index, seen in enumerate(sightings) if len(seen) > 1]
        for index in random.choice(ready, random.integers(1, 2 * marks_per_turn)) if ready else ():
            seen, entity = sightings[index], room.targets[index].id
            calls.append(("triangulate_observations", {"id": entity, "observations": [seen[0], seen[-1]]}))
            placed[entity] = (
                (to_task_frame(room, centers[index]) + random.normal(0, 0.07, 3)).round(3).tolist()
            )
        x, y, _ = start.position + 0.7 * np.array([np.sin(turn / 3), np.cos(turn / 3), 0])
        pose = Pose(x, y, start.z, pose.yaw_deg + 11, start.pitch_deg)
        position = dict(zip("xyz", to_task_frame(room, pose.position).tolist(), strict=True))
        look = [("set_camera_position", position), ("rotate_camera", {"yaw_deg": 11, "pitch_deg": 0})]
        last = [*look, ("capture_image", {})] if turn < 99 else [("finish_mapping", {})]
        plan.append([*calls, *([submit(placed)] if placed else []), *last])
    return plan
