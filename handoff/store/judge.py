"""The models' replies and the judge's counts, in the database so that all workers share them."""

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from handoff.judge.endpoint import Endpoint, OverLimit
from handoff.judge.ledger import Ledger
from handoff.models.judge import JudgeAccount, JudgeReply


class StoredLedger(Ledger):
    """With a `job_id`, all the batches of that job draw on one allowance."""

    def __init__(self, job_id: int | None = None) -> None:
        super().__init__()
        self.job_id = job_id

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
            job = _add_call(f"job {self.job_id}")
            endpoint.require_within_run(job.calls, (timezone.now() - job.opened).total_seconds())
        if _add_call(_today()).calls > endpoint.calls_a_day:
            raise OverLimit(f"the judge's limit of {endpoint.calls_a_day:,} calls a day is reached")


def calls_today() -> int:
    return JudgeAccount.objects.filter(pk=_today()).values_list("calls", flat=True).first() or 0


def renew_allowance(job_id: int) -> None:
    JudgeAccount.objects.filter(pk=f"job {job_id}").delete()


def _today() -> str:
    return f"day {timezone.now():%Y-%m-%d}"


def _add_call(name: str) -> JudgeAccount:
    """The row stays locked until the transaction ends, and a refusal rolls the count back."""
    JudgeAccount.objects.bulk_create([JudgeAccount(name)], ignore_conflicts=True)
    JudgeAccount.objects.filter(pk=name).update(calls=F("calls") + 1)
    return JudgeAccount.objects.get(pk=name)
