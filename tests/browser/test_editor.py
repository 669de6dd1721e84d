import json

from playwright.sync_api import expect

from tests.editor.support import parcel_files


def upload(page, name, rows):
    page.goto("/")
    file = {"name": name, "mimeType": "text/plain", "buffer": json.dumps(rows).encode()}
    page.set_input_files("#files", file)
    page.get_by_role("button", name="Upload and score").click()
    expect(page.get_by_role("button", name="Import with this mapping")).to_be_visible()


def settle(page):
    expect(page.locator("#editor")).not_to_have_attribute("aria-busy", "true")


def dismiss_doubts(page):
    while page.get_by_role("button", name="Dismiss").count():
        page.get_by_role("button", name="Dismiss").first.click()
        settle(page)


def drop_parcels(page, folder):
    folder.mkdir()
    for path, content in parcel_files().items():
        (folder / path.removeprefix("parcels/")).write_bytes(content)
    page.goto("/")
    page.set_input_files("input[webkitdirectory]", folder)
    page.get_by_role("button", name="Upload and score").click()
    expect(page.get_by_role("region", name="Doubts")).to_contain_text("What counts as a pass")
    return [page.locator(f"#question-{name}") for name in ("run", "varied", "pass")]


def rows(*towns):
    return [
        {"k1": town, "k2": way, "k3": f"Go to {town}.", "k4": town if way == "x" else "?", "k5": 1}
        for town in towns
        for way in "xy"
    ]


def test_an_unknown_file_is_mapped_by_picking_fields_and_its_mapping_is_offered_again(page):
    upload(page, "towns.json", rows("Oslo", "Lima", "Pune"))
    page.get_by_label("Start from").select_option("blank")
    page.wait_for_url("**start=blank")
    for label, field in [
        ("Task", "k1"),
        ("Condition", "k2"),
        ("Add a stage", "k3"),
        ("Add a stage", "k4"),
        ("Add a check", "k1"),
    ]:
        page.get_by_label(label, exact=True).select_option(field)
        expect(page.locator("#editor")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#preview")).to_contain_text("3/3")
    expect(page.locator("#preview")).to_contain_text("Go to Oslo.")
    expect(page.locator("#preview")).to_contain_text("k5")
    dismiss_doubts(page)
    page.get_by_role("button", name="Import with this mapping").click()
    page.get_by_role("link", name="Open towns").click()
    expect(page.get_by_label("The answer")).to_contain_text("x has the highest pass rate, 100%")

    upload(page, "more.json", rows("Bern", "Kyiv"))
    expect(page.locator(".intro")).to_contain_text("the saved mapping towns")
    expect(page.locator("#preview")).to_contain_text("2/2")


def test_a_grade_is_picked_as_the_verdict_and_a_stage_takes_a_field_of_its_record(page):
    grades = ["FULL", "FULL", "LOST", None]
    turns = [{"k3": "It is in the hall."}, {"k3": "The hall, then."}]
    graded = [{"k1": n, "k2": g, "k4": "tiny-7", "k5": turns} for n, g in enumerate(grades)]
    upload(page, "graded.json", graded)
    page.get_by_label("Start from").select_option("blank")
    page.wait_for_url("**start=blank")
    page.get_by_label("Add a stage", exact=True).select_option("k5")
    page.get_by_label("Stored verdict", exact=True).select_option(label="k2 is FULL")
    expect(page.locator("#preview")).to_contain_text("2/3")
    page.get_by_label("Stage's model", exact=True).select_option("record().k4", force=True)
    expect(page.locator("#preview .hop").first).to_contain_text("tiny-7")


def test_an_unknown_folder_goes_through_the_three_questions_to_a_right_table(
    page, server, tmp_path
):
    run, varied, passing = drop_parcels(page, tmp_path / "parcels")
    expect(run.locator(".answer")).to_contain_text("12 runs")
    expect(varied.locator(".answer")).to_contain_text("2 groups of 6 runs, on 6 tasks")
    expect(passing.locator(".answer")).to_contain_text("10 of 12 pass")
    page.get_by_role("button", name="Import with this mapping").click()
    expect(page.get_by_role("alert")).to_contain_text("Answer or dismiss each doubt")

    varied.get_by_role("button", name="Nothing").click()
    expect(varied.locator(".answer")).to_contain_text("One group of 12 runs")
    page.get_by_role("button", name="Undo").click()
    expect(varied.locator(".answer")).to_contain_text("2 groups")
    passing.get_by_role("button", name="7 of 12 pass").click()
    expect(page.locator("#table")).to_contain_text("7/12")
    expect(page.get_by_role("region", name="Doubts")).to_have_count(0)
    editor = page.url
    page.get_by_text("More", exact=True).click()
    page.get_by_label("Save mapping as").fill("")
    page.get_by_role("button", name="Import with this mapping").click()
    expect(page.get_by_role("link", name="Open parcels")).to_be_visible()
    table = server.http.get("/api/v1/experiments/parcels/table/").json()["rows"]
    found = {row["condition"]: (row["passed"], row["chains"]) for row in table}
    assert found == {"letter": (5, 6), "call": (2, 6)}

    page.goto(editor)
    expect(passing.get_by_role("button", name="10 of 12 pass")).to_be_visible()
    expect(page.get_by_role("button", name="Start again")).to_be_hidden()


def test_picks_outlast_a_reload_until_one_starts_again(page, tmp_path):
    *_, passing = drop_parcels(page, tmp_path / "kept-picks")
    doubts = page.get_by_role("region", name="Doubts")
    passing.get_by_role("button", name="Keep this answer").click()
    expect(doubts).to_have_count(0)
    page.get_by_text("More", exact=True).click()
    page.get_by_label("Repeat", exact=True).select_option("path()[-1]")
    settle(page)
    page.get_by_label("Experiment", exact=True).fill("moves")
    page.reload()
    expect(page.locator(".intro")).to_contain_text("picks are back", use_inner_text=True)
    expect(page.get_by_label("Repeat", exact=True)).to_have_value("path()[-1]")
    expect(page.get_by_label("Experiment", exact=True)).to_have_value("moves")
    expect(page.locator("#settled-doubts")).to_contain_text("What counts as a pass")

    page.get_by_role("button", name="Start again").click()
    expect(doubts).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_label("Repeat", exact=True)).to_have_value("path()[-1]")
    page.get_by_role("button", name="Start again").click()
    expect(doubts).to_be_visible()
    page.reload()
    expect(passing.get_by_role("button", name="7 of 12 pass")).to_be_visible()
    expect(page.get_by_label("Repeat", exact=True)).to_have_value("")


def test_the_pickers_edit_the_reading_that_is_chosen(page):
    upload(page, "two-ways.json", [{"k7": "Oslo", "k8": "Go to Oslo.", "k9": "Gone to Oslo."}])
    readings = [{"condition": f"'{name}'", "stages": [{"output": name}]} for name in ("k8", "k9")]
    page.get_by_label("Start from").select_option("blank")
    page.wait_for_url("**start=blank")
    page.get_by_text("The mapping as JSON").click()
    page.get_by_label("Mapping JSON").fill(json.dumps({"readings": readings}))
    page.get_by_label("Files to edit").select_option("1")
    expect(page.get_by_label("Wrote", exact=True)).to_have_value("k9")
    page.get_by_label("Task", exact=True).select_option("k7")
    settle(page)
    mapping = json.loads(page.get_by_label("Mapping JSON").input_value())
    assert mapping == {"readings": [readings[0], readings[1] | {"task": "k7"}]}
