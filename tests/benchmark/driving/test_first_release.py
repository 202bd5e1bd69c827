"""The scenarios of release 0.2.0 are worded, drawn and scored as that release did."""

import hashlib
import json

import msgspec
import pytest

from benchmark.dialogue import Cue, Reply
from benchmark.splits import Manifest
from scenes.traffic.scenario import Scenario
from tests.support.first_release import lines_printed

PROGRAM = """
import hashlib, itertools, json, pathlib, msgspec
from benchmark.dialogue import Cue, Reply
from benchmark.driving.track import DrivingTrack
from scenes.blobs import Blobs
from scenes.render import open_renderer
from scenes.traffic.generate import generate_scenario

track, renderer = DrivingTrack(), open_renderer("cpu", Blobs(pathlib.Path("blobs")))
for layout, letters in {"straight": "EEAEEE", "bend": "EEEEEC", "junction": "EEEEF"}.items():
    scenario = generate_scenario(layout.encode(), layout=layout, safety_critical=True)
    environment, turns = track.environment(scenario, renderer, track.budgets), []
    cue, letters = environment.opening(), itertools.cycle(letters)
    while isinstance(cue, Cue):
        turns.append((cue.text, hashlib.sha256(cue.views[0].draw()).hexdigest(), letter := next(letters)))
        cue = environment.respond(Reply(letter, []))
    sums = track.scorers["light-vehicle"].tally(scenario, environment.answer()).sums
    print(json.dumps([msgspec.to_builtins(scenario), environment.briefing.instructions, turns, sums]))
"""


@pytest.mark.slow
def test_its_scenarios_have_the_same_words_pictures_and_scores(renderer, tmp_path):
    split, off_road = Manifest("old", "driving", 1, "light-vehicle", False, {}), []
    track, budgets = split.rules, split.rules.budgets.changed(split_prompts=split.prompts)
    for stored, instructions, turns, sums in map(json.loads, lines_printed(PROGRAM, tmp_path)):
        environment = track.environment(scenario := msgspec.convert(stored, Scenario), renderer, budgets)
        cue = environment.opening()
        for text, digest, letter in turns:
            assert (cue.text, hashlib.sha256(cue.views[0].draw()).hexdigest()) == (text, digest)
            cue = environment.respond(Reply(letter, []))
        assert (environment.briefing.instructions, isinstance(cue, Cue)) == (instructions, False)
        assert track.scorers[split.scorer].tally(scenario, environment.answer()).sums == sums
        off_road.append(sums["off_road_rate"])
    assert set(off_road) == {0, 1}
