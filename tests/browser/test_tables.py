from playwright.sync_api import expect

from tests.readers.test_binary_tables import workbook


def test_a_workbook_is_uploaded_and_its_labels_are_merged_and_parted_again(page):
    header = ["task", "condition", "output", "passed"]
    runs = [
        [task, condition, f"The {task} is booked for Friday.", condition == "full"]
        for task, spelt in [("hall", "Brief"), ("bus", "Brief"), ("band", "brief.")]
        for condition in ("full", spelt)
    ]
    book = workbook({"May": [["Bookings"], header, *runs]}, merged=["A1:D1"])
    page.goto("/")
    file = {"name": "bookings.xlsx", "mimeType": "application/octet-stream", "buffer": book}
    page.set_input_files("#files", file)
    page.get_by_role("button", name="Upload and score").click()
    page.get_by_role("button", name="Import with this mapping").click()
    page.get_by_role("link", name="Open bookings").click()
    notice = page.locator(".notice.spellings")
    expect(notice).to_contain_text("Brief (2 chains) and brief. (1 chain)")
    page.get_by_role("button", name="Merge them").click()
    expect(notice).to_have_count(0)
    expect(page.locator("main")).to_contain_text("0/3")
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("button", name="Undo for Brief").click()
    page.get_by_role("link", name="bookings").click()
    expect(notice).to_be_visible()
