"""The `vision` extra: the mark of tests that need it, and stand-ins for tests that do not."""

import cv2
import numpy as np
import pytest

from benchmark.vision.loading import is_installed

needs_the_extra = pytest.mark.skipif(not is_installed(), reason="needs `uv sync --inexact --extra vision`")
COLOURS = ("red", "green", "blue")


class ColourDetector:
    """Finds patches of pure colour in real pictures. A name such as `red box` says which."""

    def embed(self, names):
        return [COLOURS.index(name.split()[0]) for name in names]

    def detect(self, jpeg, queries):
        rgb = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)[..., ::-1].astype(int)
        boxes, logits = [[0.5, 0.5, 0.1, 0.1]], [[-9.0] * len(queries)]  # A real one always answers too.
        for channel in queries:
            is_pure = rgb[..., channel] > 2 * np.delete(rgb, channel, axis=2).max(axis=2) + 10
            for x, y, width, height, area in cv2.connectedComponentsWithStats(is_pure.astype("u1"))[2][1:]:
                if area > 50:
                    boxes.append(np.array([x + width / 2, y + height / 2, width, height]) / len(rgb))
                    logits.append([0.0 if other == channel else -9.0 for other in queries])
        return np.array(boxes), np.array(logits)
