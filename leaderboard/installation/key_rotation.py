"""Changing the secret key under a running site. After each step, every process can read every stored key."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from benchmark.faults import NeedsOwnerError
from leaderboard.audit import record
from leaderboard.base import secret_keys, vault
from leaderboard.base.locks import alone_in
from leaderboard.installation.shared_settings import OTHER_KEY
from leaderboard.models import Installation, Submission
from leaderboard.models.installation import make_sites_key, sites_key
from scenes.base.errors import InputError
from scenes.base.files import write_atomically


@dataclass(frozen=True, slots=True)
class Rotation:
    resealed: int
    unreadable: int


def rotate_key() -> Rotation:
    """Makes a new key if the key is kept in a file. Otherwise the host has put it in SCOUT_SECRET_KEY."""
    with alone_in("migrate"):
        if sites_key() is None:
            raise InputError(OTHER_KEY)
        if path := settings.SCOUT_SECRET_KEY_FILE:
            _switch()  # An earlier rotation may have been cut short, and its old key is about to go.
            _replace(path)
        elif not settings.SCOUT_OTHER_SECRET_KEYS:
            raise InputError(
                "The key comes from SCOUT_SECRET_KEY, so Scout cannot replace it. On every machine, move it "
                "to SCOUT_OTHER_SECRET_KEYS, set SCOUT_SECRET_KEY to what `openssl rand -hex 32` prints "
                "once, and restart. Then run this again."
            )
        rotation = _switch()
        record(actor=None, act="rotate key", subject=Installation.objects.get(), resealed=rotation.resealed)
        return rotation


def _replace(path: Path) -> None:
    write_atomically(secret_keys.previous_file(path), path.read_bytes())
    write_atomically(path, secrets.token_urlsafe(48).encode())


def _switch() -> Rotation:
    make_sites_key(key := secret_keys.own_keys()[0])
    resealed = unreadable = 0
    for submission_id, sealed in list(
        Submission.objects.exclude(sealed_secrets="").values_list("id", "sealed_secrets")
    ):
        try:
            if (fresh := vault.reseal(sealed, key)) != sealed:
                # Updates nothing if the run has ended or been given another key meanwhile.
                unchanged = Submission.objects.filter(pk=submission_id, sealed_secrets=sealed)
                resealed += unchanged.update(sealed_secrets=fresh)
        except NeedsOwnerError:
            unreadable += 1
    return Rotation(resealed, unreadable)
