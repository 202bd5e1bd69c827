from collections.abc import Mapping
from typing import TypeVar

Key = TypeVar("Key")


def pareto_front(points: Mapping[Key, tuple[float, float]]) -> list[Key]:
    """Of (cost, merit) pairs, cheapest first: those that no other beats in one and matches in the other."""
    front: list[Key] = []
    for key, point in sorted(points.items(), key=lambda item: (item[1][0], -item[1][1])):
        if not front or point[1] > points[front[-1]][1] or point == points[front[-1]]:
            front.append(key)
    return front
