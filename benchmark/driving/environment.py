"""A driving episode: one picture and one letter for every half second, with no history."""

from functools import cache, partial

from benchmark.dialogue import Briefing, Call, Cue, Ending, Json, Reply, View
from benchmark.driving.drive import Choice, Drive
from benchmark.driving.prompts import DrivingWording
from benchmark.metavqa.parsing import parse_choice
from benchmark.metavqa.vehicle import ACTIONS
from benchmark.track import Budgets
from scenes.base.errors import InputError
from scenes.render import Renderer
from scenes.traffic.scenario import Scenario

OPTIONS = {letter: action.name for letter, action in ACTIONS.items()}
PICTURE_PX = 1600


def action_in(text: str) -> str:
    return parse_choice(text, OPTIONS) or ""


def choice_of(reply: Reply) -> Choice:
    return (action_in(reply.text) if reply.action is None else reply.action) or None


def picture_name(step: int) -> str:
    return f"step_{step:03d}.jpg"


class DrivingEnvironment:
    def __init__(self, scenario: Scenario, renderer: Renderer, budgets: Budgets) -> None:
        if budgets.without_tools:
            raise InputError("The driving track has no tools to leave out.")
        if budgets.picture_size_px > PICTURE_PX:
            raise InputError(f"The driving track's pictures are at most {PICTURE_PX} px wide.")
        self._wording, self._renderer, self._budgets = DrivingWording(budgets), renderer, budgets
        self.briefing = Briefing(self._wording.instructions(scenario.rule), keeps_history=False)
        self.drive = Drive(scenario)

    def opening(self) -> Cue:
        drive, scenario = self.drive, self.drive.scenario
        text = self._wording.decision(drive.cars[-1], scenario.ego_at(scenario.steps - 1))
        return Cue(text, [View(picture_name(drive.step), partial(self._draw, drive.step))])

    def execute(self, call: Call) -> Json:
        return {"error": "There are no tools. Answer with a letter."}

    def action_in(self, text: str) -> str:
        return action_in(text)

    def respond(self, reply: Reply) -> Cue | Ending:
        self.drive.act(choice_of(reply))
        if self.drive.end:
            return Ending.FINISHED
        return self.opening() if len(self.drive.choices) < self._budgets.max_turns else Ending.OUT_OF_TURNS

    def answer(self) -> Json:
        return {"actions": list(self.drive.choices)}

    def _draw(self, step: int) -> bytes:
        from benchmark.driving.camera import marked_frame  # slow to load, and only players draw

        return marked_frame(self._renderer, self.drive, step, size_px=self._budgets.picture_size_px)


class DrivingPreflight(DrivingEnvironment):
    """One decision. Any reply passes, since one that cannot be read is a fault that the track scores."""

    def __init__(self, renderer: Renderer, budgets: Budgets) -> None:
        super().__init__(_practice_scenario(), renderer, budgets)

    def respond(self, reply: Reply) -> Cue | Ending:
        return Ending.FINISHED if reply.text.strip() else Ending.IDLE


@cache
def _practice_scenario() -> Scenario:
    from scenes.traffic.generate import generate_scenario

    return generate_scenario(bytes(32))  # Every split's seeds are HMACs, so none is this one.
