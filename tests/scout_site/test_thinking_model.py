"""A model that thinks aloud gets, on every track, the score of its final answers."""

import pytest

from tests.support.endpoint import PLAN, PLAN_SCORES
from tests.support.questions import ASKED, import_questions, write_question_file
from tests.support.traffic import add_short_split
from tests.support.wire import Say

KEEP_STRAIGHT, BRAKE = "E", "D"


def thinker(request):
    """It considers a wrong option first, and its server has no reasoning parser."""
    if request.seen.tools:
        return Say(PLAN[request.seen.turn], "<think>I could call finish_mapping. Not yet.</think>")
    question = request.seen.texts[-1]
    if question.startswith("Question "):
        right = ASKED[int(question.split()[1])][2]
        wrong = "B" if right == "A" else "A"
        return Say(text=f"The answer is ({wrong})? No.\n</think>\n\n\\boxed{{{right}}}<|im_end|>")
    return Say(text=f"<think>Maybe ({BRAKE}). No.</think>\nANSWER: {KEEP_STRAIGHT}")


@pytest.mark.slow
def test_a_site_scores_a_thinking_model_on_all_three_tracks(service, endpoint, tmp_path):
    service.add_boxes()
    import_questions(service.split_store, "quiz", write_question_file(tmp_path / "questions"))
    add_short_split(service.split_store, "roads")
    endpoint.reply = thinker
    service.serve()
    service.sign_in()
    runs = {split: service.submit(endpoint, split=split) for split in ("boxes", "quiz", "roads")}
    scores = {split: service.wait_for(run, "done")["scores"]["all_episodes"] for split, run in runs.items()}

    assert scores["boxes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert (scores["quiz"]["micro"]["accuracy"], scores["quiz"]["micro"]["parse_failure_rate"]) == (1, 0)
    # It arrives on the clear road, and runs into the bus on the other. A car that braked would do neither.
    assert (scores["roads"]["macro"]["safe_arrival"], scores["roads"]["macro"]["collision_rate"]) == (
        0.5,
        0.5,
    )
