"""The question track: an export's memory, and a file as large as the paper's. Times are CPU seconds."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest

from tests.support.questions import question_records, write_question_file
from tests.support.service import SCOUT

pytestmark = pytest.mark.speed
PAPER_QUESTIONS, PER_FRAME = 9_725, 36


def measured(service, *arguments):
    """CPU seconds, and the most memory in MB."""
    process = subprocess.Popen([*SCOUT, *map(str, arguments)], env=service.environment, cwd=service.folder)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def test_an_export_streams_with_flat_memory(service):
    counts = (500, 3_000, 9_000)
    peaks = []
    for count in counts:
        cpu_s, peak_mb = measured(service, "vqa", "export", "--count", count, "--seed", 1, "--out", count)
        size_mb = sum(path.stat().st_size for path in (service.folder / str(count)).rglob("*.j*")) / 2**20
        print(f"{count:,} questions: {cpu_s:.0f} s, {peak_mb:.0f} MB in memory, {size_mb:.0f} MB written")
        peaks.append(peak_mb)
    assert peaks[-1] < 1.05 * peaks[-2]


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
    imported_s, _ = measured(service, "scenes", "import", "data", "--track", "vqa", "--split", "big")
    print(f"import: {imported_s:.1f} s")
    print(f"vqa score: {measured(service, 'vqa', 'score', file, '--split', 'big')[0]:.1f} s")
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
