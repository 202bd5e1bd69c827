"""The two ways to the hidden splits: confirming an email address, and asking an admin."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache

from leaderboard.accounts import approving
from leaderboard.base import rate_limits
from leaderboard.base.errors import RateError
from leaderboard.models.accounts import MAX_REQUEST_LENGTH
from leaderboard.runs.hidden_access import email_would_do, may_run_hidden
from leaderboard.web.pages.accounts.account import signed_in
from leaderboard.web.pages.buttons import button
from scenes.base.errors import InputError


class RequestForm(forms.Form):
    request = forms.CharField(
        label="Who you are, and what you will run",
        max_length=MAX_REQUEST_LENGTH,
        widget=forms.Textarea({"rows": 3}),
        help_text="For the site's admins alone. A link to your lab's page helps.",
    )


@login_required
@never_cache
def show(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = RequestForm(
        request.POST if request.method == "POST" else None, initial={"request": user.approval_request}
    )
    if form.is_valid():
        approving.ask_for_approval(user=user, **form.cleaned_data)
        return redirect("approval")
    context = {
        "form": form,
        "allowed": may_run_hidden(user),
        "by_email": email_would_do(user),
        "local": not settings.SCOUT_IS_PUBLIC,
    }
    return render(request, "accounts/approval.html", context, status=400 if form.errors else 200)


def send_link(request: HttpRequest) -> None:
    """Mails a link to the signed-in account, and says so on the next page. Only a rate limit raises."""
    user = signed_in(request)
    rate_limits.MAIL.take(rate_limits.address_of(request))
    try:
        approving.send_confirmation(user=user)
    except RateError:
        raise
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"A link is on its way to {user.email}. Open it to confirm the address.")


def offer_link(request: HttpRequest) -> None:
    """Call after saving an address. The address stays saved whether or not a link can be sent now."""
    if settings.SCOUT_SENDS_MAIL and signed_in(request).email and not signed_in(request).email_is_confirmed:
        try:
            send_link(request)
        except RateError as error:
            messages.warning(request, f"No link was sent to confirm the address. {error}")


@button(on="account")
def resend(request: HttpRequest) -> HttpResponse:
    send_link(request)
    return redirect("account")


@login_required  # so that a stray click cannot tie someone's mailbox to a stranger's account
@never_cache
def confirm(request: HttpRequest, token: str) -> HttpResponse:
    try:
        approving.confirm_email(user=signed_in(request), token=token)
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, "Your email address is confirmed.")
    return redirect("account")


urlpatterns = [
    path("account/approval/", show, name="approval"),
    path("account/email/resend/", resend, name="email_resend"),
    path("account/email/confirm/<slug:token>/", confirm, name="email_confirm"),
]
