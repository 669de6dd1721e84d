"""Whether a new value stands where a fact stood. In doubt it does not, and the fact is lost."""

from difflib import SequenceMatcher

from scoring.facts.context import Context, context
from scoring.facts.finding.names import distinctive
from scoring.facts.finding.scan import Mention
from scoring.facts.matching import SMALL, dimension
from scoring.facts.namesakes import is_rival
from scoring.facts.passages import NAMES, QUANTITIES, Passage
from scoring.facts.results import Kind
from scoring.facts.vocabulary.english import ARITHMETIC, stem
from scoring.facts.vocabulary.proper import GIVEN, SITES, TITLES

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
_RATES = frozenset({"each", "per", "apiece"})
_ADDRESSES = (Kind.CODE, Kind.PATH, Kind.URL, Kind.EMAIL)


def family(mention: Mention) -> str:
    """A fact can only change into another of its family."""
    if mention.kind in QUANTITIES:
        return dimension(mention.unit)
    if mention.kind is Kind.DATE and not mention.values[0][1]:
        return "year"
    return Kind.NAME if mention.kind in NAMES else mention.kind


def may_replace(new: Mention, old: Mention) -> bool:
    """A field's bare number may be any amount or code, as in `"budget": 590`."""
    if family(new) == family(old):
        return True
    return not family(new) and not new.noun and old.kind in (*QUANTITIES, Kind.CODE)


def is_miscopied(old: Mention, new: Mention) -> bool:
    """One character of several differs, two are swapped, or the sign is."""
    if old.kind in QUANTITIES and old.amount == -new.amount:
        return True
    a, b = (f"{e.amount:f}" if e.kind in QUANTITIES else str(e.values[0]) for e in (old, new))
    differing = sum(x != y for x, y in zip(a, b, strict=False))
    return len(a) == len(b) > 3 and (differing == 1 or (differing == 2 and sorted(a) == sorted(b)))


def likeness(old: Mention, home: Passage, new: Mention, text: Passage, is_only: bool) -> int:
    """Above 0 if `new` takes the place of `old`, and higher the surer that is.

    `is_only` says that no other fact of the family has gone, and no other value has come.
    """
    was, now = context(home, old), context(text, new)
    shared = len(was.words & now.words)
    sides = _same_side(was, now, 0) + _same_side(was, now, 1)
    is_its_field = _is_field_of(now, was) or _is_field_of(was, now)
    if old.kind in NAMES:
        fits = _name_fits(old, new, was, now, is_only)
    elif _is_a_total(was, now) or (old.kind is Kind.DATE and not dates_differ(old, new)):
        return 0
    elif family(old) != family(new):
        fits = now.is_labelled and was.before[:1] != () and was.before[0] in now.before[:2]
    elif is_only and _fills_the_field(old, home, now):
        fits = True
    elif old.kind is Kind.NUMBER and not old.unit:
        fits = _count_fits(old, new, was, now, sides)
    elif old.kind in _ADDRESSES and _spelling(str(old.values[0]), str(new.values[0])) >= 0.75:
        fits = is_only or shared > 0 or is_miscopied(old, new)
    elif old.unit and old.amount == new.amount and (shared or old.amount > SMALL):
        fits = True  # 62 kg as 62 lb
    elif is_only and (_is_a_slip(old, new) or _is_the_one(old, home, new, text)):
        fits = True
    else:
        nearest = {*was.before[:1], *was.after[:1]} & {*now.before[:1], *now.after[:1]}
        is_relabelled = _differ(was.before, now) and _differ(now.before, was) and not sides
        fits = is_its_field or sides == 2 or (sides == 1 and shared > 1)
        fits = (
            fits or (is_only and bool(nearest)) or shared >= (2 + is_relabelled if is_only else 4)
        )
    return 1 + shared + 2 * (sides + is_its_field) + 3 * bool(old.noun & new.noun) if fits else 0


def _is_a_slip(old: Mention, new: Mention) -> bool:
    """The same digits in another order, or with another unit."""
    return (
        old.kind in QUANTITIES
        and old.amount > 12
        and sorted(str(old.amount)) == sorted(str(new.amount))
    )


def _is_the_one(old: Mention, home: Passage, new: Mention, text: Passage) -> bool:
    """Each text has one value of the family, and the new one stands among the old text's words."""
    if old.kind in _ADDRESSES or not (_is_alone(old, home) and _is_alone(new, text)):
        return False
    around = context(text, new).words
    told = around & home.stems
    return bool(told) and (2 * len(told) >= len(around) or bool(told & context(home, old).words))


