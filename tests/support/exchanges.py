"""Recorded turns without a model: each list of calls is run by the real environment."""

from benchmark.dialogue import Call, Receipt, Reply, Result
from benchmark.tracks import TRACKS
from benchmark.turns.transcript import Exchange


def record(room, plan):
    """The exchanges, and the environment as they left it."""
    environment = TRACKS["mapping"].environment(room, None, TRACKS["mapping"].budgets)
    exchanges = []
    for turn in plan:
        calls = [Call(*call) for call in turn]
        results = [Result(call, environment.execute(call)) for call in calls]
        exchanges.append(Exchange(Receipt("", "", 0.0), Reply("", calls), results))
    return exchanges, environment


def submit(positions):
    rows = positions.items() if isinstance(positions, dict) else positions
    return "submit_positions", {"predictions": [{"id": i, "xyz_m": list(p)} for i, p in rows]}


def triangulate(entity, marks):
    """`marks` are pixels by frame number."""
    seen = [{"frame": f"frame_{n:04d}.png", "pixel_xy": list(xy)} for n, xy in marks.items()]
    return "triangulate_observations", {"id": entity, "observations": seen}


def capture_from(x, y, z):
    return [("set_camera_position", {"x": x, "y": y, "z": z}), ("capture_image", {})]
