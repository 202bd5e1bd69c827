from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import UserCreationForm
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from leaderboard.models import User
from leaderboard.selectors.access import Viewer, own, visible_to
from leaderboard.selectors.board import PAGE_SIZE
from leaderboard.services.tokens import issue_token, revoke_token


class SignUpForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ("username", "email")
        help_texts = {
            "username": "Shown on your published rows.",
            "email": "Optional. For news of your runs.",
        }


def signed_in(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def sign_up(request: HttpRequest) -> HttpResponse:
    form = SignUpForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        login(request, form.save())
        return redirect("submit")
    return render(request, "signup.html", {"form": form}, status=400 if form.errors else 200)


@login_required
@never_cache
def show(request: HttpRequest) -> HttpResponse:
    """A POST makes a token, which this one response shows."""
    user = signed_in(request)
    context = {
        "new_token": issue_token(user=user) if request.method == "POST" else None,
        "tokens": user.tokens.order_by("-id"),
        "page": Paginator(visible_to(Viewer(user)).filter(own(user)), PAGE_SIZE).get_page(
            request.GET.get("page")
        ),
    }
    return render(request, "account.html", context)


@login_required
@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    revoke_token(user=signed_in(request), token_id=token_id)
    return redirect("account")
