import json
import random

import pytest

from benchmark.clients.endpoint import Endpoint
from benchmark.clients.formats import FORMATS
from benchmark.clients.history import History
from benchmark.clients.patches import Bases, RequestBody, filled_in
from benchmark.dialogue import Prompt
from scenes.blobs import Blobs

PICTURE_BYTES = 30_000
SENT_PICTURE_BYTES = PICTURE_BYTES * 4 // 3


def carried(requests, blobs=None):
    """The size of each patch, after checking that it gives its request."""
    bases, before, sizes = Bases(), None, []
    for pieces in requests:
        body, whole = RequestBody(pieces, before), b"".join(pieces)
        sent = filled_in(body.draft_from(before), blobs) if before else whole
        assert bases.whole("one", sent.decode(), base=before.digest if before else "") == whole
        assert bases.digests == [body.digest]
        before = body
        sizes.append(len(sent))
    return sizes[1:]


def test_any_request_is_rebuilt_from_any_other():
    chance = random.Random(17)
    words = ["}", "{", "é", "è", "𝄞", '"', "\\", "\0", "a" * 199, "b" * 200, "é" * 300, "}" * 300, ""]
    pieces, requests = [], []
    for _ in range(2_000):
        start = chance.randint(0, len(pieces))
        new = [
            "".join(chance.choices(words, k=chance.randrange(8))).encode() for _ in range(chance.randrange(4))
        ]
        pieces = [*pieces[:start], *new, *pieces[start + chance.choice([0, 1, 1, 2, 3]) :]]
        requests.append(pieces)
    carried(requests)


@pytest.mark.parametrize("api", FORMATS)
@pytest.mark.parametrize("pictures", [1, 10])
def test_a_picture_is_sent_once_although_cache_markers_move(api, pictures):
    wire, history, requests = FORMATS[api](Endpoint(api, "http://a.test", "claude-sonnet-4-5")), History(), []
    for turn in range(20):
        jpegs = {
            f"{turn}-{n}": random.Random(f"{turn}-{n}").randbytes(PICTURE_BYTES) for n in range(pictures)
        }
        messages = wire.prompt(Prompt([], "", jpegs))
        history.extend(messages, last_marked=wire.marked(messages[-1]))
        requests.append([b'{"messages":[', *history.pieces(markers=True), b"]}"])
    assert max(carried(requests)) < pictures * (SENT_PICTURE_BYTES + 1_000)


@pytest.mark.parametrize("api", FORMATS)
def test_a_picture_that_a_track_without_history_repeats_is_not_sent_again(api):
    wire, jpeg = FORMATS[api](Endpoint(api, "http://a.test", "m")), random.Random(1).randbytes(PICTURE_BYTES)
    prompts = [Prompt([], f"Question {n}", {f"frame {n}": jpeg}) for n in range(3)]
    assert max(carried([json.dumps(wire.prompt(prompt)).encode()] for prompt in prompts)) < 500


@pytest.mark.parametrize("api", FORMATS)
def test_a_draft_names_a_new_picture_and_its_patch_holds_it(api, tmp_path):
    wire, blobs = FORMATS[api](Endpoint(api, "http://a.test", "m")), Blobs(tmp_path)
    blobs.put(jpeg := b"\xff\xd8\xff\xe0" + random.Random(1).randbytes(PICTURE_BYTES))
    not_pictures = f"In a signature: abcd/9j/{'A' * 400}", f"/9j/{'A' * 401}"
    prompts = [Prompt([], "", {}), *(Prompt([], text, {"view": jpeg}) for text in not_pictures)]
    first, *later = ([json.dumps(wire.prompt(prompt)).encode()] for prompt in prompts)
    for request in later:
        assert len(RequestBody(request).draft_from(RequestBody(first))) < 1_000
        assert carried([first, request], blobs)[0] > SENT_PICTURE_BYTES


def test_a_patch_that_does_not_give_its_request_is_refused_and_its_base_forgotten():
    first, second, bases = RequestBody([b"{one}"]), RequestBody([b"{one}", b"{two}"]), Bases()
    bases.whole("one", "{one}", base="")
    damaged = second.draft_from(first).decode().replace("two", "2")
    assert (bases.whole("one", damaged, base=first.digest), bases.digests) == (None, [])
