"""A line of what each listed chain's models wrote last."""

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Left, Length, Right

from handoff.models import Call, Chain
from scoring.rules.text import Text
from scoring.values import excerpt

LINE = 200
# Only the ends of an output leave the database. Its answer may follow long reasoning.
_END = 2_000


def last_words(pks: list[int]) -> dict[int, str]:
    """In one query, without reasoning or markup. A chain with no model's call is left out."""
    # `written_by` is stored only where it is not a model.
    spoken = Call.objects.filter(chain=OuterRef("pk")).exclude(details__regex='"written_by": ?"')
    last = Subquery(spoken.order_by("-position").values("pk")[:1])
    calls = Call.objects.filter(pk__in=Chain.objects.filter(pk__in=pks).values(last=last))
    ends = Left("output", _END), Right("output", _END), Length("output")
    return {pk: _line(*parts) for pk, *parts in calls.values_list("chain_id", *ends)}


def _line(start: str, end: str, length: int) -> str:
    rest = end[max(2 * _END - length, 0) :] if length > _END else ""
    answer = Text(start + rest).answer.strip()
    if not answer and length > 2 * _END:
        return "…" + " ".join(end.split())[-LINE:]
    return excerpt(Text(answer[: 3 * LINE]).shown, LINE)
