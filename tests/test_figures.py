"""The figure builder: a spec's values, its picture on a page, and its files."""

import csv
import html
import io
import json
import random
import re
import struct
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import pairwise
from itertools import product as crossed
from operator import getitem
from pathlib import Path

import pytest

from handoff.output.charts import paper
from handoff.output.charts.axes import along_numbers
from handoff.output.charts.figure import Axis
from handoff.output.charts.fonts import fonts_for
from handoff.output.charts.geometry import Geometry
from handoff.output.charts.page import drawing
from tests.chains import DAY, as_lines, chain, store, upload_files

pytestmark = pytest.mark.django_db

API, PAGE = "/api/v1/experiments/relay/figure/", "/experiments/relay/"
BUILDER = PAGE + "compare/charts/"
MAPPINGS = Path(__file__).parents[1] / "examples/mappings"
UNDECIDED = [{"name": "tone", "rule": {"type": "unheard of"}}]


@pytest.fixture
def relay():
    """Of 4 tasks, `short` passes one for each hop fewer than 4, and `long` passes them all."""

    def run(task, condition, hops):
        passes = condition == "long" or task >= hops
        made = chain(f"t{task}", condition, passes, factors={"hops": hops})
        made["scores"] = {"quality": task / 4}
        for step, call in enumerate(made["calls"]):
            call |= {"scores": {"overlap": 1 - step / 4}, "tokens_in": 10 * hops, "tokens_out": 0}
        return made

    store([run(*cell) for cell in crossed(range(4), ("short", "long"), (3, 1, 2))])


def shown(client, **query):
    return client.get(BUILDER, query).context["chart"]


def listed(client, href):
    return client.get(href).context["page"].paginator.count


@pytest.mark.parametrize(
    "query, marks",
    [
        ({"x": "condition"}, ["points", "lines", "differences"]),
        ({"x": "hops", "colour": "condition"}, ["lines", "points", "heat"]),
        (
            {"x": "condition", "score": "quality"},
            ["points", "lines", "distribution", "differences"],
        ),
        ({"x": "model", "score": "quality"}, ["distribution", "points"]),
        ({"x": "stage", "score": "overlap"}, ["lines", "points"]),
        ({"x": "tokens", "colour": "hops"}, ["scatter"]),
    ],
)
def test_the_fitting_mark_follows_from_the_choice(client, relay, query, marks):
    assert client.get(API, query).json()["marks"] == marks
    for mark in marks:
        assert shown(client, **query, mark=mark).mark == mark


def test_sender_by_receiver_is_a_heat_map_with_a_gap_where_nothing_ran(client):
    def run(route):
        calls = [{"model": model, "output": "Friday"} for model in route]
        return chain(model=None, calls=calls)

    store([run(route) for route in ("ss", "sl", "ls")])
    figure = shown(client, x="model.B", colour="model.A")
    assert [[cell.heat for cell in row[1:]] for row in figure.grid().rows] == [[1, 1], [1, None]]
    assert "A dash is a cell with no result." in figure.caption


def test_a_line_runs_in_numeric_order_and_its_caption_states_n_and_the_method(client, relay):
    answer = client.get(API, {"x": "hops", "where": "condition=short"}).json()
    rows = [(row["hops"], row["value"], row["count"], row["n"]) for row in answer["rows"]]
    assert rows == [("1", 0.75, 3, 4), ("2", 0.5, 2, 4), ("3", 0.25, 1, 4)]
    assert answer["rows"][1]["low"] == pytest.approx(0.15, abs=0.001)
    assert answer["caption"] == (
        "Pass rate by hops. n = 4 chains for each mark. Intervals are 95% (Wilson). "
        "Chains in all: 12, on 4 tasks. Only chains with condition: short."
    )


@pytest.mark.parametrize(
    "score, means", [("overlap", [1, 0.75, 0.5]), ("check.day", [1, 0.5, 0.5])]
)
def test_a_measure_is_followed_from_stage_to_stage(client, relay, score, means):
    figure = shown(client, x="stage", score=score, where="condition=short")
    assert [(p.x, p.value.value) for p in figure.points] == list(zip("ABC", means, strict=True))
    assert listed(client, figure.points[1].value.href) == 12


