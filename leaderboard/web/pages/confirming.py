"""An act that cannot be undone first says what will be lost."""

from collections.abc import Sequence
from hashlib import sha256

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def ask_first(request: HttpRequest, act: str, losses: Sequence[str], *, back: str) -> HttpResponse | None:
    """Returns a page that asks for consent, or None if nothing is lost or these losses were agreed to."""
    agreement = sha256("\n".join(losses).encode()).hexdigest()
    if not losses or request.POST.get("confirmed") == agreement:
        return None
    return render(
        request, "confirm.html", {"act": act, "losses": losses, "agreement": agreement, "back": back}
    )