def _is_alone(mention: Mention, text: Passage) -> bool:
    name, alike = family(mention), text.by_signature.values()
    return all(e.values == mention.values for e in alike if not e.is_weak and family(e) == name)


def _is_field_of(field: Context, other: Context) -> bool:
    """As "Rent: $900" is of "the rent is $950"."""
    return field.is_labelled and not {*field.before[:1]}.isdisjoint(other.before[:1])


def _is_a_total(was: Context, now: Context) -> bool:
    if _RATES.intersection(was.frame[1][:1]) and not _RATES.intersection(sum(now.frame, ())):
        return not _same_side(was, now, 0) or not _same_side(was, now, 1)
    return bool(_WORKED.intersection(now.before[:2] + now.after[:1]) - was.words)


def _same_side(was: Context, now: Context, side: int) -> bool:
    old, new = (was.after, now.after) if side else (was.before, now.before)
    return bool(old) and old[:1] == new[:1]


def _differ(before: tuple[str, ...], other: Context) -> bool:
    return bool(before) and before[0] not in other.words


def _fills_the_field(old: Mention, home: Passage, now: Context) -> bool:
    if not now.is_labelled or not _FIELDS.get(family(old), frozenset()) & {*now.before[:1]}:
        return False
    return _is_alone(old, home)


def _count_fits(old: Mention, new: Mention, was: Context, now: Context, sides: int) -> bool:
    if old.noun and new.noun:
        more = (was.words & now.words) - old.noun
        return bool(old.noun & new.noun) and (bool(more) or old.noun == new.noun)
    if old.noun or new.noun:
        noun, other = (old.noun, now) if old.noun else (new.noun, was)
        is_its_label = other.is_labelled and not noun.isdisjoint(other.before[:2])
        return is_its_label or (_same_side(was, now, 0) and was.frame[0] == now.frame[0])
    is_same_label = was.frame[0][:1] == now.frame[0][:1] or was.is_labelled or now.is_labelled
    is_framed = was.frame[0][:1] == now.frame[0][:1] and was.frame[1] == now.frame[1] != ()
    return sides == 2 or is_framed or (_same_side(was, now, 0) and is_same_label)


def dates_differ(old: Mention, new: Mention) -> bool:
    """March 2026 is less than 9 March 2026, and not another date."""
    return all(
        any(a and b and a != b for a, b in zip(one, other, strict=True))
        for one in old.values
        for other in new.values
    )


def _name_fits(old: Mention, new: Mention, was: Context, now: Context, is_only: bool) -> bool:
    words, others = old.words, new.words
    common, shared = set(words) & set(others), len(was.words & now.words)
    is_after_the_same = was.frame[0][:1] == now.frame[0][:1]
    if common and is_rival(words, others):
        is_like = len(words) == len(others) == len(common) + 1
        is_in_place = shared > 1 or (shared > 0 and was.frame[0] == now.frame[0])
        return is_like and (is_in_place or bool(distinctive(tuple(common))))
    if common or not distinctive(words) or not distinctive(others):
        return False
    if _spelling(" ".join(words), " ".join(others)) >= 0.8:
        return (shared > 0 or is_only) and not "".join(others).startswith("".join(words))
    if old.kind is Kind.PLACE and shared > 1 and _is_somewhere(new, now):
        return words[-1] not in SITES or others[-1] in SITES
    if old.kind is not new.kind or (words[-1] in SITES) != (others[-1] in SITES):
        return False
    if _is_field_of(now, was) or _is_field_of(was, now):
        return True
    is_framed = is_after_the_same and was.frame[1][:1] == now.frame[1][:1]
    is_led = is_after_the_same and _same_side(was, now, 0)
    if is_led and (
        is_framed or shared > 2 - (was.before[0] in TITLES) or (is_only and old.kind is Kind.PLACE)
    ):
        return True
    return is_framed and shared > (not is_only)


def _is_somewhere(name: Mention, around: Context) -> bool:
    is_led = around.frame[0][:1] in (("from",), ("to",), ("in",), ("at",))
    return is_led and (
        name.kind is Kind.PLACE or (len(name.words) == 1 and name.words[0] not in GIVEN)
    )


def _spelling(one: str, other: str) -> float:
    return SequenceMatcher(None, one[-80:], other[-80:]).ratio()