def test_facts_are_followed_when_a_figure_needs_them(client, relay):
    query = {"x": "stage", "score": "facts.kept", "where": "condition=short"}
    assert [row["value"] for row in client.get(API, query).json()["rows"]] == [1, 0.5, 0.5]


def test_every_point_opens_exactly_its_chains_under_a_filter(client):
    rng = random.Random(3)

    def run(task):
        fields = rng.choice([{}, {}, {"error": "broke"}, {"checks": UNDECIDED}])
        factors = rng.choice([{}, {"noise": 1}, {"noise": 2}])
        return chain(f"t{task}", rng.choice("abc"), rng.random() < 0.5, factors=factors, **fields)

    store([run(task) for task in range(60)])
    figure = shown(client, x="noise", colour="condition", where=["condition=a", "condition=c"])
    assert (list(figure.x.labels), len(figure.drawn)) == (["1", "2", "(none)"], 6)
    assert [listed(client, p.value.href) for p in figure.drawn] == [p.value.n for p in figure.drawn]


def test_missing_is_not_zero_and_unscored_chains_give_bounds(client):
    open_ = [chain("a", "open", False), chain("b", "open", checks=UNDECIDED)]
    store([*open_, chain("a", "broken", error="timeout")])
    rows = client.get(API, {"x": "condition"}).json()["rows"]
    assert [(r["value"], r["n"], r.get("least"), r.get("most")) for r in rows] == [
        (None, 1, 0, 0.5),
        (None, 0, None, None),
    ]
    figure = shown(client, x="condition")
    plot = drawing(figure).plots[0].json
    assert [trace["x"] for trace in plot["data"][:2]] == [[0, 50, None], [0, None]]
    assert plot["layout"]["yaxis2"]["ticktext"][1] == "no result"
    assert "A hollow mark has unscored chains" in figure.caption
    assert paper.draw(figure, "png", 1).startswith(b"\x89PNG")


def test_claimed_verdicts_are_named_on_the_axis_in_the_caption_and_in_the_data(client):
    store([chain(task, checks=[], claimed={"passed": True}) for task in "ab"])
    figure = shown(client, x="condition")
    assert figure.value_title == "Pass rate (claimed)"
    assert "These verdicts are claimed." in figure.caption
    [row] = csv.DictReader(io.StringIO(client.get(API, {"x": "model", "format": "csv"}).text))
    assert (row["model"], row["n"], row["basis"]) == ("small", "2", "claimed")


def test_too_many_levels_are_cut_to_the_best_and_the_figure_says_so(client):
    calls = ([{"output": "Friday", "tokens_in": 100 - n, "tokens_out": 0}] for n in range(45))
    store([chain("a", f"c{n}", calls=each) for n, each in enumerate(calls)])
    figure = shown(client, x="condition", score="tokens")
    assert (figure.x.title, next(iter(figure.x.labels))) == ("condition (lowest 40 of 45)", "c44")
    assert figure.warnings == ["Only the lowest 40 of 45 levels of condition are drawn."]
    assert figure.value_title == "Mean tokens (lower is better)"


def test_a_distribution_has_its_quartiles(client, relay):
    query = {"x": "condition", "score": "quality", "mark": "distribution"}
    row = client.get(API, query).json()["rows"][0]
    figures = [row[name] for name in ("n", "minimum", "q1", "median", "q3", "maximum")]
    assert figures == [12, 0, 0.1875, 0.375, 0.5625, 0.75]


