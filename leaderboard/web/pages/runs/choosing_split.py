from collections import defaultdict

from django import forms
from django.utils import timezone

from leaderboard.models import Split, User
from leaderboard.runs.hidden_access import may_run_hidden
from leaderboard.runs.quota import quotas_of


def offer_splits(form: forms.Form, user: User) -> None:
    """Lists each open split with the runs that are left, and starts on one that `user` can run."""
    field = form.fields["split"]
    assert isinstance(field, forms.ModelChoiceField)
    assert field.queryset is not None
    splits: list[Split] = list(field.queryset.filter(retired_at=None))
    quotas, admitted = quotas_of(user, splits, at=timezone.now()), may_run_hidden(user)
    by_track, usable = defaultdict(list), []
    for split, quota in quotas.items():
        is_closed = split.hidden and not admitted
        state = "not open to you yet" if is_closed else f"{quota.left} of {quota.limit} runs left"
        by_track[split.track.title].append((split.slug, f"{split} \N{MIDDLE DOT} {state}"))
        if quota.left and not is_closed:
            usable.append(split)
    field.widget.choices = list(by_track.items())
    if splits:
        asked = next((split for split in splits if split.slug == form.initial.get("split")), splits[0])
        alike = (split for split in usable if split.track_name == asked.track_name)
        form.initial["split"] = (asked if asked in usable else next(alike, asked)).slug
        renewal = quotas[asked].renews_at
        field.help_text = f"Quotas renew on {renewal.day} {renewal:%B}. {field.help_text}"
