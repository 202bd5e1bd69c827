"""A row for each target of a room, with the prediction that the scorer credits it with."""

from benchmark.dialogue import Json
from benchmark.mapping.matching import match
from benchmark.mapping.survey import to_task_frame
from scenes.room import Room


def rows(room: Room, predictions: Json, scorer: str) -> list[Json]:
    """Points are in the task frame. The mean of `iou` is the room's mean IoU."""
    matches = {found.target: found for found in match(room, predictions, scorer)}
    table = []
    for index, target in enumerate(room.targets):
        found, center_m = matches.get(index), to_task_frame(room, target.center_m)
        predicted = predictions[found.id] if found else (None, None, None)
        table.append(
            {
                "id": target.id,
                "category": target.category,
                "group": target.group,
                "room_kind": room.kind,
                "longest_side_m": float(target.size_m.max()),
                "distance_m": float(center_m @ center_m) ** 0.5,
                **dict(zip(("x_m", "y_m", "z_m"), center_m.tolist(), strict=True)),
                "submitted": found is not None,
                "submitted_as": found.id if found else None,
                **dict(zip(("predicted_x_m", "predicted_y_m", "predicted_z_m"), predicted, strict=True)),
                "iou": found.iou if found else 0.0,
                "error_m": found.error_m if found else None,
            }
        )
    return table