@pytest.mark.parametrize(
    "query, words",
    [
        ({"x": "colour"}, "There is no factor “colour”"),
        ({"x": "hops", "panel": "hops"}, "already in the figure"),
        ({"x": "hops", "mark": "distribution"}, "These do: points, lines, differences."),
        ({"x": "stage", "score": "quality"}, "not measured at each stage"),
        ({"x": "hops", "format": "gif"}, "one of pdf, svg, png"),
        ({"x": "hops", "where": "condition=none", "format": "pdf"}, "has a result to draw"),
    ],
)
def test_a_spec_that_makes_no_figure_is_refused(client, relay, query, words):
    reply = client.get(API, query)
    assert (reply.status_code, words in reply.json()["detail"]) == (400, True)


def test_the_builder_drops_a_choice_that_no_longer_fits_but_not_a_wrong_name(client, relay):
    figure = shown(client, x="each.stage", score="quality", mark="distribution")
    assert figure.spec.parameters() == {"x": "each.stage", "score": "overlap", "mark": "lines"}
    reply = client.get(BUILDER, {"x": "hops", "score": "qualty"})
    assert (reply.status_code, 'name="panel"' in reply.text) == (400, True)


@pytest.mark.parametrize(
    "page",
    [
        *("", "compare/charts/?by=hops&series=condition", "facts/", "compare/?by=hops"),
        *("compare/?by=hops&baseline=2&score=quality", "compare/?by=hops&pairs=3:1&pairs=1:2"),
    ],
)
def test_a_page_s_chart_opens_as_the_same_figure_in_the_builder(client, relay, page):
    context = client.get(PAGE + page).context
    figure = context["found"]["chart"] if page == "facts/" else context["chart"]
    assert client.get(figure.builder).context["chart"].table.records == figure.table.records


@pytest.mark.parametrize(
    "page, path",
    [
        ("?where=condition=short&where=condition=long", "table"),
        ("table/?by=hops,condition&layout=grid&score=tokens", "table"),
        ("compare/tasks/?by=hops&where=condition=short", "table"),
        ("compare/flips/?by=hops&a=1&b=3", "table"),
        ("facts/", "found.by_level"),
        ("facts/", "checks"),
        ("facts/?fact=day&by=hops", "carried.by_level"),
        ("facts/", "drift.by_level"),
    ],
)
def test_a_shaded_table_opens_in_the_builder_and_downloads_as_a_figure(client, relay, page, path):
    reply = client.get(PAGE + page)
    table = reduce(getitem, path.split("."), reply.context)
    opened = client.get(table.figure.builder).context["chart"]
    assert (opened.mark, opened.table.records) == ("heat", table.figure.table.records)
    links = re.findall(rf'href="([^"]*figure={table.figure.key}&amp;download=txt)"', reply.text)
    assert client.get(html.unescape(links[0])).text == opened.caption + "\n"


def test_a_page_of_tasks_opens_as_those_tasks_with_the_hardest_first(client):
    store(chain(f"t{n}", c, n < 43 and (n != 7 or c == "x")) for n in range(45) for c in "xy")
    pages = [client.get(PAGE + "compare/tasks/", {"page": n}).context["table"] for n in (1, 2)]
    rows = [[cell.text for cell in row] for row in pages[0].rows]
    assert rows[1:3] == [["t44", "✗ fail", "✗ fail"], ["t7", "✓ pass", "✗ fail"]]
    for table in pages:
        opened = client.get(table.figure.builder).context["chart"]
        assert list(opened.colour.labels) == [row[0].text for row in table.rows]
    figure = shown(client, x="condition", colour="task", mark="heat", sort="worst")
    assert figure.warnings == ["Only the lowest 40 of 45 levels of task are drawn."]
    saved = client.get(PAGE + "compare/tasks/", {"table": pages[0].title, "download": "csv"})
    lines = saved.text.splitlines()
    assert (lines[0], len(lines)) == ("task,task (note),x,y", 46)


def test_each_cell_of_a_heat_map_is_a_link_to_its_chains_and_the_better_is_deeper(client, relay):
    reply = client.get(
        BUILDER, {"x": "hops", "colour": "condition", "score": "tokens", "mark": "heat"}
    )
    cells = re.findall(r'--heat: ([\d.]+)"><a href="([^"]+)">(\d+) <small>n=4', reply.text)
    assert [(heat, text) for heat, _, text in cells[:3]] == [
        ("1.000", "30"),
        ("0.500", "60"),
        ("0.000", "90"),
    ]
    assert [listed(client, html.unescape(href)) for _, href, _ in cells] == [4] * 6


