import io
import random
import shutil
import subprocess
import threading
import tracemalloc

import pytest
import zstandard
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from handoff import migrations
from handoff.cli import main
from handoff.jobs import runner
from handoff.jobs.importing import start_import
from handoff.models import Chain, Job
from handoff.readers.sources import from_bytes
from handoff.store import backup, blobs
from handoff.store.restore import CannotRestore, restore
from tests.chains import as_lines, chain, store, table_rows
from tests.team.people import account
from tests.team.stores import contents, fill_every_table

pytestmark = pytest.mark.django_db(transaction=True)
DROPPED = {
    table: []
    for table in (
        "sessions.session",
        "handoff.loginattempt",
        "handoff.worker",
        "handoff.judgecaller",
    )
}


def backed_up():
    file = io.BytesIO()
    backup.write(file)
    return file.getvalue()


def unpacked(content):
    return zstandard.ZstdDecompressor().decompressobj().decompress(content)


def edited(content, old, new):
    text = unpacked(content)
    assert old in text
    return zstandard.compress(text.replace(old, new))


def test_every_table_comes_back_but_those_of_the_running_server():
    fill_every_table()
    before, content = contents(), backed_up()
    assert all(before.values())
    assert b'"table":"handoff.secretkey"' not in unpacked(content)
    store([chain("later")], "other")
    restore(io.BytesIO(content), replace=True)
    assert contents() == before | DROPPED
    assert store([chain("c")]).experiments.get().chains.count() == 3


def test_an_upload_that_was_waiting_is_imported_after_the_restore():
    start_import([from_bytes("a.jsonl", as_lines([chain()]))], "relay")
    restore(io.BytesIO(backed_up()), replace=True)
    runner.run_to_end(Job.objects.get())
    assert table_rows()[0]["passed"] == 1


def test_a_backup_shows_one_moment_and_holds_up_no_writer():
    store([chain(str(n), answer=random.Random(n).randbytes(100_000).hex()) for n in range(5)])
    before = contents()

    def write_elsewhere():
        store([chain("meanwhile")])
        connection.close()

    class SlowFile(io.BytesIO):
        def write(self, data):
            if not self.tell():
                writer = threading.Thread(target=write_elsewhere)
                writer.start()
                writer.join()
            return super().write(data)

    backup.write(file := SlowFile())
    assert Chain.objects.count() == 6
    restore(io.BytesIO(file.getvalue()), replace=True)
    assert contents() == before


def test_a_bad_backup_is_named_and_changes_nothing():
    store([chain(answer=random.Random(0).randbytes(300_000).hex())])
    good = backed_up()
    account("ada")
    before, middle = contents(), len(good) // 2
    for content, cause in [
        (b"", "not a whole file"),
        (as_lines([chain()]), "not a whole file"),
        (good[:middle], "damaged or incomplete"),
        (good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :], "damaged or incomplete"),
        (edited(good, b'{"end":true}\n', b""), "its end is missing"),
        (edited(good, b'"0001_initial"', b'"9999_later"'), "upgrade first"),
    ]:
        with pytest.raises(CannotRestore, match=cause):
            restore(io.BytesIO(content), replace=True)
        assert contents() == before


def test_memory_does_not_grow_with_the_store(tmp_path):
    for seed in range(40):
        blobs.keep([from_bytes("noise", random.Random(seed).randbytes(2**20))])
    tracemalloc.start()
    try:
        with (tmp_path / "backup").open("w+b") as file:
            backup.write(file)
            file.seek(0)
            assert restore(file, replace=True)["handoff.blobchunk"] == 40
        assert tracemalloc.get_traced_memory()[1] < 30 * 2**20
    finally:
        tracemalloc.stop()


def test_the_commands_overwrite_nothing_unasked(tmp_path, capsys):
    store([chain()])
    path = tmp_path / "store.backup"
    for arguments, status, message in [
        (["backup", path], 0, "Backed up 1 experiment, 1 chain, 1 upload, 0 accounts."),
        (["backup", path], 1, "already exists"),
        (["backup", tmp_path / "no" / "b"], 1, "No such file or directory"),
        (["restore", tmp_path], 1, "Is a directory"),
        (["restore", path], 1, "--replace discards. Nothing was changed."),
        (["restore", path, "--replace"], 0, "Restored 1 experiment, 1 chain"),
    ]:
        assert main(list(map(str, arguments))) == status
        assert message in capsys.readouterr().err
    assert (list(tmp_path.iterdir()), path.stat().st_mode & 0o777) == ([path], 0o600)


def test_a_store_moves_to_the_other_kind_of_database_and_back_unchanged(request):
    other = request.getfixturevalue("laptop" if connection.vendor == "postgresql" else "team")
    fill_every_table()
    before, content = contents(), backed_up()
    for command in ("restore", "backup"):
        piped = subprocess.run(
            [*other.command, command, "-"], input=content, env=other.env, capture_output=True
        )
        assert piped.returncode == 0, piped.stderr
    restore(io.BytesIO(piped.stdout), replace=True)
    assert contents() == before | DROPPED


LATER_MIGRATION = """
from django.db import migrations

def rename(apps, _):
    apps.get_model("handoff", "Experiment").objects.update(name="upgraded")

class Migration(migrations.Migration):
    dependencies = [{latest}]
    operations = [
        migrations.RenameField("Upload", "name", "title"),
        migrations.RunPython(rename, migrations.RunPython.noop),
    ]
"""


def test_a_later_version_restores_todays_backup_and_upgrades_it(new_product, tmp_path):
    store([chain()])
    (tmp_path / "old").write_bytes(backed_up())
    [latest] = MigrationLoader(None).graph.leaf_nodes("handoff")
    shutil.copytree(migrations.__path__[0], tmp_path / "later")
    (tmp_path / "later" / "9999_later.py").write_text(LATER_MIGRATION.format(latest=latest))
    (tmp_path / "later_settings.py").write_text(
        "from handoff.settings import *\nMIGRATION_MODULES = {'handoff': 'later'}\n"
    )
    new_product.env |= {"DJANGO_SETTINGS_MODULE": "later_settings", "PYTHONPATH": str(tmp_path)}
    new_product.run("restore", tmp_path / "old")
    new_product.run("backup", tmp_path / "new")
    text = unpacked((tmp_path / "new").read_bytes())
    assert b'"title"' in next(line for line in text.splitlines() if b'"handoff.upload",' in line)
    assert b'"relay","upgraded"' in text
