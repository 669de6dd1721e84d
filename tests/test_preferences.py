import pytest

from handoff.views.experiment.preference_forms import key
from tests.chains import chain, finish_jobs, store, table_rows, upload_files

pytestmark = pytest.mark.django_db

API, PAGE = "/api/v1/experiments/relay/", "/experiments/relay/"
SETTINGS = PAGE + "settings/results/"
DRIFT = {"raw": 3.0, "sum": 5.0, "tpl": 1.0}


@pytest.fixture(autouse=True)
def relay():
    store(
        [
            chain(f"t{t}", c, scores={"drift": d + t / 10})
            for t in range(8)
            for c, d in DRIFT.items()
        ]
    )


def opened(client, factor=None, page=None):
    """The page's fields as a browser would send them, and a way to send them with changes."""
    sent, prefixes = {}, {}
    for form, seen in (page or client.get(SETTINGS)).context["forms"]:
        prefixes[getattr(form, "factor", None)] = form.prefix
        sent |= {field.html_name: "" if field.value() is None else field.value() for field in form}
        sent |= {f"seen-{form.prefix}": seen, f"shown-{form.prefix}": form.shown()}

    def save(also=None, **changes):
        typed = {
            "-".join([prefixes[section], name.split("_")[0], *map(key, name.split("_")[1:])]): value
            for section, fields in {factor: changes, **(also or {})}.items()
            for name, value in fields.items()
        }
        return client.post(SETTINGS, sent | typed)

    return save


def pairs(client, **query):
    return [(c["a"], c["b"]) for c in client.get(API + "compare/", query).json()["comparisons"]]


def test_pages_and_the_gate_follow_the_primary_measure_and_its_direction(client):
    assert opened(client)(measure="drift", better_drift="lower").status_code == 302
    assert client.get(PAGE).context["answer"].headline.startswith("tpl is the best condition")
    gate = {"pairs": "raw:sum", "fail_on_regression": "true"}
    assert client.get(API + "compare/", gate).status_code == 409
    assert client.get(API + "compare/", gate | {"score": "outcome"}).status_code == 200


def test_a_range_bounds_intervals_and_must_hold_the_values(client):
    refused = opened(client)(least_drift=2)
    assert "must hold its values, 1 to 5.7" in refused.text
    opened(client)(least_drift=1)
    query = {"by": "condition", "where": ["task=t0", "task=t1"]}
    assert client.get(API + "table/", query).json()["rows"][2]["scores"]["drift"]["low"] == 1


def test_the_baseline_holds_until_pairs_or_another_are_asked_for(client):
    opened(client, "condition")(baseline="tpl")
    assert pairs(client) == [("tpl", "raw"), ("tpl", "sum")]
    assert pairs(client, pairs="raw:sum") == pairs(client, where=["condition=raw", "condition=sum"])
    assert len(pairs(client, baseline="(all pairs)")) == 3
    detail = client.get(PAGE, {"score": "drift"}).context["answer"].detail
    assert detail.startswith("Its gap to the baseline tpl is real: 4 on the same 8 tasks")


def test_pages_show_names_and_order_while_json_and_filters_keep_stored_names(client):
    opened(client, "condition")(label_tpl="<Template>", place_tpl=1)
    assert [row["condition"] for row in table_rows()] == ["tpl", "raw", "sum"]
    first = client.get(PAGE + "table/", {"by": "condition"}).context["table"].rows[0][0]
    assert (first.text, first.href) == ("<Template>", PAGE + "chains/?where=condition%3Dtpl")
    for page in ("", "compare/", "compare/tasks/", "compare/fate/", "report/"):
        assert b"&lt;Template&gt;" in client.get(PAGE + page).getvalue()
    opened(client, "condition")(label_tpl="", place_tpl="", place_raw="", place_sum="")
    assert [row["condition"] for row in table_rows()] == ["raw", "sum", "tpl"]
    assert "Template" not in client.get(PAGE).text


def test_two_levels_cannot_be_shown_alike(client):
    refused = opened(client, "condition")(label_tpl="raw")
    assert (refused.status_code, "would both be shown as" in refused.text) == (400, True)


def test_a_stale_tab_overwrites_nothing_and_keeps_what_was_typed(client):
    mine, theirs, other = opened(client, "condition"), opened(client, "condition"), opened(client)
    assert [theirs(label_raw="Theirs").status_code for _ in range(2)] == [302, 302]
    refused = mine(label_raw="Mine")
    assert (refused.status_code, 'value="Mine"' in refused.text) == (409, True)
    assert other(measure="drift").status_code == 302
    assert "Theirs" in client.get(PAGE).text
    opened(client, page=refused)()
    assert "Mine" in client.get(PAGE).text


def test_one_save_takes_every_section_or_none(client):
    levels = {"condition": {"label_tpl": "Template"}, "model": {"label_small": "Little"}}
    refused = opened(client)(levels, measure="drift", least_drift=2)
    assert (refused.status_code, "Template" in client.get(PAGE).text) == (400, False)
    assert opened(client, page=refused)(least_drift=0).status_code == 302
    page = client.get(PAGE)
    assert page.context["answer"].headline.startswith("sum has the highest mean drift")
    assert "Template" in page.text
    assert 'value="Little"' in client.get(SETTINGS).text


def test_the_rest_is_kept_when_an_edited_factor_has_gone(client):
    upload = store([chain("t0", factors={"hops": 2})])
    save = opened(client, "hops")
    client.delete(f"/api/v1/uploads/{upload.pk}/")
    finish_jobs()
    refused = save({"condition": {"label_raw": "Mine"}}, label_2="Two")
    assert refused.status_code == 409
    opened(client, page=refused)()
    assert "Mine" in client.get(PAGE).text


def test_a_tab_from_before_more_levels_came_still_means_its_own(client):
    store([chain("t0", factors={"hops": hops}) for hops in (2, 3)])
    save = opened(client, "hops")
    store([chain("t0", factors={"hops": 1})])
    save(label_2="Two")
    table = client.get(PAGE + "table/", {"by": "hops"}).context["table"]
    assert [row[0].text for row in table.rows] == ["1", "Two", "3", "(none)"]


def test_preferences_survive_export_and_import(client):
    opened(client)(measure="drift", better_drift="lower")
    opened(client, "condition")(baseline="raw", label_tpl="Template", place_tpl=1)
    upload_files({"export.json": client.get(API + "export/").getvalue()}, "copy")
    found, copied = (client.get(p).context["answer"] for p in (PAGE, "/experiments/copy/"))
    assert (copied.headline, copied.detail) == (found.headline, found.detail)
    assert copied.headline.startswith("Template has the lowest mean drift")
    assert table_rows("copy") == table_rows()
