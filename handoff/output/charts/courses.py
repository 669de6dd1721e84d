"""What is measured along a chain's stages, or over k tries: a curve for each group of chains."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field, replace

from handoff.errors import BadQuery
from handoff.output import display
from handoff.output.charts.spec import Misfit
from handoff.output.table import Value
from handoff.output.tables.groups import reliability_value
from handoff.queries import drift, measures
from handoff.queries.facts.measured import KEPT
from handoff.queries.facts.spots import Spot
from handoff.queries.facts.stored import Stored, has_texts, whole
from handoff.queries.facts.tallies import NEEDLESS, Found, Tally
from handoff.queries.groups import Group
from handoff.queries.subset import Subset
from handoff.queries.survival import Carried, key_of, model_labelled
from scoring.preferences import Better, Scale
from scoring.statistics.units import Codes
from scoring.survival import Event
from scoring.survival_words import event_name

# By stage, in the order that they ran.
Curve = dict[str, Value]
ALL_CARRIED = f"{measures.CHECK}*"
_MAX_OFFERED = 300


@dataclass(frozen=True)
class Course:
    score: str
    quantity: str
    unit: display.Unit
    # What each n counts, and how the intervals are made.
    counted: str
    method: str
    # The chains that have it.
    rows: Codes
    curve: Callable[[Group], Curve]
    better: Better | None = "higher"
    notes: tuple[str, ...] = ()
    # The checks that it pools, with their labels, and a group's curves for some of them.
    checks: dict[str, str] = field(default_factory=dict)
    of_each: Callable[[Group, Container[str]], Iterable[tuple[str, Curve]]] = lambda *_: ()


def choices(scope: Subset) -> dict[str, str]:
    """The measures that these chains have at each stage, with their words in a picker."""
    checks = Carried.of(scope.results, scope.rows).facts[:_MAX_OFFERED]
    offered = {KEPT: "Facts: kept"} if has_texts(scope.results) else {}
    offered |= {ALL_CARRIED: "All carried checks"} if len(checks) > 1 else {}
    offered |= {measures.CHECK + name: f"Check: {name}" for name in checks}
    return {name: name for name in drift.score_names(scope.results, scope.rows)} | offered


def over_stages(scope: Subset, asked: str) -> Course:
    offered, carried = choices(scope), Carried.of(scope.results, scope.rows)
    if not offered:
        raise BadQuery("These chains have nothing that is measured at each stage.")
    score = asked or next(iter(offered))
    if score in drift.score_names(scope.results, scope.results.everything):
        return of_score(scope, score)
    if score == KEPT:
        return of_facts(scope, whole(scope.results))
    if score.startswith(measures.CHECK) and score[len(measures.CHECK) :] in carried.trails.facts:
        return of_checks(scope, carried.only(score[len(measures.CHECK) :]))
    if score == ALL_CARRIED:
        return of_checks(scope, carried)
    known = ", ".join(list(offered)[:20])
    message = f"“{score}” is not measured at each stage. These are: {known}."
    is_measure = score in measures.names(scope.results, scope.results.everything)
    raise Misfit("score", message) if is_measure else BadQuery(message)


def of_score(scope: Subset, score: str) -> Course:
    def curve(group: Group) -> Curve:
        return {
            point.stage: Value.of(
                point.estimate,
                display.NUMBER,
                href=_list_url(scope, group.levels, "drift-chains", score=score, stage=point.stage),
            )
            for point in drift.points(scope.results, group.rows, score)
        }

    rows = drift.rows_with(scope.results, scope.rows, score)
    better = scope.results.preferences.scales.get(score, Scale()).better
    method = "t, by task where there are several"
    return Course(score, f"Mean {score}", display.NUMBER, "chains", method, rows, curve, better)


def of_facts(scope: Subset, stored: Stored) -> Course:
    def curve(group: Group) -> Curve:
        return {
            hop.name: kept(hop, _list_url(scope, group.levels, "facts-chains", show=str(spot)))
            for hop in Found.of(scope.results, stored, group.rows).hops
            for spot in [Spot("followed", stage=hop.name)]
        }

    found = Found.of(scope.results, stored, scope.rows)
    notes = tuple(f"In {n:,} of them, {found.caveat(t)}." for t, n in found.traits.items())
    notes += (NEEDLESS,) * found.are_needless
    method = "t on the chains' shares, by task where there are several, or Wilson where all agree"
    quantity = "Source facts still there"
    return Course(KEPT, quantity, display.SHARE, "facts", method, found.rows, curve, notes=notes)


def kept(tally: Tally, href: str) -> Value:
    e, n = tally.estimate, tally.count("followed")
    figures = n, tally.count("kept"), e.low, e.high
    return Value(e.mean, display.SHARE, *figures, href=href if n else "", tints=(0, 1))


def of_checks(scope: Subset, carried: Carried) -> Course:
    def part(group: Group) -> Carried:
        if not group.levels:
            return carried
        own = replace(Carried.of(scope.results, group.rows), levels=group.levels)
        return own.only(carried.fact) if carried.fact else own

    def of_each(group: Group, names: Container[str]) -> Iterable[tuple[str, Curve]]:
        return ((c.fact, held(scope, c)) for c in part(group).by_fact if c.fact in names)

    score = measures.CHECK + carried.fact if carried.fact else ALL_CARRIED
    quantity = (
        f"{carried.fact or 'Carried checks'}: {event_name(Event.HELD, carried.is_forbidding)}"
    )
    method = "Wilson, clustered by task"
    return Course(
        *(score, quantity, display.SHARE, "checks", method, carried.rows),
        curve=lambda group: held(scope, part(group)),
        checks={name: check_label(carried, name) for name in carried.facts},
        of_each=of_each,
    )


def check_label(carried: Carried, name: str) -> str:
    return name + " (kept out)" * (name in carried.trails.forbidding)


def held(scope: Subset, carried: Carried) -> Curve:
    basis = carried_basis(carried)
    return {
        tally.stage: Value(
            *(e.mean, display.SHARE, tally.n, tally.count(Event.HELD), e.low, e.high),
            basis=basis,
            href=carried_url(scope, carried, tally.stage),
            tints=(0, 1),
        )
        for tally in carried.tallies
        for e in [tally.estimate]
    }


def carried_url(scope: Subset, carried: Carried, stage: str, event: Event = Event.REACHED) -> str:
    query = {"fact": carried.fact, "stage": stage, "show": key_of(event)}
    return _list_url(scope, carried.levels, "survival-chains", **query)


def carried_basis(carried: Carried) -> str:
    judged = model_labelled(carried)
    return "partly " * (len(judged) < len(carried.facts)) + "model-labelled" if judged else ""


def over_tries(scope: Subset, asked: str) -> Course:
    if asked not in ("", "outcome", measures.OUTCOME):
        raise Misfit("score", f"Over k tries, the measure is the outcome, not “{asked}”.")

    def curve(group: Group) -> Curve:
        return {str(k): reliability_value(scope, group, k) for k in range(1, group.most_tries + 1)}

    quantity = "All k tries pass"
    return Course(measures.OUTCOME, quantity, display.SHARE, "tasks", "", scope.rows, curve)


def _list_url(scope: Subset, levels: dict[str, str], page: str, **query: str) -> str:
    """The lists by stage are of one experiment, so several share a plain list of chains."""
    within = scope.within(levels)
    return within.url(page, **query) if len(scope.results.slugs) == 1 else within.chains_url()
