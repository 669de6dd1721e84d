"""The judge's replies and counts, kept in the database so that all workers share them."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from handoff.judge.client import Endpoint, Judge, Ledger, OverLimit, is_configured
from handoff.models.judge import JudgeAccount, JudgeReply


class StoredLedger(Ledger):
    """With a `job_id`, all the batches of that job draw on one allowance."""

    def __init__(self, job_id: int | None = None) -> None:
        super().__init__()
        self.job_id = job_id

    def recall(self, request: str) -> str | None:
        return JudgeReply.objects.filter(pk=request).values_list("text", flat=True).first()

    def remember(self, request: str, reply: str) -> None:
        JudgeReply.objects.bulk_create([JudgeReply(request, reply)], ignore_conflicts=True)

    @transaction.atomic
    def charge(self, endpoint: Endpoint) -> None:
        now = timezone.now()
        if self.job_id is None:
            super().charge(endpoint)
        else:
            job = _add_call(f"job {self.job_id}")
            endpoint.require_within_run(job.calls, (now - job.opened).total_seconds())
        if _add_call(f"day {now:%Y-%m-%d}").calls > endpoint.calls_a_day:
            raise OverLimit(f"the judge's limit of {endpoint.calls_a_day:,} calls a day is reached")


def configured_judge(
    job_id: int | None = None, go_on: Callable[[], object] = lambda: None
) -> Judge | None:
    """None if the operator has named no endpoint. Never call the result inside a transaction."""
    return Judge(StoredLedger(job_id), go_on) if is_configured() else None


def renew_allowance(job_id: int) -> None:
    JudgeAccount.objects.filter(pk=f"job {job_id}").delete()


def _add_call(name: str) -> JudgeAccount:
    """The row stays locked until the transaction ends, and a refusal rolls the count back."""
    JudgeAccount.objects.bulk_create([JudgeAccount(name)], ignore_conflicts=True)
    JudgeAccount.objects.filter(pk=name).update(calls=F("calls") + 1)
    return JudgeAccount.objects.get(pk=name)
