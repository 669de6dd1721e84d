"""Each stored chain becomes a holding of its upload, and an upload's counts follow from those."""

from typing import Any

from django.db import migrations, models

STATES = ("added", "skipped", "replaced", "waiting", "former")
# This note is now worked out when the report is read.
REPEATS = "Kept as further repeats"


def list_holdings(apps: Any, editor: Any) -> None:
    editor.execute(
        "INSERT INTO handoff_holding (upload_id, chain_id, state, origin) "
        "SELECT upload_id, id, 'added', origin FROM handoff_chain "
        "WHERE upload_id IS NOT NULL ORDER BY id"
    )
    for upload in apps.get_model("handoff", "Upload").objects.defer("mapping"):
        upload.unlisted = max(upload.added + upload.skipped - upload.holdings.count(), 0)
        upload.problems = [p for p in upload.problems if not p["message"].startswith(REPEATS)]
        upload.save(update_fields=["unlisted", "problems"])
    if editor.connection.vendor == "postgresql":
        # It alters no table that has checks pending.
        editor.connection.check_constraints()


def serial() -> tuple[str, Any]:
    options: Any = {"auto_created": True, "serialize": False, "verbose_name": "ID"}
    return "id", models.BigAutoField(primary_key=True, **options)


def link(to: str, related_name: str, **options: Any) -> tuple[str, Any]:
    return to, models.ForeignKey(f"handoff.{to}", models.CASCADE, related_name, **options)


class Migration(migrations.Migration):
    dependencies = [("handoff", "0003_run_changes_and_drops")]

    # Only a restore goes back, and it has emptied the tables.
    operations = [
        migrations.AddField("chain", "hidden", models.BooleanField(db_default=False)),
        migrations.AddField("verdict", "hidden", models.BooleanField(db_default=False)),
        migrations.AddField("upload", "waits", models.BooleanField(default=False)),
        migrations.AddField("upload", "asks", models.BooleanField(default=False)),
        migrations.AddField("upload", "unlisted", models.IntegerField(default=0)),
        migrations.AlterField(
            "job",
            "kind",
            models.CharField(
                max_length=10,
                choices=[(k, k.title()) for k in ("import", "rescore", "catch up", "batch")],
            ),
        ),
        migrations.CreateModel(
            "FileReport",
            [
                serial(),
                link("upload", "file_reports"),
                ("path", models.TextField()),
                ("format", models.TextField()),
                link("experiment", "+", null=True),
                ("chains", models.IntegerField()),
                ("problems", models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            "Holding",
            [
                serial(),
                link("upload", "holdings", db_index=False),
                link("chain", "holdings"),
                ("state", models.CharField(max_length=8, choices=[(s, s.title()) for s in STATES])),
                ("origin", models.TextField()),
            ],
            {"indexes": [models.Index(fields=["upload", "state"], name="holding_state")]},
        ),
        migrations.RunPython(list_holdings, migrations.RunPython.noop),
        migrations.RemoveField("upload", "added"),
        migrations.RemoveField("upload", "skipped"),
    ]
