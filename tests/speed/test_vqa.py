"""The question track: an export's memory, and a file as large as the paper's. Times are CPU seconds."""

import json
import os
import time
from collections import defaultdict
from contextlib import suppress

import psutil
import pytest

from tests.support.questions import question_records, write_question_file

pytestmark = pytest.mark.speed
EXPORTED, PAPER_QUESTIONS, PER_FRAME = 8_000, 9_725, 36


def cpu_of(service, *arguments):
    before = sum(os.times()[2:4])
    service.run(*arguments)
    return sum(os.times()[2:4]) - before


def test_an_export_streams_with_flat_memory(service):
    """Sampled, since the peak that the system reports for a child begins at its parent's."""
    process = service.spawn("vqa", "export", "--count", EXPORTED, "--seed", 1, "--out", "train")
    watched, peaks_mb, cpu_s = psutil.Process(process.pid), defaultdict(float), 0
    while process.poll() is None:
        with suppress(psutil.Error, FileNotFoundError):
            fifty = sum(1 for _ in (service.folder / "train/obs").iterdir()) // 50
            peaks_mb[fifty] = max(peaks_mb[fifty], watched.memory_info().rss / 2**20)
            cpu_s = sum(watched.cpu_times()[:2])
        time.sleep(0.05)
    assert len(json.loads((service.folder / "train/questions.json").read_text())) == EXPORTED
    print(
        f"\n{EXPORTED:,} questions in {cpu_s:.0f} s; most MB in each 50 frames:",
        *map(round, peaks_mb.values()),
    )
    assert len(peaks_mb) >= 4
    assert max(peaks_mb.values()) < 1.05 * peaks_mb[1]  # by when the caches are full


def test_a_response_file_as_large_as_the_papers(service):
    samples = list(question_records().values())[:4]
    records = {
        str(n): samples[n % 4] | {"world": [f"w{n // PER_FRAME}"], "explanation": "x" * 600}
        for n in range(PAPER_QUESTIONS)
    }
    write_question_file(service.folder / "data", records)
    answered = {key: record | {"model_response": record["answer"]} for key, record in records.items()}
    (file := service.folder / "answers.json").write_text(json.dumps(answered, indent=4))
    print(f"\n{PAPER_QUESTIONS:,} questions, {file.stat().st_size / 2**20:.0f} MB of responses")
    imported_s = cpu_of(service, "scenes", "import", "data", "--track", "vqa", "--split", "big")
    print(f"import: {imported_s:.1f} s")
    print(f"vqa score: {cpu_of(service, 'vqa', 'score', file, '--split', 'big'):.1f} s")
    site = psutil.Process(service.serve().pid)
    service.sign_in()

    def cpu_s():
        return sum(sum(process.cpu_times()[:2]) for process in (site, *site.children()))

    before = cpu_s()
    sent = service.run(
        "submit",
        file,
        "--split",
        "big",
        "--name",
        "n",
        "--json",
        SCOUT_URL=service.url,
        SCOUT_TOKEN=service.token,
    )
    assert json.loads(sent.stdout)["scores"]["all_episodes"]["micro"]["accuracy"] == 1
    print(f"upload and score on the site: {cpu_s() - before:.1f} s")
    for query in ("", "?page=400", "?type=grounding"):
        service.http.get(url := f"/splits/big/questions/{query}")
        time.sleep(1)
        before = sum(site.cpu_times()[:2])
        assert all(service.http.get(url).is_success for _ in range(20))
        print(f"{url}: {50 * (sum(site.cpu_times()[:2]) - before):.0f} ms")
