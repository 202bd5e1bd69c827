from typing import Any
from uuid import UUID, uuid4

from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from benchmark.uploads.limits import archive_too_large, in_megabytes
from leaderboard.models import Split
from leaderboard.models.submissions import MAX_MODEL_LENGTH, MAX_NAME_LENGTH
from leaderboard.runs.access import viewer_of, visible_to
from leaderboard.runs.downloads import download_for
from leaderboard.uploads.uploading import submit_upload
from leaderboard.web.frontend import FRONTENDS
from leaderboard.web.pages.accounts.account import signed_in
from leaderboard.web.pages.runs.choosing_split import offer_splits
from leaderboard.web.pages.runs.forms import StatementForm
from scenes.base.errors import InputError


class UploadForm(StatementForm):
    """Uploads have their own form and route, because the body may go to disk and so must never hold a key."""

    idempotency_key = forms.UUIDField(widget=forms.HiddenInput, initial=uuid4, required=False)
    name = forms.CharField(max_length=MAX_NAME_LENGTH, help_text="What the leaderboard calls this run.")
    split = forms.ModelChoiceField(
        Split.objects.installed().filter(hidden=False, retired_at=None),
        to_field_name="slug",
        empty_label=None,
        help_text="Hidden splits take only endpoints.",
        error_messages={
            "invalid_choice": "Choose an open, public split. Hidden scenes never leave this site."
        },
    )
    file = forms.FileField(
        label="The run folder, packed", widget=forms.FileInput({"accept": ".zip,.tar,.gz,.tgz,.json,.jsonl"})
    )
    model = forms.CharField(
        max_length=MAX_MODEL_LENGTH, required=False, help_text="Only if the file names none."
    )
    public = forms.BooleanField(required=False, label="Publish on the leaderboard once it is scored")

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        limit = in_megabytes(settings.SCOUT_MAX_UPLOAD_BYTES)
        words = f"A zip, tar or tar.gz of up to {limit}. Pictures are not needed."
        of_tracks = (frontend.upload_help for frontend in FRONTENDS.values() if frontend.upload_help)
        self.fields["file"].help_text = " ".join([words, *of_tracks])


@login_required
@never_cache
def upload(request: HttpRequest) -> HttpResponse:
    data, limit_bytes = request.POST if request.method == "POST" else None, settings.SCOUT_MAX_UPLOAD_BYTES
    form = UploadForm(data, request.FILES or None, initial={"split": request.GET.get("split")})
    offer_splits(form, signed_in(request))
    if form.is_valid():
        key = str(form.cleaned_data.pop("idempotency_key") or "")
        try:
            return redirect(submit_upload(owner=signed_in(request), idempotency_key=key, **form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    context = {
        "form": form,
        "limit_bytes": limit_bytes,
        "too_large": archive_too_large(limit_bytes),
        "site_url": settings.SCOUT_PUBLIC_URL,
    }
    return render(request, "upload.html", context, status=400 if form.errors else 200)


@never_cache
def download(request: HttpRequest, pk: UUID) -> FileResponse:
    viewer = viewer_of(request)
    return download_for(viewer, get_object_or_404(visible_to(viewer), pk=pk))
