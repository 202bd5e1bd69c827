"""What an owner says that a run is: a bare model or an agent, and whether it trained on the generators."""

from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.models import Submission
from tests.support.recordings import as_zip, record_run, write_folder

SAID = {"kind": "agent", "trained_on_generators": "no"}
NOTHING_SAID = dict.fromkeys(SAID, "not_stated")


def stored():
    return list(Submission.objects.order_by("created_at").values(*SAID))


def test_the_api_takes_it_with_a_run_or_later_and_assumes_nothing(alice):
    silent, _ = alice.submit(), alice.submit(**SAID)
    assert stored() == [NOTHING_SAID, SAID]
    for change in ({"kind": "bare_model"}, {"name": "Renamed"}):
        alice.api.patch(f"/api/v1/submissions/{silent}/", change, content_type="application/json")
    assert stored()[0] == NOTHING_SAID | {"kind": "bare_model"}
    refused = alice.try_submit(trained_on_generators=True)
    assert (refused.status_code, "Choose from: not_stated, no, yes" in refused.text) == (400, True)


def test_each_form_takes_it(alice, endpoint, split_store):
    run = {"split": "boxes", "name": "Typed", **SAID}
    alice.pages.post("/submit/", run | {"api": "chat", "base_url": endpoint.url, "model": "m"})
    alice.pages.post(
        "/submit/upload/", run | {"file": SimpleUploadedFile("run.zip", as_zip(record_run(split_store)))}
    )
    assert stored() == [SAID, SAID]
    page = Submission.objects.earliest("created_at").get_absolute_url()
    assert '<option value="agent" selected>' in alice.pages.get(page).text
    alice.pages.post(f"{page}describe/", {"name": "Typed", "trained_on_generators": "yes"})
    assert stored()[0] == SAID | {"trained_on_generators": "yes"}


def test_scout_submit_takes_it(alice, scout, live_server, endpoint, split_store, tmp_path):
    run = ["--split", "boxes", "--name", "Typed", "--kind", "agent", "--trained-on-generators", "no"]
    site = {"SCOUT_URL": live_server.url, "SCOUT_TOKEN": alice.token}
    scout("submit", *run, "--api", "chat", "--base-url", endpoint.url, "--model", "m", **site)
    scout("submit", write_folder(tmp_path / "run", record_run(split_store)), *run, "--no-wait", **site)
    assert stored() == [SAID, SAID]
