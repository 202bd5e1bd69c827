"""The owner's forms and buttons on a submission's page, and the private link."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.cache import never_cache

from leaderboard.accounts import losses
from leaderboard.boards import publishing
from leaderboard.installation.waiting import Waits
from leaderboard.models import Submission
from leaderboard.queue.resending import resend_own_requests
from leaderboard.runs import access, owner_acts
from leaderboard.web.api.inputs import Strict
from leaderboard.web.api.publishing import DetailsInput, PublishInput
from leaderboard.web.pages.accounts.account import signed_in
from leaderboard.web.pages.buttons import button
from leaderboard.web.pages.confirming import ask_first
from leaderboard.web.pages.runs.publishing_forms import DetailsForm, OwnerForm, PublishForm
from leaderboard.web.pages.runs.submission import show
from scenes.base.errors import InputError

MAX_LINKS_REMEMBERED = 100


@dataclass(frozen=True)
class PublishingAct:
    service: Callable[..., None]
    done: str = ""
    form: type[OwnerForm] = OwnerForm
    checks: type[Strict] = Strict
    losses: Callable[[Submission], list[str]] = lambda run: []
    act: str = ""  # its name, on the page that lists the losses


CHANGES = {
    "pause": PublishingAct(owner_acts.pause_run),
    "resend": PublishingAct(
        resend_own_requests,
        "The waiting requests are being sent again.",
        losses=lambda run: [losses.OF_RESENDING] if Waits().silence(run) else [],
        act="Send them again",
    ),
    "cancel": PublishingAct(owner_acts.cancel_run, losses=losses.of_cancelling, act="Cancel the run"),
    "describe": PublishingAct(publishing.describe_run, "The details are saved."),
    # Buttons, since a box could be ticked and left unsaved while another form publishes the name.
    "hide-name": PublishingAct(partial(publishing.describe_run, anonymous=True), "The run is anonymous."),
    "show-name": PublishingAct(
        partial(publishing.describe_run, anonymous=False),
        "The run is no longer anonymous.",
        losses=losses.of_naming,
        act="Show who made it",
    ),
    "publish": PublishingAct(publishing.publish_run, "Your choices are saved.", PublishForm, PublishInput),
    "share": PublishingAct(publishing.share_run, "The private link is ready."),
    "unshare": PublishingAct(
        publishing.revoke_link,
        "The private link no longer works.",
        losses=losses.of_revoking_link,
        act="Revoke the link",
    ),
    "withdraw": PublishingAct(
        publishing.withdraw_run,
        "The run is withdrawn. Its attempt still counts.",
        losses=losses.of_revoking_link,
        act="Withdraw the run",
    ),
}


@button(on="submission")
def change(request: HttpRequest, pk: UUID, name: str) -> HttpResponse:
    submission, wanted = get_object_or_404(Submission, access.own(signed_in(request)), pk=pk), CHANGES[name]
    details = DetailsForm(
        submission, request.POST
    )  # The owner's buttons all send what was typed beside them.
    if not (details.is_valid() and details.passes(edits := DetailsInput(data=details.body()))):
        return show(request, pk, describe_form=details)
    form = wanted.form(submission, request.POST)
    if not (form.is_valid() and form.passes(checked := wanted.checks(data=form.body()))):
        return show(request, pk, **{f"{name}_form": form})
    try:
        if edits.validated_data:
            publishing.describe_run(actor=signed_in(request), submission_id=pk, **edits.validated_data)
        if question := ask_first(
            request, wanted.act, wanted.losses(submission), back=submission.get_absolute_url()
        ):
            return question
        wanted.service(actor=signed_in(request), submission_id=pk, **checked.validated_data)
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, wanted.done)  # An empty one is not shown.
    return redirect(submission)


@never_cache
def follow_link(request: HttpRequest, token: UUID) -> HttpResponse:
    """The secret moves to the session, so that no later address or referrer holds it."""
    viewer = access.Viewer(request.user, [str(token)])
    submission = get_object_or_404(access.visible_to(viewer), share_token=token)
    others = [known for known in request.session.get(access.SHARE_TOKENS, []) if known != str(token)]
    request.session[access.SHARE_TOKENS] = [*others, str(token)][-MAX_LINKS_REMEMBERED:]
    return redirect(submission)


urlpatterns = [
    *(path(f"submissions/<uuid:pk>/{name}/", change, {"name": name}, name=name) for name in CHANGES),
    path("shared/<uuid:token>/", follow_link, name="shared"),
]