def test_the_builder_drops_a_baseline_of_another_factor_and_the_route_refuses_it(client, relay):
    query = {"x": "condition", "mark": "differences", "baseline": "2"}
    assert [point.x for point in shown(client, **query).points] == ["long − short"]
    assert client.get(API, query).status_code == 400


def test_models_that_are_partly_routes_say_so(client):
    def run(route):
        return chain(model=None, calls=[{"model": m, "output": "Friday"} for m in route])

    store([run(route) for route in ("ss", "sl", "ll")])
    note = "A model with “→” is a route, where the model changes from stage to stage."
    for page in ("", "table/?by=model", "compare/differences/?by=model"):
        assert client.get(PAGE + page).text.count(note) == 1, page
    assert note not in client.get(PAGE, {"where": ["model=s", "model=l"]}).text


def test_every_preset_gives_a_figure(client, relay):
    for preset in client.get(BUILDER, {"score": "quality"}).context["presets"]:
        assert client.get(preset.href).context["chart"].drawn, preset.text


def test_a_card_s_menu_gives_its_figure_at_print_size_with_embedded_fonts(client, relay):
    page = client.get(PAGE + "compare/differences/", {"by": "condition"})
    address = f"{PAGE}compare/differences/?by=condition&figure={page.context['chart'].key}"
    assert f"{address}&columns=2&download=svg".replace("&", "&amp;") in page.text
    pdf = client.get(f"{address}&columns=1&download=pdf").content
    assert float(re.search(rb"/MediaBox \[ 0 0 (\S+)", pdf)[1]) == pytest.approx(3.3 * 72)
    assert (b"/FontFile2" in pdf, b"/Type3" in pdf) == (True, False)
    png = client.get(f"{address}&columns=2&download=png").content
    assert struct.unpack(">I", png[16:20]) == (2070,)
    assert client.get(f"{address}&download=txt").text.startswith("Differences by condition. n = 4")
    assert client.get(f"{address}0&download=pdf").status_code == 404


def test_users_text_stays_text_in_print_and_no_character_becomes_a_box(client, recwarn):
    names = [r"$\frac{$ or $5", "_hidden", "Привет", "要約", "\U000f0001\x07"]
    store([chain("a", name, checks=[DAY]) for name in names])
    figure = shown(client, x="model", colour="condition")
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: paper.draw(figure, "svg", 2).decode(), range(2))
    assert first == second
    for text in (r"$\frac{$ or $5", "_hidden", "Привет", "U+F0001 U+0007", "written as U+ codes."):
        assert f"{text} -->" in first
    assert [str(warning.message) for warning in recwarn if "Glyph" in str(warning.message)] == []


def dosed(client, doses, **query):
    store([chain(f"t{dose}", factors={"dose": dose}) for dose in doses])
    return shown(client, x="dose", **query)


@pytest.mark.parametrize(
    "doses, asked, places, words",
    [
        ([1, 10, 100], "", [0, 1, 2], "The scale of dose is logarithmic."),
        ([50, 100, 200, 400], "", [1.699, 2, 2.301, 2.602], "The scale of dose is logarithmic."),
        ([50, 100, 200, 400], "linear", [50, 100, 200, 400], "The scale of dose is linear."),
        ([0, 10, 100], "", [0, 1, 2], "The levels of dose are evenly spaced, not to scale."),
        ([0, 10, 100], "log", [0, 1, 2], "The levels of dose are evenly spaced, not to scale."),
        ([0, 0.7, 1], "", [0, 0.7, 1], "The scale of dose is linear."),
    ],
)
def test_doses_get_a_scale_that_the_caption_names(client, doses, asked, places, words):
    figure = dosed(client, doses, scale=asked)
    axis = drawing(figure).plots[0].json["layout"]["xaxis"]
    assert axis["tickvals"] == pytest.approx(places, abs=0.001)
    assert words in figure.caption


