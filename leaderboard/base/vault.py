"""Encrypts what lets someone spend a submitter's money: the key, the headers and the URL's query."""

import json
from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.utils.crypto import salted_hmac

from benchmark.clients.endpoint import Endpoint
from benchmark.dialogue import Json
from benchmark.faults import NeedsOwnerError
from leaderboard.base import secret_keys
from leaderboard.base.errors import ConflictError


def seal(endpoint: Endpoint, sites_key: str | None) -> str:
    """Encrypts with the site's key, which every machine has, even if this machine has a newer one."""
    if sites_key is None:
        raise ConflictError("The site has a new secret key, which this server lacks. Tell the site's host.")
    secrets = {"api_key": endpoint.api_key, "headers": endpoint.headers, "base_url": endpoint.base_url}
    return _cipher(sites_key).encrypt(json.dumps(secrets).encode()).decode()


def unseal(sealed: str) -> Json:
    secrets: Json = json.loads(_decrypt(sealed))
    return secrets


def reseal(sealed: str, key: str) -> str:
    """Encrypts again with `key`. Text that is already encrypted with it is returned unchanged."""
    try:
        _cipher(key).decrypt(sealed)
    except InvalidToken:
        return _cipher(key).encrypt(_decrypt(sealed)).decode()
    return sealed


def _decrypt(sealed: str) -> bytes:
    try:
        return MultiFernet([*map(_cipher, secret_keys.own_keys())]).decrypt(sealed)
    except InvalidToken:
        raise NeedsOwnerError("The stored key can no longer be read. Resume with the key.") from None


def _cipher(key: str) -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("scout.vault", "key", key, algorithm="sha256").digest()))
