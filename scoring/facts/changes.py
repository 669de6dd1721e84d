"""Whether a new value stands where a fact stood. In doubt it does not, and the fact is lost."""

from difflib import SequenceMatcher

from scoring.facts.context import Context, context
from scoring.facts.finding.names import distinctive
from scoring.facts.finding.scan import Mention
from scoring.facts.matching import dimension, is_rival
from scoring.facts.passages import NAMES, QUANTITIES, Passage
from scoring.facts.results import Kind
from scoring.facts.vocabulary.english import ARITHMETIC, stem
from scoring.facts.vocabulary.proper import SITES

# Labels that say no more than the kind does, so that they fit a text's only value of that kind.
_FIELDS = {
    family: frozenset(map(stem, labels.split()))
    for family, labels in {
        "": "quantity qty count number",
        "money": "budget amount cost",
        Kind.DATE: "date day when deadline",
        Kind.WEEKDAY: "day weekday when date deadline",
        Kind.TIME: "time when",
        Kind.CODE: "code",
    }.items()
}
_WORKED = frozenset(map(stem, ARITHMETIC))
_ADDRESSES = (Kind.CODE, Kind.PATH, Kind.URL, Kind.EMAIL)


def family(mention: Mention) -> str:
    """A fact can only change into another of its family."""
    if mention.kind in QUANTITIES:
        return dimension(mention.unit)
    return Kind.NAME if mention.kind in NAMES else mention.kind


def likeness(old: Mention, home: Passage, new: Mention, text: Passage, is_only: bool) -> int:
    """Above 0 if `new` takes the place of `old`, and higher the surer that is.

    `is_only` says that no other fact of the family has gone, and no other value has come.
    """
    was, now = context(home, old), context(text, new)
    shared = len(was.words & now.words)
    sides = _same_side(was, now, 0) + _same_side(was, now, 1)
    if old.kind in NAMES:
        fits = _name_fits(old, new, was, now, shared)
    elif _is_a_total(was, now) or (old.kind is Kind.DATE and not _dates_differ(old, new)):
        return 0
    elif is_only and _fills_the_field(old, home, now):
        fits = True
    elif old.kind is Kind.NUMBER and not old.unit:
        fits = _count_fits(old, new, was, now, sides)
    elif old.kind in _ADDRESSES and _spelling(str(old.values[0]), str(new.values[0])) >= 0.75:
        fits = is_only or shared > 0
    else:
        nearest = {*was.before[:1], *was.after[:1]} & {*now.before[:1], *now.after[:1]}
        is_relabelled = _differ(was.before, now) and _differ(now.before, was) and not sides
        fits = sides == 2 or (is_only and bool(nearest)) or (sides == 1 and shared > 1)
        fits = fits or (shared >= (2 if is_only else 4) and not (is_relabelled and shared < 3))
    return 1 + shared + 2 * sides + 3 * bool(old.noun & new.noun) if fits else 0


def _is_a_total(was: Context, now: Context) -> bool:
    return bool(_WORKED.intersection(now.before[:2] + now.after[:1]) - was.words)


def _same_side(was: Context, now: Context, side: int) -> bool:
    return bool(was[side]) and was[side][:1] == now[side][:1]


def _differ(before: tuple[str, ...], other: Context) -> bool:
    return bool(before) and before[0] not in other.words


def _fills_the_field(old: Mention, home: Passage, now: Context) -> bool:
    if not now.is_labelled or not _FIELDS.get(family(old), frozenset()) & {*now.before[:1]}:
        return False
    alike = (each for each in home.mentions if not each.is_weak and family(each) == family(old))
    return all(each.values == old.values for each in alike)


def _count_fits(old: Mention, new: Mention, was: Context, now: Context, sides: int) -> bool:
    if old.noun and new.noun:
        more = (was.words & now.words) - old.noun
        return bool(old.noun & new.noun) and (bool(more) or old.noun == new.noun)
    if old.noun or new.noun:
        noun, other = (old.noun, now) if old.noun else (new.noun, was)
        is_its_label = other.is_labelled and not noun.isdisjoint(other.before[:2])
        return is_its_label or (_same_side(was, now, 0) and was.frame[0] == now.frame[0])
    is_same_label = was.frame[0][:1] == now.frame[0][:1] or was.is_labelled or now.is_labelled
    return sides == 2 or (_same_side(was, now, 0) and is_same_label)


def _dates_differ(old: Mention, new: Mention) -> bool:
    """March 2026 is less than 9 March 2026, and not another date."""
    return all(
        any(a and b and a != b for a, b in zip(one, other, strict=True))
        for one in old.dates
        for other in new.dates
    )


def _name_fits(old: Mention, new: Mention, was: Context, now: Context, shared: int) -> bool:
    words, others = old.words, new.words
    common = set(words) & set(others)
    if common and is_rival(words, others):
        is_like = len(words) == len(others) == len(common) + 1
        return is_like and (shared > 1 or bool(distinctive(tuple(common))))
    if common or not distinctive(words) or not distinctive(others):
        return False
    if _spelling(" ".join(words), " ".join(others)) >= 0.8:
        return shared > 0 and not "".join(others).startswith("".join(words))
    if old.kind is not new.kind or (words[-1] in SITES) != (others[-1] in SITES):
        return False
    if was.is_labelled and now.is_labelled:
        return _same_side(was, now, 0)
    is_framed = was.frame[0][:1] == now.frame[0][:1] and was.frame[1][:1] == now.frame[1][:1]
    is_led = was.frame[0] == now.frame[0] and _same_side(was, now, 0)
    return (shared > 1 and (is_framed or (is_led and shared > 2))) or (is_framed and is_led)


def _spelling(one: str, other: str) -> float:
    return SequenceMatcher(None, one[-80:], other[-80:]).ratio()