def test_the_user_s_order_of_levels_does_not_change_a_line_of_doses():
    axis = along_numbers(Axis("dose", {"400": "Full", "50": "Tiny", "100": "Short"}))
    assert list(axis.numbers.items()) == [("50", 50), ("100", 100), ("400", 400)]


@pytest.mark.parametrize("scale, name", [("", "{} words"), ("linear", "{} words"), ("", "WWWWW{}")])
def test_printed_doses_are_all_named_and_level_names_stay_apart(client, scale, name):
    figure = dosed(client, [50, 100, 200, 400], scale=scale)
    figure.x.labels.update({level: name.format(level) for level in figure.x.labels})
    with paper.style.context(["default", paper._STYLE]):
        sheet = paper._Printer(Geometry(figure), fonts_for(figure), 1).sheet()
        sheet.draw_without_rendering()
        names = sheet.axes[0].get_xticklabels()
        boxes = [text.get_window_extent() for text in names if not text.get_rotation()]
    assert [" ".join(text.get_text().split()) for text in names] == list(figure.x.labels.values())
    assert not any(left.overlaps(right) for left, right in pairwise(boxes))


def test_the_user_s_titles_are_on_the_page_in_print_and_in_the_caption(client, relay):
    titles = {"x_title": "Hand-offs", "colour_title": "Brief", "score_title": "Accuracy"}
    query = {"x": "hops", "colour": "condition", **titles}
    figure = client.get(shown(client, **query).builder).context["chart"]
    assert figure.caption.startswith("Accuracy by Hand-offs, for each Brief. n = 4")
    assert drawing(figure).plots[0].json["layout"]["xaxis"]["title"]["text"] == "Hand-offs"
    assert list(figure.table.records[0])[:2] == ["condition", "hops"]
    svg = client.get(API, query | {"format": "svg"}).text
    assert [title for title in titles.values() if f"<!-- {title} -->" not in svg] == []
    for wrong in ({"panel_title": "Model"}, {"x_title": "x" * 81}):
        assert client.get(API, query | wrong).status_code == 400


def test_a_title_does_not_outlast_a_measure_that_the_builder_drops(client, relay):
    figure = shown(client, x="each.stage", score="quality", score_title="Quality")
    assert figure.title == "Mean overlap at each stage"


def test_the_command_writes_by_the_suffix_and_prints_the_caption(product, tmp_path):
    (tmp_path / "relay.jsonl").write_bytes(as_lines([chain("a", "x"), chain("a", "y", False)]))
    product.run("import", tmp_path / "relay.jsonl")
    titles = ("--x-title", "Brief", "--score-title", "Accuracy")
    done = product.run(
        "figure", "relay", "--x", "condition", *titles, "--output", tmp_path / "a.PDF"
    )
    assert done.stdout.startswith("Accuracy by Brief. n = 1 chain for")
    assert (tmp_path / "a.PDF").read_bytes().startswith(b"%PDF")


def test_the_table_of_wind_tunnel_is_the_authors(client, shared):
    folder = shared / "corpus/handoff/wind-tunnel/results"
    files = {path.name: path.read_bytes() for path in folder.glob("*_error/*")}
    upload_files(files, mapping=json.loads((MAPPINGS / "wind-tunnel.json").read_text()))
    query = {"x": "condition", "colour": "error_type", "score": "combined_score"}
    ours = {(r["error_type"], r["condition"]): r for r in client.get(API, query).json()["rows"]}
    with (folder / "stats/failure_rates_with_ci.csv").open() as file:
        theirs = list(csv.DictReader(file))
    assert len(theirs) == 12
    for row in theirs:
        point = ours[row["error_type"], row["step_name"]]
        assert (point["n"], point["value"]) == pytest.approx(
            (int(row["n"]), float(row["mean_score"]))
        )
