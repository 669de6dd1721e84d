from playwright.sync_api import expect

from tests.chains import as_lines, chain


def relay():
    cut = chain("b", "summary", passes=False, claimed={"passed": True})
    cut["calls"][0]["handoff"] = "It is on"
    return as_lines([chain("a", "template"), chain("b", "template"), chain("a", "summary"), cut])


def test_upload_watch_the_worker_click_a_cell_and_read_the_transcript(page, tmp_path):
    (tmp_path / "first-run.jsonl").write_bytes(relay())
    page.goto("/")
    page.set_input_files("#files", tmp_path / "first-run.jsonl")
    page.get_by_role("button", name="Upload and score").click()
    page.get_by_role("link", name="Open first-run").click()

    page.get_by_role("group", name="By condition", exact=True).get_by_text("1/2").first.click()
    expect(page.locator("#count")).to_have_text("2 chains")
    page.get_by_role("link", name="a", exact=True).click()
    expect(page.locator("#verdict")).to_have_text("pass")
    expect(page.locator(".stage").last.locator("mark.pass")).to_have_text("Friday")
    boxes = [stage.bounding_box() for stage in page.locator(".stage").all()]
    assert len({box["y"] for box in boxes}) == 1
    assert boxes[0]["x"] < boxes[1]["x"] < boxes[2]["x"]

    page.wait_for_load_state()
    page.keyboard.press("j")
    expect(page.locator("#verdict")).to_have_text("fail")
    expect(page.get_by_text("The stored verdict disagrees")).to_be_visible()
    expect(page.locator(".stage .passage del")).to_contain_text("Friday")
    expect(page.get_by_role("link", name="Next")).to_have_count(0)


def test_a_point_opens_its_chains(page, server):
    server.upload(relay(), experiment="bars")
    page.goto("/experiments/bars/")
    point = page.locator(".scatterlayer .point").first
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_selector(".hovertext")
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_url("**/chains/?where=condition%3Dtemplate&outcome=scored")
    expect(page.locator("#count")).to_have_text("2 chains")


def test_the_chain_lists_filter_lives_in_the_address(page, server):
    server.upload(relay(), experiment="filters")
    page.goto("/experiments/filters/chains/")
    page.get_by_label("Outcome", exact=True).select_option("fail")
    page.wait_for_url("**/chains/?outcome=fail")
    page.reload()
    expect(page.locator("#count")).to_have_text("1 chain")


def test_the_api_page_lists_the_routes(page):
    page.goto("/api/")
    expect(page.get_by_text("/api/v1/uploads/", exact=True).first).to_be_visible()
