import json

from playwright.sync_api import expect


def upload(page, name, rows):
    page.goto("/")
    file = {"name": name, "mimeType": "text/plain", "buffer": json.dumps(rows).encode()}
    page.set_input_files("#files", file)
    page.get_by_role("button", name="Upload and score").click()
    expect(page.get_by_role("button", name="Import with this mapping")).to_be_visible()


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
