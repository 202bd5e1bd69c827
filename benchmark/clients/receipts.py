import json
from collections.abc import Collection

from benchmark.clients.diagnosis import embedded_error
from benchmark.clients.endpoint import Endpoint
from benchmark.clients.formats import FORMATS
from benchmark.clients.loose_json import as_object, as_text, printable
from benchmark.clients.transport import Answer
from benchmark.dialogue import Receipt
from benchmark.prices import Prices, priced


def receipt_of(
    answer: Answer, endpoint: Endpoint, prices: Prices | None, adjustments: Collection[str] = ()
) -> Receipt | None:
    """None if the answer holds no reply."""
    if answer.trouble or not 200 <= answer.status < 300:
        return None
    api, body = FORMATS[endpoint.api](endpoint), as_object(json.loads(answer.body))
    if embedded_error(body) or not api.is_reply(body):
        return None
    receipt = Receipt(
        id=answer.id,
        body=answer.body,
        seconds=answer.seconds,
        request_id=printable(answer.request_id or as_text(body.get("id") or body.get("responseId")), 200),
        model=printable(as_text(body.get("model") or body.get("modelVersion")), 200),
        usage=api.usage(body),
        adjustments=tuple(sorted(adjustments)),
    )
    return priced(receipt, body, endpoint, prices)
