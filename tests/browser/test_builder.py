from playwright.sync_api import expect

from tests.chains import as_lines, chain


def test_a_figure_is_built_opened_and_saved(page, server):
    runs = [chain(t, c, t == "a", model=m) for t in "abc" for c in "xy" for m in ("big", "wee")]
    server.upload(as_lines(runs[:-1]), experiment="builder")
    page.goto("/experiments/builder/compare/charts/?x=condition")
    page.get_by_label("Colour").select_option("model")
    page.wait_for_url("**colour=model*")
    page.get_by_role("link", name="Heat map").click()
    expect(page.locator(".plot")).to_contain_text("33.3%")

    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as saved:
        page.get_by_role("group", name="One column wide").get_by_text("PDF").click()
    assert saved.value.path().read_bytes().startswith(b"%PDF")
    page.get_by_text("Export", exact=True).click()

    box = page.locator(".heatmap-label", has_text="n=2").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.wait_for_selector(".hovertext")
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(page.locator("#count")).to_have_text("2 chains")
