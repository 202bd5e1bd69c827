"""Encrypts what lets someone spend a submitter's money: the key, the headers and the URL's query."""

import json
from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from benchmark.clients.endpoint import Endpoint
from benchmark.dialogue import Json
from benchmark.faults import NeedsOwnerError


def seal(endpoint: Endpoint) -> str:
    secrets = {"api_key": endpoint.api_key, "headers": endpoint.headers, "base_url": endpoint.base_url}
    return _cipher().encrypt(json.dumps(secrets).encode()).decode()


def unseal(sealed: str) -> Json:
    try:
        secrets: Json = json.loads(_cipher().decrypt(sealed))
    except InvalidToken:
        raise NeedsOwnerError("The stored key can no longer be read. Resume with the key.") from None
    return secrets


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("scout.vault", "key", algorithm="sha256").digest()))
