"""Whether rooms are as hard as real ones: for a careful marker, and for a guesser that never looks."""

from collections.abc import Sequence

from benchmark.clients.scripted import ScriptedModel
from benchmark.dialogue import Prompt, Receipt
from benchmark.episode import play
from benchmark.findings import Finding
from benchmark.mapping import blind
from benchmark.mapping.baselines import BASELINES
from benchmark.mapping.environment import MappingEnvironment
from benchmark.mapping.scoring import METRICS, SCORERS
from benchmark.scores.metrics import Tally
from benchmark.track import Budgets, Script
from scenes.render import Renderer
from scenes.room import Room

REAL_MARKER_IOU = 0.618  # of marker-4px on ReplicaCAD's apt_0 to apt_3
# Below this the targets cannot be found and placed within the budgets, and above it they need no care.
MARKER_IOU = (0.45, REAL_MARKER_IOU + 0.10)
MOST_BLIND_IOU = 0.02
_FOLDS = 5


class _Unrecorded:
    """A turn log that keeps nothing and claims to hold every picture, so that none is drawn."""

    def receipts(self) -> Sequence[Receipt]:
        return []

    def picture(self, name: str) -> bytes:
        return b"unseen"

    def save_prompt(self, turn: int, prompt: Prompt) -> None:
        pass

    def save_reply(self, turn: int, receipt: Receipt) -> Receipt:
        return receipt

    def save_action(self, turn: int, action: str) -> str:
        return action


class Trials:
    def __init__(self, renderer: Renderer, budgets: Budgets, scorer: str) -> None:
        self._renderer, self._budgets, self._scorer = renderer, budgets, SCORERS[scorer]
        self._rooms: list[Room] = []
        self._tallies: dict[str, list[Tally]] = {"marker-4px": [], "blind": []}

    def play(self, room: Room) -> None:
        self._rooms.append(room)
        for name, tallies in self._tallies.items():
            tallies.append(self._tally(room, BASELINES[name].script(room, self._renderer)))

    def marker(self) -> Finding:
        iou = _mean_iou(self._tallies["marker-4px"])
        summary = f"The 4 px marker scores {iou:.1%} mean IoU, and {REAL_MARKER_IOU:.1%} on real apartments."
        passed = MARKER_IOU[0] <= iou <= MARKER_IOU[1]
        faults = [] if passed else [f"it must be from {MARKER_IOU[0]:.0%} to {MARKER_IOU[1]:.0%}"]
        return Finding("marker", passed, summary, faults, {"mean_iou": iou, "real": REAL_MARKER_IOU})

    def blind(self) -> Finding:
        """The stored guesser cannot know a flaw of this split alone, so one is also fitted on the split."""
        stored = _mean_iou(self._tallies["blind"])
        refitted: list[Tally] = []
        for fold in range(_FOLDS):
            guesses = blind.fit([room for index, room in enumerate(self._rooms) if index % _FOLDS != fold])
            refitted += [self._tally(room, blind.guess(guesses)) for room in self._rooms[fold::_FOLDS]]
        figures = {"mean_iou": stored, "refitted_mean_iou": _mean_iou(refitted)}
        summary = (
            f"The blind guesser scores {stored:.1%} mean IoU, "
            f"and {figures['refitted_mean_iou']:.1%} when fitted on this split's other rooms."
        )
        passed = max(figures.values()) < MOST_BLIND_IOU
        faults = [] if passed else [f"both must be under {MOST_BLIND_IOU:.0%}"]
        return Finding("blind", passed, summary, faults, figures)

    def _tally(self, room: Room, script: Script) -> Tally:
        environment = MappingEnvironment(room, self._renderer, self._budgets)
        return self._scorer.tally(room, play(environment, ScriptedModel(script), _Unrecorded()).answer)


def _mean_iou(tallies: Sequence[Tally]) -> float:
    return METRICS[0].pooled(tallies, "macro") or 0.0
