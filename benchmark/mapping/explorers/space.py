"""What stereo has shown of a home: open floor, walls, and solid things."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import grey_opening, maximum_filter

from benchmark.mapping.explorers.camera import lengths, rays
from benchmark.mapping.explorers.stereo import pixel_centers
from scenes.camera import Floats, Lens, Pose

CELL_M, HEIGHT_M, MOST_RADIUS_M = 0.1, 2.4, 20.0
TRUSTED_M = 5.0  # Past this, stereo is wrong by more than a wall's thickness.
WALL_M = 0.25
BEARING_STEP_RAD, BEARINGS = math.radians(1.5), 44
POINTS_PER_BEARING, POINTS_PER_SOLID = 25, 10  # Fewer may be false matches.
AROUND_M = CELL_M * (np.indices((3, 3, 3)).reshape(3, -1).T - 1.0)


class Space:
    """Grids round the start, in the level frame. A doorway is simply open floor between walls."""

    def __init__(self, radius_m: float) -> None:
        self._reach_m = min(radius_m, MOST_RADIUS_M) + 1.5
        side = round(2 * self._reach_m / CELL_M)
        steps_m = (np.arange(side) + 0.5) * CELL_M - self._reach_m
        self.cells_m = np.stack(np.meshgrid(steps_m, steps_m, indexing="ij"), axis=-1)
        self._open_votes, self._wall_votes = np.zeros((2, side, side))
        self._open_votes[lengths(self.cells_m) < 0.3] = np.inf  # The start is clear of everything.
        self._points = np.zeros((side, side, round(HEIGHT_M / CELL_M)), np.int32)
        self._settle()

    def add(self, pose: Pose, ranges_m: Floats) -> None:
        offsets_m = (rays(pose, pixel_centers()) * ranges_m[..., None])[np.isfinite(ranges_m)]
        self._scan(pose, offsets_m)
        points_m = pose.position + offsets_m[lengths(offsets_m) < TRUSTED_M]
        np.add.at(self._points, self.index(points_m[points_m[:, 2] < HEIGHT_M]), 1)
        self._settle()

    def rule_out(self, pose: Pose, is_void: NDArray[np.bool_]) -> None:
        """Takes a picture from outside the home. No floor is where it shows nothing, or under the camera."""
        floor_m = np.insert(self.cells_m, 2, 0.0, axis=-1).reshape(-1, 3)
        pixels = Lens(*is_void.shape).project((floor_m - pose.position) @ pose.rotation)
        is_out = np.asarray(((pixels >= 0) & (pixels < len(is_void))).all(axis=1))
        is_out[is_out] = is_void.T[tuple(pixels[is_out].astype(int).T)]
        self._wall_votes += is_out.reshape(self.open.shape)
        self._wall_votes += 0.01 * (lengths(self.cells_m - pose.position[:2]) < 1.5)
        self._wall_votes += lengths(self.cells_m - pose.position[:2]) < 0.4
        self._settle()

    def index(self, points_m: Floats) -> tuple[NDArray[np.intp], ...]:
        """Into the grids, for points in two or three dimensions. Those outside get the nearest cell."""
        corner_m = (-self._reach_m, -self._reach_m, 0.0)
        return tuple(
            ((points_m[..., axis] - corner_m[axis]) / CELL_M).astype(np.intp).clip(0, size - 1)
            for axis, size in enumerate(self._points.shape[: points_m.shape[-1]])
        )

    def clearness(self, origins_m: Floats, ends_m: Floats, short_m: Floats | float) -> Floats:
        """For each line, 1 if nothing is known to block it until `short_m` from its end, and else less."""
        offsets_m = ends_m - origins_m
        whole_m = lengths(offsets_m)
        clear_m = (whole_m - short_m).clip(min=0)
        counts = np.ceil(clear_m / (1.5 * CELL_M)).astype(np.intp)
        line = np.repeat(np.arange(len(counts)), counts)
        steps = np.arange(len(line)) - (counts.cumsum() - counts)[line] + 1
        shares = steps * (clear_m / whole_m / counts.clip(min=1))[line]
        points_m = (ends_m - offsets_m)[line] + offsets_m[line] * shares[:, None]
        return np.exp(-np.bincount(line, self._opacity[self.index(points_m)], len(counts)))

    def ranges_along(self, origin_m: Floats, directions: Floats) -> Floats:
        """How far each ray goes before it meets something. NaN if it meets nothing."""
        steps_m = np.arange(0.3, TRUSTED_M, CELL_M / 2)
        points_m = origin_m + directions[:, None] * steps_m[:, None]
        hits = (self._opacity[self.index(points_m)] > 0) | (points_m[..., 2] < 0)
        return np.where(hits.any(axis=1), steps_m[hits.argmax(axis=1)] + CELL_M / 2, np.nan)

    def has_room(self, points_m: Floats) -> NDArray[np.bool_]:
        """Whether a camera there is over open floor, and clear of walls and furniture."""
        solids = self.solid[self.index(points_m[:, None] + AROUND_M)].sum(axis=1)
        has_room: NDArray[np.bool_] = self._roomy[self.index(points_m[:, :2])] & (solids < 2)
        return has_room

    def _scan(self, pose: Pose, offsets_m: Floats) -> None:
        """Walls reach the ceiling, so on each bearing the floor is open up to the farthest point seen."""

        def bearings(offsets_m: Floats) -> NDArray[np.intp]:
            turn_rad = np.arctan2(offsets_m[..., 1], offsets_m[..., 0]) - math.radians(pose.yaw_deg)
            steps = ((turn_rad + math.pi) % math.tau - math.pi) / BEARING_STEP_RAD + BEARINGS / 2
            return np.floor(steps).astype(np.intp).clip(-1, BEARINGS)  # Both ends index one spare entry.

        of_points, distances_m = bearings(offsets_m), lengths(offsets_m[:, :2])
        # A pattern that repeats, or a wall too near to match, gives points under the floor.
        is_false = pose.z + offsets_m[:, 2] < -0.15 - 0.05 * distances_m
        farthest_m = np.full(BEARINGS + 1, np.nan)
        for bearing in range(BEARINGS):
            its = of_points == bearing
            doubted = POINTS_PER_BEARING + 3 * int(is_false[its].sum())
            if len(found_m := distances_m[its]) >= 2 * doubted:
                farthest_m[bearing] = np.partition(found_m, -doubted)[-doubted]
        # A gap of a few degrees is more often a false match than a doorway.
        narrow_m = grey_opening(np.nan_to_num(farthest_m), (3,))
        farthest_m = np.where(narrow_m > 0, narrow_m, np.nan)
        to_cells_m = self.cells_m - pose.position[:2]
        away_m = lengths(to_cells_m)
        past_m = away_m - farthest_m[bearings(to_cells_m)]
        trust = (away_m < TRUSTED_M) / (1 + away_m**2)
        self._open_votes += trust * (past_m < -CELL_M / 2)
        self._wall_votes += trust * (abs(past_m + CELL_M / 2 - WALL_M / 2) <= WALL_M / 2)

    def _settle(self) -> None:
        self.wall = self._wall_votes > self._open_votes
        self.open = (self._open_votes > 0) & ~self.wall
        self.solid = self._points >= POINTS_PER_SOLID
        self.solid[..., 0] = False  # the floor
        self._roomy = self.open & ~maximum_filter(self.wall, 5)
        self._opacity = np.maximum(self.solid * np.float32(0.9), self.wall[..., None] * np.float32(2.5))
