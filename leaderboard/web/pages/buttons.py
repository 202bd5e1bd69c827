"""Routes that only a button posts to, and so have no page of their own."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse

View = Callable[..., HttpResponse]


def button(*, on: str) -> Callable[[View], View]:
    """`on` names the page with the button, to which a GET leads, and so does signing in again."""

    def decorate(view: View) -> View:
        @wraps(view)
        def pressed(request: HttpRequest, **route: Any) -> HttpResponse:
            page = reverse(on, args=[route["pk"]] if "pk" in route else [])
            if request.method != "POST":
                return HttpResponseRedirect(page, status=HTTPStatus.SEE_OTHER)
            if not request.user.is_authenticated:
                messages.warning(request, "You were signed out, so nothing was done. Sign in, and try again.")
                return redirect_to_login(page)
            return view(request, **route)

        return pressed

    return decorate
