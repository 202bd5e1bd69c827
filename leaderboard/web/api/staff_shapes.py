"""What the staff API takes and gives."""

from functools import cached_property

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from leaderboard.installation.waiting import Waits
from leaderboard.models import AuditEntry, Heartbeat, Job, Report, Scoring, Submission, User
from leaderboard.models.submissions import Moderation
from leaderboard.moderation.moderating import MAX_GRANT
from leaderboard.moderation.reasons import MAX_REASON_LENGTH, VERDICT_AUDIENCES, Audience
from leaderboard.rescoring.history import state_of
from leaderboard.web.api.inputs import SplitField, Strict
from leaderboard.web.api.outputs import Plain


def _words(audience: str) -> serializers.CharField:
    return serializers.CharField(max_length=MAX_REASON_LENGTH, help_text=str(audience))


class ReasonInput(Strict):
    reason = _words(Audience.STAFF)


class TeamReasonInput(Strict):
    reason = _words(Audience.TEAM)


class PublicReasonInput(Strict):
    reason = _words(Audience.PUBLIC)


class VerdictInput(Strict):
    reason = _words(" ".join(f'With "{verdict}": {who}' for verdict, who in VERDICT_AUDIENCES.items()))
    verdict = serializers.ChoiceField(Moderation.choices, allow_blank=True, help_text='"" lifts the verdict.')


class LeaveOutInput(ReasonInput):
    task = serializers.CharField(max_length=200)


class GrantInput(ReasonInput):
    split = SplitField(follows_series=True)
    runs = serializers.IntegerField(min_value=1, max_value=MAX_GRANT)


class AnswerInput(Strict):
    answer = _words(Audience.REPORTER)


class PreviewInput(Strict):
    split = SplitField()
    scorer = serializers.CharField(required=False, help_text="The board's own, unless given.")
    excluded = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="All tasks to leave out. The board's, unless given.",
    )
    replayed = serializers.ListField(
        child=serializers.UUIDField(), required=False, help_text="Submissions to rebuild from their turns."
    )


class ScoringOutput(serializers.ModelSerializer[Scoring]):
    split = serializers.CharField(source="split.slug")
    state = serializers.SerializerMethodField()

    class Meta:
        model = Scoring
        fields = ("id", "split", "scorer", "version", "excluded", "based_on", "state", "error", "created_at")

    @extend_schema_field(
        serializers.CharField(help_text="building, ready, switching, failed, current or past")
    )
    def get_state(self, scoring: Scoring) -> str:
        return state_of(scoring)


class ChangeOutput(Plain):
    id = serializers.UUIDField()
    name = serializers.CharField()
    old_score = serializers.FloatField(allow_null=True)
    new_score = serializers.FloatField(allow_null=True)
    old_rank = serializers.IntegerField(allow_null=True)
    new_rank = serializers.IntegerField(allow_null=True)


class ChangeCountsOutput(Plain):
    compared = serializers.IntegerField()
    unscored = serializers.IntegerField(
        help_text="Runs to be scored before the switch. No rank here counts them."
    )
    scores_changed = serializers.IntegerField()
    ranks_changed = serializers.IntegerField()


class ChangesOutput(ChangeCountsOutput):
    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    previous = serializers.URLField(allow_null=True)
    results = ChangeOutput(many=True)


class StaffRunOutput(serializers.ModelSerializer[Submission]):
    owner = serializers.CharField(source="owner.username", allow_null=True)
    split = serializers.CharField(source="split.slug")
    status = serializers.CharField()
    reason = serializers.SerializerMethodField()

    class Meta:
        model = Submission
        fields = (
            *("id", "name", "owner", "split", "status", "cause", "reason", "status_changed_at"),
            *("moderation", "moderation_reason", "tasks_left_out"),
        )

    def get_reason(self, run: Submission) -> str:
        return run.reason or self._waits.reason(run)

    @cached_property
    def _waits(self) -> Waits:
        return Waits()


class StaffAccountOutput(serializers.ModelSerializer[User]):
    class Meta:
        model = User
        fields = (
            *("username", "email", "email_is_confirmed", "approved", "approval_request"),
            *("is_active", "is_staff", "date_joined"),
        )


class ReportOutput(serializers.ModelSerializer[Report]):
    reporter = serializers.CharField(source="reporter.username", allow_null=True)

    class Meta:
        model = Report
        fields = ("id", "submission", "reporter", "text", "created_at", "answer", "answered_at")


class AuditOutput(serializers.ModelSerializer[AuditEntry]):
    class Meta:
        model = AuditEntry
        fields = (
            "id",
            "at",
            "actor_name",
            "act",
            "subject_kind",
            "subject_id",
            "subject_name",
            "reason",
            "details",
        )


class DepthOutput(Plain):
    split = serializers.CharField()
    look = serializers.CharField()
    runs = serializers.IntegerField()
    queued = serializers.IntegerField()
    running = serializers.IntegerField()


class WorkerOutput(serializers.ModelSerializer[Heartbeat]):
    class Meta:
        model = Heartbeat
        fields = ("name", "renderer", "look", "device", "slots", "busy", "seen_at")


class JobOutput(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ("kind", "subject", "created_at")


class RunsOutput(Plain):
    count = serializers.IntegerField()
    oldest = StaffRunOutput(many=True)


class FailedRunOutput(StaffRunOutput):
    failed_on = serializers.CharField(allow_null=True, help_text="The task whose episode crashed.")

    class Meta(StaffRunOutput.Meta):
        fields = (*StaffRunOutput.Meta.fields, "failed_on")  # type: ignore[assignment]


class FailedRunsOutput(RunsOutput):
    oldest = FailedRunOutput(many=True)


class OperationsOutput(Plain):
    queue = DepthOutput(many=True)
    workers = WorkerOutput(many=True)
    jobs_waiting = serializers.IntegerField()
    failed_job_count = serializers.IntegerField()
    failed_jobs = JobOutput(many=True)
    outdated_splits = serializers.ListField(child=serializers.CharField())
    unanswered_reports = serializers.IntegerField()
    undrawable = RunsOutput()
    stuck = RunsOutput()
    paused = RunsOutput()
    failed = FailedRunsOutput(help_text="By the site's fault, of late.")
