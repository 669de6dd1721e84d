"""An unknown folder whose two verdicts disagree, and the editor's form as a browser sends it."""

import html
import json
import re

from tests.chains import as_lines, upload_files

PARCELS = ["kettle", "ladder", "mirror", "piano", "rug", "stove"]


def parcel_files(parcels=PARCELS):
    """`correct` holds in 6 and 4 runs, `passed` in 5 and 2."""

    def runs(way, correct, passed):
        return as_lines(
            {
                "task_id": parcel,
                "condition": way,
                "note": f"Take the {parcel} to door {n + 11}, says the {way} from the depot.",
                "response": f"I read the {way} and left the {parcel} at door {n + 11} today.",
                "correct": n < correct,
                "passed": n < passed,
            }
            for n, parcel in enumerate(parcels)
        )

    return {"parcels/a.jsonl": runs("letter", 6, 5), "parcels/b.jsonl": runs("call", 4, 2)}


def parcels(experiment=None, parcels=PARCELS):
    return upload_files(parcel_files(parcels), experiment)


def address(upload):
    return f"/uploads/{upload.pk}/mapping/"


def form_of(page):
    """As it stands when the page opens."""
    return json.loads(html.unescape(re.search(r'data-initial="(.*?)"', page.text)[1]))


def dismissing(text):
    return {"settled": " ".join(re.findall(r'data-settles="(\w+)"', text))}


def imported(client, upload, **changes):
    """Opens the editor, changes its fields, dismisses each doubt and presses Import."""
    form = form_of(client.get(address(upload))) | changes
    drawn = client.post(f"{address(upload)}redraw/", form).json()
    return client.post(address(upload), form | dismissing(drawn["questions"]) | {"confirmed": "on"})
