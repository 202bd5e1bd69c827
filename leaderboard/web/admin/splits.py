from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect

from leaderboard.models import Split, User
from leaderboard.moderation import seasons
from leaderboard.rescoring.previews import start_preview
from leaderboard.web.admin.base import Act, ActForm, ReadOnlyAdmin, admin_url


class RescoreForm(ActForm):
    def __init__(self, data: Any, *, subjects: QuerySet[Split]) -> None:
        super().__init__(data, subjects=subjects)
        split = subjects.get()
        assert split.current_scoring
        self.fields["scorer"] = forms.ChoiceField(
            choices=[(name, f"{name} v{scorer.version}") for name, scorer in split.track.scorers.items()],
            initial=split.current_scoring.scorer,
            help_text=f"The board now shows {split.current_scoring}.",
        )
        if split.dealt:  # No two of its runs share a task.
            return
        self.fields["excluded"] = forms.MultipleChoiceField(
            label="Tasks to leave out",
            choices=split.tasks.values_list("name", "name"),
            initial=split.current_scoring.excluded,
            required=False,
            widget=forms.CheckboxSelectMultiple({"class": "tasks"}),
            help_text="A faulty task counts for nobody.",
        )


def _preview(actor: User, split: Split, **rules: Any) -> HttpResponse:
    return redirect(admin_url(start_preview(actor=actor, split=split, **rules)))


def _start_next_season(actor: User, split: Split, reason: str) -> HttpResponse:
    return redirect(admin_url(seasons.start_next_season(split, actor=actor, reason=reason)))


@admin.register(Split)
class SplitAdmin(ReadOnlyAdmin):
    list_display = (
        "slug",
        "track_name",
        "hidden",
        "generator_version",
        "task_count",
        "current_scoring",
        "retired_at",
    )
    list_select_related = ("current_scoring",)
    acts = (
        Act(
            "rescore",
            "Preview a re-scoring",
            "Every run's stored answers are scored again. Readers see no change until you apply the preview.",
            _preview,
            form=RescoreForm,
            single=True,
        ),
        Act(
            "next_season",
            "Start the next season",
            "A new board opens at once, with the same recipe and scorer and this release's generator. This "
            "split is retired for good.",
            _start_next_season,
            applies=lambda split: split.dealt,
            single=True,
        ),
        Act(
            "retire",
            "Retire",
            "It takes no more submissions, for good. Its board stays, and runs under way may finish.",
            lambda actor, split, reason: seasons.retire_split(split, actor=actor, reason=reason),
            applies=lambda split: not split.retired_at,
            single=True,
        ),
        Act(
            "publish_tasks",
            "Publish its tasks",
            "Everyone can then see and download this split's tasks and their answers. This cannot be undone.",
            lambda actor, split, reason: seasons.publish_split(split, actor=actor, reason=reason),
            applies=lambda split: split.is_secret and split.retired_at,
            single=True,
        ),
    )
