"""The tables of release 0.2.0, the oldest database that Scout opens."""

import uuid
from typing import Any

import django.contrib.auth.models
import django.contrib.auth.validators
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

# SQLite drops a table's triggers when a migration rebuilds it, so add these again after such a migration.
TABLE = "leaderboard_auditentry"
REFUSAL = "'The audit log is append-only.'"
TRIGGERS = {
    "sqlite": [
        f"CREATE TRIGGER audit_no_{name} BEFORE {event} ON {TABLE} {when} BEGIN SELECT RAISE(ABORT, {REFUSAL}); END"
        for name, event, when in (
            ("update", "UPDATE", ""),
            ("delete", "DELETE", ""),
            # REPLACE deletes a row without firing the trigger above.
            ("replace", "INSERT", f"WHEN EXISTS (SELECT 1 FROM {TABLE} WHERE id = NEW.id)"),
        )
    ],
    "postgresql": [
        "CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS "
        f"$$ BEGIN RAISE EXCEPTION {REFUSAL}; END $$",
        f"CREATE TRIGGER audit_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON {TABLE} "
        "FOR EACH STATEMENT EXECUTE FUNCTION audit_refuse()",
    ],
}


def add_triggers(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in TRIGGERS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


def automatic_id() -> tuple[str, Any]:
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


class Migration(migrations.Migration):
    initial = True

    replaces = [
        ("leaderboard", name)
        for name in (
            "0001_initial",
            "0002_uploads_teams_and_oversight",
            "0003_audit_log_is_append_only",
            "0004_fill_in_runs",
            "0005_full_disk_and_restoring",
            "0006_installation",
            "0007_listings",
            "0008_approval_and_deletion",
        )
    ]
    dependencies = [("auth", "0012_alter_user_first_name_max_length")]

    operations = [
        migrations.CreateModel(
            "Episode",
            [
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("held", "Held"),
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                        ],
                        max_length=10,
                    ),
                ),
                ("lease_token", models.UUIDField(null=True)),
                ("lease_expires_at", models.DateTimeField(null=True)),
                ("faults", models.PositiveIntegerField(default=0)),
                ("stuck", models.BooleanField(default=False)),
                ("renderer", models.CharField(blank=True, max_length=20)),
                ("ending", models.CharField(blank=True, max_length=20)),
                ("reason", models.TextField(blank=True)),
                ("answer", models.JSONField(null=True)),
                ("control", models.BooleanField(default=False)),
                ("position", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            "Heartbeat",
            [
                ("name", models.CharField(max_length=300, primary_key=True, serialize=False)),
                ("renderer", models.CharField(max_length=20)),
                ("look", models.CharField(max_length=20)),
                ("device", models.TextField()),
                ("slots", models.PositiveIntegerField()),
                ("busy", models.PositiveIntegerField()),
                ("seen_at", models.DateTimeField()),
                ("has_room", models.BooleanField(default=True)),
            ],
            options={"verbose_name_plural": "operations"},
        ),
        migrations.CreateModel(
            "Installation",
            [
                automatic_id(),
                ("key_check", models.TextField(blank=True)),
                ("storage_mark", models.CharField(blank=True, max_length=64)),
            ],
        ),
        migrations.CreateModel(
            "Mailbox",
            [
                automatic_id(),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("barred", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            "Scoring",
            [
                automatic_id(),
                ("scorer", models.CharField(max_length=30)),
                ("version", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("error", models.TextField(blank=True)),
                ("excluded", models.JSONField(default=list)),
                (
                    "stage",
                    models.CharField(
                        choices=[("building", "Building"), ("ready", "Ready"), ("used", "Used")],
                        default="used",
                        max_length=10,
                    ),
                ),
                (
                    "based_on",
                    models.ForeignKey("leaderboard.scoring", models.CASCADE, null=True, related_name="+"),
                ),
            ],
        ),
        migrations.CreateModel(
            "Submission",
            [
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("name", models.CharField(max_length=100)),
                ("public", models.BooleanField(default=False)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("run_here", "run here"),
                            ("uploaded", "uploaded"),
                            ("baseline", "baseline"),
                        ],
                        max_length=10,
                    ),
                ),
                ("rankable", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("api", models.CharField(blank=True, max_length=10)),
                ("base_url", models.CharField(blank=True, max_length=2000)),
                ("model", models.CharField(max_length=200)),
                ("provider", models.CharField(blank=True, max_length=40)),
                ("reasoning_effort", models.CharField(blank=True, max_length=20)),
                ("extra_body", models.JSONField(default=dict)),
                ("max_pictures", models.PositiveIntegerField(null=True)),
                ("adjustments", models.JSONField(default=list)),
                ("sealed_secrets", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "cause",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("owner", "Owner"),
                            ("endpoint", "Endpoint"),
                            ("cost", "Cost"),
                            ("relay", "Relay"),
                            ("preflight", "Preflight"),
                            ("ours", "Ours"),
                            ("ban", "Ban"),
                            ("retry", "Retry"),
                            ("restored", "Restored"),
                        ],
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("status_changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("preflight_warning", models.TextField(blank=True)),
                ("scoring_faults", models.PositiveIntegerField(default=0)),
                ("concurrency", models.PositiveIntegerField(default=8)),
                ("eased_concurrency", models.PositiveIntegerField(default=8)),
                ("eased_at", models.DateTimeField(null=True)),
                ("own_prices", models.JSONField(null=True)),
                (
                    "price_source",
                    models.CharField(
                        blank=True,
                        choices=[("list", "list prices"), ("submitter", "the submitter's prices")],
                        max_length=10,
                    ),
                ),
                ("max_cost_usd", models.FloatField(null=True)),
                ("spent", models.JSONField(default=dict)),
                ("relay", models.BooleanField(default=False)),
                ("relay_id", models.UUIDField(null=True)),
                ("relay_seen_at", models.DateTimeField(null=True)),
                ("uses_quota", models.BooleanField(default=True)),
                ("idempotency_key", models.CharField(blank=True, max_length=255)),
                ("request_fingerprint", models.CharField(blank=True, max_length=64)),
                ("anonymous", models.BooleanField(default=False)),
                ("attempt", models.PositiveIntegerField(null=True)),
                ("code_url", models.URLField(blank=True, max_length=2000)),
                ("description", models.TextField(blank=True, max_length=2000)),
                ("flag", models.TextField(blank=True)),
                (
                    "moderation",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("hidden", "Hidden"),
                            ("disqualified", "Disqualified"),
                            ("verified", "Verified"),
                        ],
                        max_length=12,
                    ),
                ),
                ("moderation_reason", models.TextField(blank=True)),
                ("open_weights", models.BooleanField(default=False)),
                ("own_budgets", models.TextField(blank=True)),
                ("paper_url", models.URLField(blank=True, max_length=2000)),
                ("public_transcripts", models.BooleanField(default=False)),
                ("reference", models.BooleanField(default=False)),
                ("share_token", models.UUIDField(null=True, unique=True)),
                ("unranked_reason", models.TextField(blank=True)),
                ("withdrawn_at", models.DateTimeField(null=True)),
            ],
            options={"ordering": ("-created_at",)},
        ),
        migrations.CreateModel(
            "Split",
            [
                automatic_id(),
                ("slug", models.SlugField(unique=True)),
                ("track_name", models.CharField(max_length=30)),
                ("protocol_version", models.PositiveIntegerField()),
                ("manifest_digest", models.CharField(max_length=64)),
                ("hidden", models.BooleanField()),
                ("task_count", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("look", models.CharField(default="scout", max_length=20)),
                ("retired_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": (
                    models.OrderBy(models.F("retired_at"), descending=True, nulls_first=True),
                    "-hidden",
                    "id",
                )
            },
        ),
        migrations.CreateModel(
            "User",
            [
                automatic_id(),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("first_name", models.CharField(blank=True, max_length=150, verbose_name="first name")),
                ("last_name", models.CharField(blank=True, max_length=150, verbose_name="last name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined"),
                ),
                ("github_id", models.BigIntegerField(blank=True, null=True, unique=True)),
                ("approval_request", models.CharField(blank=True, max_length=500)),
                ("approved", models.BooleanField(default=False)),
                ("confirmed_email", models.EmailField(blank=True, max_length=254)),
                ("deleted_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
                (
                    "mailboxes",
                    models.ManyToManyField(blank=True, related_name="holders", to="leaderboard.mailbox"),
                ),
            ],
            options={"verbose_name": "user", "verbose_name_plural": "users", "abstract": False},
            managers=[("objects", django.contrib.auth.models.UserManager())],
        ),
        migrations.CreateModel(
            "ApiToken",
            [
                automatic_id(),
                ("prefix", models.CharField(max_length=12)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("user", models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")),
            ],
        ),
        migrations.CreateModel(
            "AuditEntry",
            [
                automatic_id(),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("actor_id", models.BigIntegerField(null=True)),
                ("actor_name", models.CharField(blank=True, max_length=150)),
                ("act", models.CharField(max_length=40)),
                ("subject_kind", models.CharField(max_length=40)),
                ("subject_id", models.CharField(max_length=64)),
                ("subject_name", models.TextField()),
                ("reason", models.TextField(blank=True)),
                ("details", models.JSONField(default=dict)),
            ],
            options={
                "verbose_name_plural": "audit log",
                "ordering": ("-id",),
                "indexes": [
                    models.Index(fields=["subject_kind", "subject_id"], name="leaderboard_subject_d840ac_idx")
                ],
            },
        ),
        migrations.CreateModel(
            "Job",
            [
                automatic_id(),
                ("kind", models.CharField(max_length=30)),
                ("subject", models.CharField(max_length=64)),
                ("priority", models.PositiveSmallIntegerField()),
                ("requests", models.PositiveIntegerField(default=1)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lease_token", models.UUIDField(null=True)),
                ("tries", models.PositiveIntegerField(default=0)),
                ("failed", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("kind", "subject"), name="one_job_per_subject")
                ]
            },
        ),
        migrations.CreateModel(
            "RankRanges",
            [
                (
                    "scoring",
                    models.OneToOneField(
                        "leaderboard.scoring",
                        models.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                    ),
                ),
                ("contenders", models.JSONField()),
                ("ranges", models.JSONField()),
                ("lead", models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            "RebuiltAnswer",
            [
                automatic_id(),
                ("before", models.JSONField(null=True)),
                ("after", models.JSONField()),
                ("episode", models.ForeignKey("leaderboard.episode", models.CASCADE, related_name="+")),
                (
                    "scoring",
                    models.ForeignKey("leaderboard.scoring", models.CASCADE, related_name="rebuilt_answers"),
                ),
            ],
        ),
        migrations.CreateModel(
            "Reopening",
            [
                (
                    "submission",
                    models.OneToOneField(
                        "leaderboard.submission",
                        models.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                    ),
                )
            ],
        ),
        migrations.CreateModel(
            "Upload",
            [
                (
                    "submission",
                    models.OneToOneField(
                        "leaderboard.submission",
                        models.CASCADE,
                        primary_key=True,
                        related_name="upload",
                        serialize=False,
                    ),
                ),
                ("size_bytes", models.PositiveBigIntegerField()),
                ("file_digests", models.JSONField()),
                ("found", models.JSONField()),
            ],
        ),
        migrations.AddField(
            "submission",
            "owner",
            models.ForeignKey(
                settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="submissions"
            ),
        ),
        migrations.CreateModel(
            "Standing",
            [
                automatic_id(),
                ("public", models.BooleanField()),
                ("ranked", models.BooleanField()),
                ("submitted_at", models.DateTimeField()),
                ("sort_key", models.FloatField()),
                ("cost_per_task_usd", models.FloatField(null=True)),
                ("scores", models.JSONField()),
                ("tallies", models.JSONField()),
                ("intervals", models.JSONField(default=dict)),
                ("measures", models.JSONField(default=dict)),
                ("seconds_per_task", models.FloatField(null=True)),
                ("tokens_per_task", models.FloatField(null=True)),
                (
                    "scoring",
                    models.ForeignKey(
                        "leaderboard.scoring", models.CASCADE, db_index=False, related_name="standings"
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey("leaderboard.submission", models.CASCADE, related_name="standings"),
                ),
            ],
            options={"ordering": ("sort_key", "submitted_at", "id")},
        ),
        migrations.AddField(
            "scoring", "replayed", models.ManyToManyField(related_name="+", to="leaderboard.submission")
        ),
        migrations.CreateModel(
            "Notice",
            [
                automatic_id(),
                ("subject", models.TextField()),
                ("body", models.TextField()),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("submission", models.ForeignKey("leaderboard.submission", models.CASCADE)),
            ],
        ),
        migrations.AddField(
            "episode",
            "submission",
            models.ForeignKey("leaderboard.submission", models.CASCADE, related_name="episodes"),
        ),
        migrations.CreateModel(
            "Report",
            [
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("text", models.TextField(max_length=2000)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("answer", models.TextField(blank=True)),
                ("answered_at", models.DateTimeField(null=True)),
                (
                    "reporter",
                    models.ForeignKey(
                        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="reports"
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey("leaderboard.submission", models.CASCADE, related_name="reports"),
                ),
            ],
            options={"ordering": ("-created_at",)},
        ),
        migrations.CreateModel(
            "SortKey",
            [
                automatic_id(),
                ("column", models.CharField(max_length=80)),
                ("value", models.FloatField()),
                ("tiebreak", models.FloatField()),
                ("submitted_at", models.DateTimeField()),
                ("public", models.BooleanField()),
                (
                    "scoring",
                    models.ForeignKey(
                        "leaderboard.scoring", models.CASCADE, db_index=False, related_name="+"
                    ),
                ),
                (
                    "standing",
                    models.ForeignKey("leaderboard.standing", models.CASCADE, related_name="sort_keys"),
                ),
            ],
        ),
        migrations.AddField(
            "submission",
            "split",
            models.ForeignKey("leaderboard.split", models.PROTECT, related_name="submissions"),
        ),
        migrations.AddField(
            "split",
            "current_scoring",
            models.OneToOneField("leaderboard.scoring", models.PROTECT, null=True, related_name="+"),
        ),
        migrations.AddField(
            "scoring",
            "split",
            models.ForeignKey("leaderboard.split", models.CASCADE, related_name="scorings"),
        ),
        migrations.CreateModel(
            "QuotaGrant",
            [
                automatic_id(),
                ("runs", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("user", models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="grants")),
                ("split", models.ForeignKey("leaderboard.split", models.CASCADE, related_name="+")),
            ],
        ),
        migrations.CreateModel(
            "Switch",
            [
                automatic_id(),
                ("reason", models.TextField(blank=True)),
                ("at", models.DateTimeField(null=True)),
                (
                    "actor",
                    models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"),
                ),
                ("new", models.ForeignKey("leaderboard.scoring", models.CASCADE, related_name="+")),
                ("old", models.ForeignKey("leaderboard.scoring", models.CASCADE, related_name="+")),
                ("split", models.ForeignKey("leaderboard.split", models.CASCADE, related_name="switches")),
            ],
        ),
        migrations.CreateModel(
            "Task",
            [
                automatic_id(),
                ("name", models.TextField()),
                ("digest", models.CharField(max_length=64)),
                (
                    "split",
                    models.ForeignKey("leaderboard.split", models.CASCADE, null=True, related_name="tasks"),
                ),
            ],
            options={"ordering": ("id",)},
        ),
        migrations.AddField(
            "episode", "task", models.ForeignKey("leaderboard.task", models.PROTECT, null=True)
        ),
        migrations.CreateModel(
            "Team",
            [
                automatic_id(),
                ("name", models.SlugField(unique=True)),
                ("invitation", models.CharField(max_length=43, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "leader",
                    models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"),
                ),
            ],
        ),
        migrations.AddField(
            "submission",
            "team",
            models.ForeignKey("leaderboard.team", models.PROTECT, null=True, related_name="submissions"),
        ),
        migrations.CreateModel(
            "ErasedRun",
            [
                automatic_id(),
                ("created_at", models.DateTimeField()),
                ("attempt", models.PositiveIntegerField(null=True)),
                ("uses_quota", models.BooleanField()),
                ("owner", models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")),
                ("split", models.ForeignKey("leaderboard.split", models.CASCADE, related_name="+")),
                ("team", models.ForeignKey("leaderboard.team", models.SET_NULL, null=True, related_name="+")),
            ],
        ),
        migrations.AddField(
            "user",
            "team",
            models.ForeignKey(
                "leaderboard.team", models.SET_NULL, blank=True, null=True, related_name="members"
            ),
        ),
        migrations.CreateModel(
            "Turn",
            [
                automatic_id(),
                ("number", models.PositiveIntegerField()),
                ("played", models.BooleanField()),
                ("receipt_id", models.CharField(max_length=32)),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("seconds", models.FloatField()),
                ("cost_usd", models.FloatField(null=True)),
                ("usage", models.JSONField(null=True)),
                ("request_id", models.CharField(blank=True, max_length=200)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("adjustments", models.JSONField(default=list)),
                ("body", models.TextField()),
                ("results", models.TextField(blank=True)),
                ("episode", models.ForeignKey("leaderboard.episode", models.CASCADE, related_name="turns")),
            ],
        ),
        migrations.CreateModel(
            "Analysis",
            [
                (
                    "standing",
                    models.OneToOneField(
                        "leaderboard.standing",
                        models.CASCADE,
                        primary_key=True,
                        related_name="analysis",
                        serialize=False,
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("summary", models.JSONField(null=True)),
                ("aggregates", models.JSONField(null=True)),
                ("episodes", models.JSONField(null=True)),
            ],
            options={
                "verbose_name_plural": "analyses",
                "indexes": [
                    models.Index(fields=["standing", "version"], name="leaderboard_standin_1dcd98_idx")
                ],
            },
        ),
        migrations.CreateModel(
            "Picture",
            [
                automatic_id(),
                ("name", models.CharField(max_length=100)),
                ("turn", models.PositiveIntegerField()),
                ("digest", models.CharField(max_length=64)),
                (
                    "episode",
                    models.ForeignKey(
                        "leaderboard.episode", models.CASCADE, db_index=False, related_name="pictures"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("episode", "name"), name="one_picture_per_name")
                ]
            },
        ),
        migrations.CreateModel(
            "Listing",
            [
                automatic_id(),
                ("column", models.CharField(max_length=80)),
                ("value", models.FloatField()),
                ("tiebreak", models.FloatField()),
                ("submitted_at", models.DateTimeField()),
                ("ranked", models.BooleanField()),
                ("cost_per_task_usd", models.FloatField(null=True)),
                ("seconds_per_task", models.FloatField(null=True)),
                ("tokens_per_task", models.FloatField(null=True)),
                ("entrant", models.BigIntegerField()),
                ("origin", models.CharField(max_length=10)),
                ("open_weights", models.BooleanField()),
                ("owner_id", models.BigIntegerField(null=True)),
                ("team_id", models.BigIntegerField(null=True)),
                ("words", models.TextField()),
                (
                    "standing",
                    models.ForeignKey("leaderboard.standing", models.CASCADE, related_name="listings"),
                ),
                (
                    "scoring",
                    models.ForeignKey(
                        "leaderboard.scoring", models.CASCADE, db_index=False, related_name="+"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=[
                            "scoring",
                            "column",
                            "value",
                            "tiebreak",
                            "submitted_at",
                            "standing",
                            "ranked",
                            "cost_per_task_usd",
                            "seconds_per_task",
                            "tokens_per_task",
                            "entrant",
                            "origin",
                            "open_weights",
                            "owner_id",
                            "team_id",
                            "words",
                        ],
                        name="listing_order",
                    ),
                    models.Index(
                        fields=[
                            "scoring",
                            "column",
                            "entrant",
                            "-ranked",
                            "value",
                            "tiebreak",
                            "submitted_at",
                            "standing",
                            "origin",
                            "open_weights",
                            "owner_id",
                            "team_id",
                            "words",
                        ],
                        name="listing_entrants",
                    ),
                ]
            },
        ),
        migrations.CreateModel(
            "RelayRequest",
            [
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("turn", models.PositiveIntegerField()),
                ("stream", models.BooleanField()),
                ("taken", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("answer", models.JSONField(null=True)),
                ("body", models.BinaryField()),
                (
                    "episode",
                    models.ForeignKey(
                        "leaderboard.episode", models.CASCADE, db_index=False, related_name="relay_requests"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("episode", "turn"), name="one_relay_request_per_turn")
                ]
            },
        ),
        migrations.AddIndex(
            "standing",
            models.Index(
                condition=models.Q(("public", True)),
                fields=["scoring", "sort_key", "submitted_at", "id", "ranked", "public"],
                name="board_order",
            ),
        ),
        migrations.AddConstraint(
            "standing", models.UniqueConstraint(fields=("scoring", "submission"), name="one_standing_each")
        ),
        migrations.AddIndex(
            "sortkey",
            models.Index(
                condition=models.Q(("public", True)),
                fields=["scoring", "column", "value", "tiebreak", "submitted_at", "standing", "public"],
                name="column_order",
            ),
        ),
        migrations.AddConstraint(
            "switch",
            models.UniqueConstraint(
                condition=models.Q(("at", None)), fields=("split",), name="one_waiting_switch"
            ),
        ),
        migrations.AddConstraint(
            "task", models.UniqueConstraint(fields=("split", "name"), name="task_name_in_split")
        ),
        migrations.AddIndex(
            "episode", models.Index(fields=["state", "submission"], name="leaderboard_state_84c08d_idx")
        ),
        migrations.AddConstraint(
            "episode", models.UniqueConstraint(fields=("submission", "task"), name="one_episode_per_task")
        ),
        migrations.AddIndex(
            "submission", models.Index(fields=["created_at", "id"], name="leaderboard_created_349ee4_idx")
        ),
        migrations.AddIndex(
            "submission",
            models.Index(
                condition=models.Q(("flag__gt", "")), fields=["status_changed_at"], name="flagged_runs"
            ),
        ),
        migrations.AddConstraint(
            "submission",
            models.UniqueConstraint(
                condition=models.Q(("idempotency_key", ""), _negated=True),
                fields=("owner", "idempotency_key"),
                name="one_submission_per_idempotency_key",
            ),
        ),
        migrations.AddConstraint(
            "submission",
            models.UniqueConstraint(
                condition=models.Q(("origin", "baseline")),
                fields=("split", "model"),
                name="one_run_per_baseline",
            ),
        ),
        migrations.AddConstraint(
            "turn",
            models.UniqueConstraint(
                condition=models.Q(("played", True)),
                fields=("episode", "number"),
                name="one_played_reply_per_turn",
            ),
        ),
        migrations.AddConstraint(
            "turn", models.UniqueConstraint(fields=("episode", "receipt_id"), name="each_reply_saved_once")
        ),
        migrations.RunPython(add_triggers),
    ]
