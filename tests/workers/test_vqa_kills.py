import threading

import pytest

from tests.support.questions import STUDENT_SCORES, import_questions, student, write_question_file

pytestmark = pytest.mark.slow


def test_a_killed_run_asks_again_only_the_question_that_was_in_flight(service, endpoint, tmp_path):
    import_questions(service.split_store, "quiz", write_question_file(tmp_path / "data"))
    service.environment["SCOUT_LEASE_S"] = "3"
    killed = threading.Event()

    def reply(request):
        if len(endpoint.played()) == 7:  # the third question of the second frame
            killed.wait(120)
        return student(request)

    endpoint.reply = reply
    process = service.serve()
    service.sign_in()
    run = service.submit(endpoint, split="quiz", concurrency=1)
    service.wait(lambda: len(endpoint.played()) == 7)
    service.kill(process)
    service.expire_leases()
    killed.set()
    service.serve()
    state = service.wait_for(run, "done", timeout_s=120)
    assert state["scores"]["all_episodes"]["micro"] == pytest.approx(STUDENT_SCORES)
    sent = [request.raw for request in endpoint.played()]
    assert (len(sent), len(set(sent)), sent.count(sent[6])) == (11, 10, 2)
