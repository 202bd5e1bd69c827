"""Uploads through a real server: the command line, the form, and bodies that are too large or cut off."""

import json
import socket

import pytest

from tests.support.recordings import as_zip, edit_json, record_run, write_folder

pytestmark = pytest.mark.slow


def tampered(files):
    return edit_json(files, "box_room_1/predictions.json", lambda p: p["predictions"].pop())


@pytest.fixture
def live(service):
    service.environment["SCOUT_MAX_UPLOAD_MB"] = "16"
    service.add_boxes()
    service.serve()
    service.sign_in()
    service.environment |= {"SCOUT_URL": service.url, "SCOUT_TOKEN": service.token}
    return service


def announce(service, path, content_type, length, body=b""):
    """Sends a request's head and only part of its body. Without any, it waits for the answer."""
    head = (
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {service.token}\r\n"
        f"Content-Type: {content_type}\r\nContent-Length: {length}\r\nExpect: 100-continue\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        connection.sendall(head.encode() + body)
        return "" if body else connection.makefile().read()


def test_submit_sends_a_folder_without_its_pictures_and_only_uploads_may_be_large(live, tmp_path):
    files, form = record_run(live.split_store), "multipart/form-data; boundary=x"
    folder = write_folder(tmp_path / "run", tampered(files) | {"box_room_0/frame_0000.png": bytes(20 << 20)})
    done = live.run(
        "submit", folder, "--split", "boxes", "--name", "Mine", "--json", VLM_MODEL="for scout run"
    )
    assert json.loads(done.stdout)["scores"]["all_episodes"]["macro"]["all_mean_iou"] == 0.25
    assert "box_room_1/predictions.json: chair-1 was submitted in the trace" in done.stderr
    assert "Not ranked." in done.stderr
    assert "is for an endpoint" in live.run("submit", folder, "--relay", status=2).stderr

    live.run("run", "--split", "boxes", "--baseline", "random", "--out", tmp_path / "ours")
    assert "of the model random" in live.run("submit", tmp_path / "ours", "--model", "m", status=1).stderr
    ours = live.read(live.run("submit", tmp_path / "ours").stdout.strip())
    assert (ours["name"], ours["ranked"]) == ("random", True)
    assert ours["scores"] == json.loads((tmp_path / "ours/eight_metrics.json").read_text())

    assert "limit of 16 MB" in announce(live, "/api/v1/submissions/", form, 18 << 20)
    assert "limit of 10 MB" in announce(live, "/api/v1/submissions/", "application/json", 11 << 20)
    assert "limit of 10 MB" in announce(live, "/submit/", form, 11 << 20)
    announce(live, "/api/v1/submissions/", form, 12 << 20, b"--x\r\n" + bytes(1 << 20))
    large = as_zip(files | {"frame.png": bytes(12 << 20)}, method=0)
    sent = live.http.post(
        "/api/v1/submissions/", data={"split": "boxes", "name": "Large"}, files={"file": large}
    )
    assert live.wait_for(sent.json()["id"], "done")["ranked"]
    assert live.http.get("/api/v1/submissions/").json()["count"] == 3


def test_the_form_refuses_in_place_then_uploads_and_shows_the_findings(live, page):
    def send(data):
        page.get_by_label("The run folder").set_input_files(
            {"name": "run.zip", "mimeType": "", "buffer": data}
        )
        page.get_by_role("button", name="Upload and score").click()

    page.goto(f"{live.url}/accounts/signup/")
    page.get_by_label("Username").fill("ada")
    for field in page.locator("input[type=password]").all():
        field.fill("correct horse battery")
    page.locator("main button.primary").click()
    page.goto(f"{live.url}/submit/")
    page.get_by_role("link", name="Upload a run").click()
    page.get_by_label("Name").fill("From the form")
    send(bytes(17 << 20))
    page.get_by_text("limit of 16 MB").wait_for()
    send(b"not an archive")
    page.get_by_text("run.zip is not a zip, tar or tar.gz archive.").wait_for()
    send(as_zip(tampered(record_run(live.split_store))))
    page.get_by_text("chair-1 was submitted in the trace").wait_for()
    page.get_by_text("25.00%").first.wait_for()
    assert page.get_by_role("heading", level=1).inner_text() == "From the form"
