from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from benchmark.clients.providers import PROVIDERS
from leaderboard.base.errors import NotAllowedError
from leaderboard.runs.submitting import submit_endpoint
from leaderboard.web.api.inputs import SubmissionInput
from leaderboard.web.pages.accounts.account import signed_in
from leaderboard.web.pages.runs.choosing_split import offer_splits
from leaderboard.web.pages.runs.forms import SubmitForm
from scenes.base.errors import InputError


@sensitive_post_parameters()
@login_required
@never_cache
def submit(request: HttpRequest) -> HttpResponse:
    form = SubmitForm(
        request.POST if request.method == "POST" else None, initial={"split": request.GET.get("split")}
    )
    offer_splits(form, signed_in(request))
    if form.is_valid() and form.passes(checked := SubmissionInput(data=form.body())):
        try:
            submission = submit_endpoint(
                owner=signed_in(request),
                split=checked.validated_data["split"],
                request=checked.run_request(),
                idempotency_key=str(form.cleaned_data["idempotency_key"] or ""),
            )
        except NotAllowedError:  # The page's own notice has the link.
            form.add_error("split", "This split is hidden, and not open to your account yet.")
        except InputError as error:
            form.refuse(error)
        else:
            return redirect(submission)
    return render(
        request, "submit.html", {"form": form, "providers": PROVIDERS}, status=400 if form.errors else 200
    )
