"""The official SpatialScout dataset and its `ground_truth.json` files."""

from scenes.official.dataset import Dataset, open_dataset
from scenes.official.ground_truth import ground_truth_of, read_ground_truth, room_from_ground_truth

__all__ = ["Dataset", "ground_truth_of", "open_dataset", "read_ground_truth", "room_from_ground_truth"]
