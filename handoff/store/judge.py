"""The models' replies and the judge's counts, in the database so that all workers share them."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now
from django.utils import timezone

from handoff.judge.endpoint import Endpoint, OverLimit
from handoff.judge.ledger import Ledger
from handoff.models.judge import JudgeAccount, JudgeCaller, JudgeReply

# A cancel kills its process, which then cannot give its share back.
GONE_AFTER = timedelta(seconds=15)


class StoredLedger(Ledger):
    """With a `job_id`, all the batches of that job draw on one allowance."""

    def __init__(self, job_id: int | None = None) -> None:
        super().__init__()
        self.job_id = job_id
        self._caller: int | None = None

    def recall(self, request: str) -> str | None:
        return JudgeReply.objects.filter(pk=request).values_list("text", flat=True).first()

    def remember(self, replies: dict[str, str]) -> None:
        JudgeReply.objects.bulk_create(
            # In one order, so that two workers cannot each wait for the other's row.
            [JudgeReply(request, reply) for request, reply in sorted(replies.items())],
            update_conflicts=True,
            unique_fields=["request"],
            update_fields=["text"],
        )

    @transaction.atomic
    def charge(self, endpoint: Endpoint) -> None:
        if self.job_id is None:
            super().charge(endpoint)
        else:
            job = _locked(f"job {self.job_id}", 1)
            endpoint.require_within_run(job.calls, (timezone.now() - job.opened).total_seconds())
            self.calls = job.calls
        if _locked(_today(), 1).calls > endpoint.calls_a_day:
            raise OverLimit(f"the judge's limit of {endpoint.calls_a_day:,} calls a day is reached")

    @transaction.atomic
    def share(self, endpoint: Endpoint, flying: int) -> int:
        """Even shares, in order of arrival. Those that a person waits for come before batches."""
        # So that only one caller at a time takes what is free.
        _locked("shares", 0)
        JudgeCaller.objects.filter(seen__lt=Now() - GONE_AFTER).delete()
        callers = JudgeCaller.objects.filter(endpoint=endpoint.name)
        if not callers.filter(pk=self._caller or 0).exists():
            is_awaited = self.job_id is None
            self._caller = callers.create(
                endpoint=endpoint.name, is_awaited=is_awaited, seen=Now()
            ).pk
        assert self._caller is not None
        held = dict(callers.order_by("-is_awaited", "pk").values_list("pk", "calls"))
        each, spare = divmod(endpoint.at_once, len(held))
        fair = each + (list(held).index(self._caller) < spare)
        free = endpoint.at_once - sum(held.values()) + held[self._caller]
        share = max(min(fair, free), 0)
        callers.filter(pk=self._caller).update(calls=max(share, flying), seen=Now())
        return share

    def leave(self) -> None:
        JudgeCaller.objects.filter(pk=self._caller or 0).delete()


def calls_today() -> int:
    return JudgeAccount.objects.filter(pk=_today()).values_list("calls", flat=True).first() or 0


def renew_allowance(job_id: int) -> None:
    JudgeAccount.objects.filter(pk=f"job {job_id}").delete()


def _today() -> str:
    return f"day {timezone.now():%Y-%m-%d}"


def _locked(name: str, more_calls: int) -> JudgeAccount:
    """The row stays locked until the transaction ends, and a refusal rolls the count back."""
    JudgeAccount.objects.bulk_create([JudgeAccount(name)], ignore_conflicts=True)
    JudgeAccount.objects.filter(pk=name).update(calls=F("calls") + more_calls)
    return JudgeAccount.objects.get(pk=name)
