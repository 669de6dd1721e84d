from playwright.sync_api import expect

from tests.chains import as_lines, chain


def test_a_figure_is_built_opened_and_saved(page, server):
    runs = [chain(t, c, t == "a", model=m) for t in "abc" for c in "xy" for m in ("big", "wee")]
    server.upload(as_lines(runs[:-1]), experiment="builder")
    page.goto("/experiments/builder/compare/charts/?x=condition")
    page.get_by_label("Colour").select_option("model")
    page.wait_for_url("**colour=model*")
    page.get_by_role("link", name="Heat map").click()
    expect(page.locator("figure table")).to_contain_text("33.3%")

    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as saved:
        page.get_by_role("group", name="One column wide").get_by_text("PDF").click()
    assert saved.value.path().read_bytes().startswith(b"%PDF")
    page.get_by_text("Export", exact=True).click()

    page.get_by_role("link", name="1/2").press("Enter")
    expect(page.locator("#count")).to_have_text("2 chains")


def test_every_dose_is_named_on_a_phone_and_a_title_goes_with_its_factor(page, server):
    doses = [f"{dose}000000" for dose in (5, 10, 20, 40)]
    runs = [chain(f"t{d}", c, factors={"dose": int(d)}) for d in doses for c in "xy"]
    server.upload(as_lines(runs), experiment="doses")
    page.set_viewport_size({"width": 400, "height": 900})
    page.goto("/experiments/doses/compare/charts/?x=dose&scale=linear")
    expect(page.locator(".xtick text:visible")).to_have_text(doses)

    page.get_by_text("Titles", exact=True).click()
    page.get_by_label("Call dose").fill("Word budget")
    page.get_by_label("Call the measure").fill("Accuracy")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".xtitle")).to_have_text("Word budget")
    page.locator("select[name=x]").select_option("condition")
    expect(page.locator(".caption")).to_contain_text("Accuracy by condition.")
    title, tick = (page.locator(part).first.bounding_box() for part in (".axis-title", ".xtick"))
    assert title["y"] >= tick["y"] + tick["height"]
