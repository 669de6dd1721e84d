from playwright.sync_api import expect

from tests.chains import as_lines, chain
from tests.test_following import ORDER, relay
from tests.test_prompts import BRIEF, EXACT
from tests.test_prompts import relay as prompted

DAY = {"name": "day", "rule": {"type": "contains", "value": "Tuesday"}, "carried": True}


def first_page(server, name, chains):
    server.upload(as_lines(chains), experiment=name)
    return server.http.get(f"/api/v1/experiments/{name}/chains/").json()["results"][0]["page"]


def test_selected_text_is_followed_kept_as_a_check_and_undone(page, server):
    chains = [relay(ORDER, "saplings, forty"), relay(ORDER, "Trees.", condition="short")]
    page.goto(first_page(server, "selected-text", chains))
    follow = page.get_by_role("button", name="Follow this")
    page.locator("h1").dblclick(position={"x": 9, "y": 9})
    expect(follow).to_be_hidden()
    page.locator(".wrote .passage").last.dblclick(position={"x": 9, "y": 9})
    follow.click()
    expect(page.locator("#following")).to_contain_text("It reaches the end in 1 of 2")
    page.get_by_role("button", name="Keep as a check on 2 chains").click()
    expect(page.locator("#keeping")).to_contain_text("Kept as the check “saplings”")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Keep as a check")).to_be_visible()

    page.wait_for_load_state()
    page.locator(".wrote .passage").last.click(click_count=3, position={"x": 9, "y": 9})
    expect(follow).to_be_visible()
    page.keyboard.press("f")
    expect(page.get_by_role("heading", name="Following “saplings, forty”")).to_be_visible()
    page.get_by_label("Text to follow").fill("orchard")
    page.keyboard.press("Enter")
    expect(page.locator("#following")).to_contain_text("It reaches the end in 0 of 2")


def test_a_click_in_the_strip_shows_the_sentence_in_each_stage(page, server):
    long = "More words follow here.\n" * 80 + ORDER
    page.goto(first_page(server, "strip-click", [relay(long, long, long, checks=[DAY])]))
    page.locator("#strip tr", has_text="contains").locator(".hop a").nth(1).click()
    page.wait_for_url("**follow=day**")
    for stage in page.locator(".stage .wrote").all():
        expect(stage.locator(".sentence").first).to_have_text("Deliver them on")
        expect(stage.locator(".sentence").first).to_be_in_viewport()


def test_a_long_chain_is_scrolled_to_its_first_loss(page, server):
    outputs = [ORDER] * 8 + [ORDER.replace("on Tuesday", "soon")] * 2
    page.goto(first_page(server, "first-loss", [relay(*outputs, checks=[DAY])]))
    for call in (7, 8):
        expect(page.locator(f"#call-{call} header")).to_be_in_viewport(ratio=1)


def test_the_hops_that_are_compared_stand_in_the_address(page, server):
    page.goto(first_page(server, "two-hops", [chain(passes=False)]))
    page.get_by_role("link", name="Compare two hops").click()
    page.wait_for_url("**/?before=0&after=3#diff")
    page.get_by_label("The later hop").select_option("A")
    page.wait_for_url("**/?before=0&after=1#diff")
    expect(page.locator("#diff h3")).to_have_text(["The source", "A"])


def test_compare_warns_of_a_condition_with_two_prompts(page, server):
    for chains in (prompted("a", BRIEF) + prompted("b", BRIEF), prompted("a", EXACT, repeat=1)):
        server.upload(as_lines(chains), experiment="two-prompts")
    page.goto("/experiments/two-prompts/compare/")
    expect(page.locator("#mixed-prompts")).to_contain_text("Condition a mixes 2 versions")
    expect(page.locator("#prompts ins")).to_have_text("exact")
