import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import handoff.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Blob",
            fields=[
                ("sha256", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("size", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Chain",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("identity", models.CharField(max_length=32)),
                ("fingerprint", models.CharField(max_length=32)),
                ("label", models.TextField(null=True)),
                ("task", models.TextField(null=True)),
                ("repeat", models.TextField(null=True)),
                ("factors", handoff.models.fields.JSONText()),
                ("tokens", models.BigIntegerField(null=True)),
                ("grader_tokens", models.BigIntegerField(null=True)),
                ("latency_ms", models.FloatField(null=True)),
                ("cost", models.FloatField(null=True)),
                ("origin", models.TextField()),
                ("answer", models.TextField(null=True)),
                ("details", handoff.models.fields.JSONText()),
            ],
        ),
        migrations.CreateModel(
            name="Experiment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.CharField(max_length=80, unique=True)),
                ("name", models.TextField()),
                ("details", handoff.models.fields.JSONText(default=dict)),
                ("revision", models.UUIDField(default=uuid.uuid4)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="JudgeAccount",
            fields=[
                ("name", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("calls", models.IntegerField(default=0)),
                ("opened", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="JudgeReply",
            fields=[
                ("request", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="LoginAttempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=64)),
                ("address", models.TextField()),
                ("made", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="SavedMapping",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("mapping", handoff.models.fields.JSONText()),
                ("shape", models.CharField(max_length=16, null=True)),
                ("saved", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="SecretKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("seen", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="CheckList",
            fields=[
                (
                    "chain",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="check_list",
                        serialize=False,
                        to="handoff.chain",
                    ),
                ),
                ("checks", handoff.models.fields.JSONText()),
            ],
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.IntegerField()),
                ("stage", models.TextField()),
                ("scores", handoff.models.fields.JSONText(null=True)),
                ("details", handoff.models.fields.JSONText(null=True)),
                ("repeats_handoff", models.BooleanField()),
                ("input", models.TextField(null=True)),
                ("output", models.TextField()),
                ("handoff", models.TextField(null=True)),
                ("activity", handoff.models.fields.JSONText(null=True)),
                (
                    "chain",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="calls",
                        to="handoff.chain",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="chain",
            name="experiment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="chains",
                to="handoff.experiment",
            ),
        ),
        migrations.CreateModel(
            name="LiveRun",
            fields=[
                ("id", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("track", models.CharField(max_length=16)),
                ("secret_hash", models.CharField(max_length=64)),
                ("address", models.TextField()),
                ("dry_run", models.BooleanField()),
                ("started", models.DateTimeField()),
                ("deadline", models.DateTimeField(db_index=True)),
                ("version", models.IntegerField(default=0)),
                ("declared", handoff.models.fields.JSONText()),
                ("state", handoff.models.fields.JSONText(null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["address", "started"], name="starts_by_address")],
            },
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("check_name", models.TextField(null=True)),
                ("verdict", models.CharField(max_length=4, null=True)),
                ("tags", handoff.models.fields.JSONText(default=list)),
                ("note", models.TextField(default="")),
                (
                    "chain",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="handoff.chain",
                    ),
                ),
                (
                    "experiment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="handoff.experiment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ScoringRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("checks", handoff.models.fields.JSONText(default=list)),
                ("where", handoff.models.fields.JSONText(default=dict)),
                ("changed", models.IntegerField(null=True)),
                ("judge", models.TextField(default="")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("published", models.DateTimeField(null=True)),
                (
                    "based_on",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="handoff.scoringrun",
                    ),
                ),
                (
                    "experiment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="handoff.experiment",
                    ),
                ),
                (
                    "replaced",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="handoff.scoringrun",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="experiment",
            name="run",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="handoff.scoringrun",
            ),
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sha256", models.CharField(max_length=64, unique=True)),
                ("label", models.TextField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("experiment_name", models.TextField(null=True)),
                ("mapping", handoff.models.fields.JSONText(null=True)),
                ("constants", handoff.models.fields.JSONText(default=dict)),
                ("replace", models.BooleanField(default=False)),
                ("added", models.IntegerField(default=0)),
                ("skipped", models.IntegerField(default=0)),
                ("problems", handoff.models.fields.JSONText(default=list)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "experiments",
                    models.ManyToManyField(related_name="uploads", to="handoff.experiment"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("import", "Import"), ("rescore", "Rescore"), ("batch", "Batch")],
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("waiting", "Waiting"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("first_chain", models.BigIntegerField(null=True)),
                ("last_chain", models.BigIntegerField(null=True)),
                ("size", models.IntegerField(default=0)),
                ("attempts", models.IntegerField(default=0)),
                ("claim", models.UUIDField(null=True)),
                ("worker", models.TextField(default="")),
                ("lease_until", models.DateTimeField(null=True)),
                ("sent", models.DateTimeField(null=True)),
                ("error", models.TextField(default="")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("finished", models.DateTimeField(null=True)),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batches",
                        to="handoff.job",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="handoff.scoringrun",
                    ),
                ),
                (
                    "upload",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="job",
                        to="handoff.upload",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="chain",
            name="upload",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="chains",
                to="handoff.upload",
            ),
        ),
        migrations.CreateModel(
            name="UploadedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.TextField()),
                (
                    "blob",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="files",
                        to="handoff.blob",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="handoff.upload",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("outcome", models.CharField(max_length=8)),
                ("basis", models.CharField(max_length=14, null=True)),
                ("claimed", models.BooleanField(null=True)),
                ("disagrees", models.BooleanField(null=True)),
                ("scores", handoff.models.fields.JSONText()),
                ("marks", handoff.models.fields.JSONText()),
                ("trails", handoff.models.fields.JSONText(null=True)),
                ("evidence", handoff.models.fields.JSONText()),
                (
                    "chain",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verdicts",
                        to="handoff.chain",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verdicts",
                        to="handoff.scoringrun",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BlobChunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.IntegerField()),
                ("compressed", models.BinaryField()),
                (
                    "blob",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="handoff.blob",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("blob", "position"), name="one_chunk")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="chain",
            index=models.Index(fields=["identity", "experiment"], name="chain_identity"),
        ),
        migrations.AddConstraint(
            model_name="chain",
            constraint=models.UniqueConstraint(
                fields=("fingerprint", "experiment"), name="one_chain"
            ),
        ),
        migrations.AddConstraint(
            model_name="verdict",
            constraint=models.UniqueConstraint(fields=("run", "chain"), name="one_verdict"),
        ),
    ]
