from typing import Any

from django.db import migrations, models


def find_renamed(apps: Any, _schema_editor: Any) -> None:
    """Gives a track back the experiment with its hosted runs, if none has the track's name."""
    experiments = apps.get_model("handoff", "Experiment").objects
    hosted = apps.get_model("handoff", "Chain").objects.filter(upload=None)
    taken = set(experiments.values_list("slug", flat=True))
    newest = hosted.values("experiment").annotate(pk=models.Max("pk")).values("pk")
    for chain in hosted.filter(pk__in=newest).order_by("-pk"):
        track = chain.details.get("track_run", {}).get("track")
        if track and track not in taken:
            taken.add(track)
            experiments.filter(pk=chain.experiment_id).update(track=track)


class Migration(migrations.Migration):
    dependencies = [
        ("handoff", "0004_upload_history"),
    ]

    operations = [
        migrations.AddField(
            model_name="experiment",
            name="track",
            field=models.CharField(max_length=16, null=True),
        ),
        migrations.RunPython(find_renamed, migrations.RunPython.noop),
    ]
