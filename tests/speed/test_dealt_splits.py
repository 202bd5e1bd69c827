"""What a deal of each standard hidden split costs, and how large a gap between two runs it can show."""

import math
import time
from collections import defaultdict
from functools import partial

import numpy as np
import pytest

from benchmark.clients.scripted import ScriptedModel
from benchmark.driving.drive import Drive
from benchmark.driving.prompts import situation
from benchmark.driving.sight import Eye
from benchmark.driving.teacher import Teacher
from benchmark.episode import play
from benchmark.mapping.checks.difficulty import _Unrecorded
from benchmark.scores.statistics import estimate, paired_difference
from benchmark.splits import seed_of, task_file, task_seeds
from benchmark.tracks import TRACKS
from benchmark.vqa.staging import STREETS
from scenes.blobs.in_memory import MemoryBlobs
from scenes.render.cpu.renderer import CpuRenderer
from scenes.rooms.dice import Dice
from scenes.rooms.homes import CYCLE
from scenes.traffic.generate import KINDS
from tests.speed.test_homes import folder, homes, needs_vision, played, store  # noqa: F401  two fixtures

pytestmark = [pytest.mark.speed, pytest.mark.timeout(0)]
CYCLES = {"mapping": CYCLE, "vqa": len(STREETS), "driving": len(KINDS)}  # places until a kind comes again
FOUND_4_TIMES_IN_5 = (1.96 + 0.84) / 1.96  # as a multiple of the interval's half-width
TRIALS = 300


def knows_half(frame, renderer, *, by_frame):
    """Knows half of the answers, or all of those of half of the frames, and guesses the rest."""
    dice = Dice(task_file(frame))
    knows_frame = dice.random() < 0.5
    for question in frame.questions:
        knows = knows_frame if by_frame else dice.random() < 0.5
        yield question.answer if knows else dice.choice(list(question.options))


def inattentive_teacher(scenario, renderer):
    """Keeps straight at one decision in four, whatever it sees."""
    dice, drive, eye, teacher = Dice(scenario.ego.packed), Drive(scenario), Eye(scenario.road), Teacher()
    while True:
        told = situation(drive.cars[-1], scenario.ego_at(scenario.steps - 1))
        letter = teacher.decide(eye.look(drive), int(told["speed_mps"]), told["direction"]).letter
        drive.act(letter := "E" if dice.random() < 0.25 else letter)
        yield letter


PLAYERS = {
    "mapping": {"marker-16px": TRACKS["mapping"].baselines["marker-16px"].script},
    "vqa": {
        "knows half of the answers": partial(knows_half, by_frame=False),
        "knows half of the frames": partial(knows_half, by_frame=True),
    },
    "driving": {"inattentive teacher": inattentive_teacher},
}


class Weighing(_Unrecorded):
    """Has each picture drawn, and keeps its size."""

    def __init__(self):
        self.sizes = []

    def picture(self, name):
        return None

    def save_prompt(self, turn, prompt):
        self.sizes += map(len, prompt.pictures.values())


def size_of_a_run(track):
    [count] = (split.count for split in track.standard_splits if split.hidden)
    return count


def add_gaps(figures, track, player, tallies):
    """Makes pairs of runs from one player's tasks. At each place they get two different ones of its kind."""
    metric, cycle = track.metric(track.ranking.headline), CYCLES[track.name]
    random, kinds, widths, covered = np.random.default_rng(0), defaultdict(list), [], 0
    for place, tally in enumerate(tallies.values()):
        kinds[place % cycle].append(tally)
    for _ in range(TRIALS):
        runs = {}, {}
        for place in range(size_of_a_run(track)):
            alike = kinds[place % cycle]
            for run, chosen in zip(runs, random.choice(len(alike), 2, replace=False), strict=True):
                run[str(place)] = alike[chosen]
        gap = paired_difference(metric, *runs, metric.pooling)
        own = (estimate(metric, run, metric.pooling) for run in runs)
        widths.append((gap.high - gap.low, math.hypot(*(each.high - each.low for each in own))))
        covered += not gap.excludes_zero
    what, (paired, unpaired) = f"{track.name}, {player}", 100 * np.mean(widths, axis=0) / 2
    figures.add(f"{what}: score", 100 * metric.pooled(list(tallies.values()), metric.pooling), "%")
    figures.add(f"{what}: a clear gap, beside unpaired", paired, "points", peer=unpaired)
    figures.add(f"{what}: a gap that is found 4 times in 5", FOUND_4_TIMES_IN_5 * paired, "points")
    figures.add(f"{what}: intervals that hold the true gap, 0", 100 * covered / TRIALS, "%", floor=92)


@pytest.mark.parametrize("name", PLAYERS)
def test_a_deal(name, figures):
    track, runs, sizes, cpu_s, weighing = TRACKS[name], defaultdict(dict), {}, 0, Weighing()
    seeds = task_seeds(seed_of("a deal"), size_of_a_run(track))
    for place in range(len(seeds)):
        started = time.process_time()
        source = track.generate_tasks(seeds, blobs := MemoryBlobs(), {})
        task = source.load(source.names[place])
        cpu_s += time.process_time() - started
        sizes |= {place: len(task_file(task))} | {d: len(blobs.get(d)) for d in track.files_of(task, blobs)}
        renderer = CpuRenderer(blobs)
        for player, script in PLAYERS[name].items():
            environment, log = track.environment(task, renderer, track.budgets), _Unrecorded()
            outcome = play(environment, ScriptedModel(script(task, renderer)), weighing if place < 2 else log)
            runs[player][place] = track.scorers[source.scorer].tally(task, outcome.answer)
    figures.add(f"{name}: dealing a run", cpu_s, "s")
    figures.add(f"{name}: its tasks", sum(sizes.values()) / 1e6, "MB")
    figures.add(f"{name}: a picture that is sent", np.mean(weighing.sizes) / 1e3, "kB")
    for player, tallies in runs.items():
        add_gaps(figures, track, player, tallies)


@needs_vision
def test_an_agent_that_sees(store, figures):  # noqa: F811
    add_gaps(figures, TRACKS["mapping"], "tour", played(store, homes(store, 48), "tour"))
