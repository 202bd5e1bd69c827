import hashlib
import json
import re
from itertools import pairwise

import pytest

from tests.support.endpoint import LOOK
from tests.support.wire import WIRES, Say

PICTURE_TOKENS = 384 * 384 // 750
LOOK_BACK = 20
LIFETIME_S, WRITE_PRICE, READ_PRICE = {"5m": 300, "1h": 3600}, {"5m": 1.25, "1h": 2.0}, 0.1
MIN_CACHED_TOKENS = 4096


def blocks_of(body):
    """Each block's tokens and marker, with a hash of the whole prefix that ends at it."""
    digest, tokens = hashlib.sha256(), 0
    blocks = [*body["tools"], {"system": body.get("system")}]
    for message in body["messages"]:
        content = message["content"]
        blocks += [
            *(content if isinstance(content, list) else [{"text": content}]),
            *message.get("tool_calls", []),
        ]
    for block in blocks:
        text = json.dumps({key: value for key, value in block.items() if key != "cache_control"})
        digest.update(text.encode())
        tokens += PICTURE_TOKENS if block.get("type") in ("image", "image_url") else len(text) // 4
        yield digest.digest(), tokens, block.get("cache_control")


def share_of_the_uncached_bill(bodies, seconds_per_turn):
    """By Anthropic's published rules: entries are written at markers, and looked for up to 20 blocks back."""
    expiry, bill, uncached = {}, 0.0, 0
    for turn, body in enumerate(bodies):
        now, blocks = turn * seconds_per_turn, list(blocks_of(body))
        markers = [(index, marker.get("ttl", "5m")) for index, (*_, marker) in enumerate(blocks) if marker]
        reachable = [
            block for index, _ in markers for block in blocks[max(0, index - LOOK_BACK + 1) : index + 1]
        ]
        paid = max((tokens for prefix, tokens, _ in reachable if expiry.get(prefix, -1) >= now), default=0)
        bill += READ_PRICE * paid
        for index, ttl in markers:
            prefix, tokens, _ = blocks[index]
            if tokens >= max(paid, MIN_CACHED_TOKENS):
                bill, paid, expiry[prefix] = (
                    bill + WRITE_PRICE[ttl] * (tokens - paid),
                    tokens,
                    now + LIFETIME_S[ttl],
                )
        bill, uncached = bill + blocks[-1][1] - paid, uncached + blocks[-1][1]
    return bill / uncached


@pytest.mark.parametrize("pictures_per_reply", [1, 30])
@pytest.mark.parametrize(("api", "model"), [("anthropic", "mock"), ("chat", "anthropic/claude-opus")])
def test_a_full_episode_on_claude_costs_at_most_a_fifth_of_the_uncached_bill(
    table, endpoint, api, model, pictures_per_reply
):
    def reply(request):
        looks = pictures_per_reply if request.seen.turn % pictures_per_reply == 0 else 0
        return Say(LOOK * looks or [("get_camera_pose", {})])

    endpoint.streams, endpoint.reply = False, reply
    table.play(api, model=model)
    assert (len(endpoint.requests), len(endpoint.requests[-1].seen.pictures)) == (100, 100)
    bodies = [request.body for request in endpoint.requests]
    share = share_of_the_uncached_bill(bodies, seconds_per_turn=360)
    print(f"{api}, {pictures_per_reply} a reply: {share:.3f} of the uncached bill")
    assert 0.1 < share <= 0.2
    assert share_of_the_uncached_bill(bodies[:30], seconds_per_turn=4000) > 1  # The rules can bite.


@pytest.mark.parametrize("api", WIRES)
def test_each_request_starts_with_the_bytes_of_the_one_before(table, endpoint, api):
    table.play(api)
    unmarked = [re.sub(rb',"cache_control":{[^}]*}', b"", request.raw) for request in endpoint.requests]
    assert [later.startswith(earlier[:-2]) for earlier, later in pairwise(unmarked)] == [True] * 3
    assert (b"cache_control" in endpoint.requests[-1].raw) == (api == "anthropic")
