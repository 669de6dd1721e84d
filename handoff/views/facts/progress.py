"""Starting to follow an experiment's facts from a page, and showing how far that is."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from handoff.errors import Unfollowed
from handoff.jobs import facts as jobs
from handoff.jobs import queue, runner
from handoff.models import Experiment, Job
from handoff.queries import experiments, survival
from handoff.queries.facts import stored as facts
from handoff.queries.facts.stored import Stored
from handoff.queries.facts.tallies import Found
from handoff.queries.jobs import arriving
from handoff.queries.results import Results, load
from handoff.views.common.forms import Given, Text, cleaned
from handoff.views.common.scope import Scope
from handoff.views.facts import found

# Of a larger experiment, only the tab or a measure starts the work.
LARGE_CHAINS = 5_000


class JobForm(forms.Form):
    next = Text()
    resume = Given()


def begun(scope: Scope) -> tuple[Stored, dict[str, Any] | None]:
    """The facts so far and, where some are missing, how the work on them stands."""
    job = _job_for(scope.experiment, scope.results)
    # Taken before the facts are read, so that an open page misses no batch.
    _ = scope.stamp
    stored = facts.so_far(scope.results)
    return stored, _standing(job) if job and stored.missing.any() else None


def sentence(scope: Scope) -> dict[str, Any] | None:
    """For the overview, which asks again by itself for what is not at hand."""
    if not facts.has_texts(scope.results):
        return {"href": scope.url("facts")} if survival.has_any(scope.results) else None
    _ = scope.stamp
    if len(scope.results) <= LARGE_CHAINS and (stored := facts.at_hand(scope.results)):
        return _sentence(scope, stored)
    return {"href": scope.url("facts"), "ask": scope.url("facts-sentence")}


@require_safe
def late_sentence(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    # While chains are arriving, it may yet be large.
    if len(scope.results) <= LARGE_CHAINS and not arriving(scope.experiment):
        _job_for(scope.experiment, scope.results)
    stored = facts.at_hand(scope.results)
    said = _sentence(scope, stored) if stored else {"href": scope.url("facts")}
    return render(request, "facts/sentence.html", {"facts_sentence": said})


@require_POST
def stop_or_resume(request: HttpRequest, slug: str) -> HttpResponse:
    experiment, asked = experiments.find(slug), cleaned(JobForm, request.POST)
    if asked["resume"]:
        jobs.start(experiment.pk)
    elif job := jobs.latest(experiment.pk):
        queue.cancel(job)
    back = asked["next"]
    is_ours = url_has_allowed_host_and_scheme(back, allowed_hosts=None) and back.startswith("/")
    return redirect(back if is_ours else reverse("facts", args=[slug]))


class WaitingMiddleware(MiddlewareMixin):
    """A page that needs every chain's facts shows the work on them, and then itself."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Unfollowed) or request.resolver_match is None:
            return None
        for experiment in Experiment.objects.filter(pk__in=error.experiment_ids):
            if job := _job_for(experiment, load(experiment)):
                standing = _standing(job)
                context = {"experiment": experiment, "progress": standing}
                page = render(request, "facts/waiting.html", context, status=202)
                if request.method == "GET" and not standing["is_stopped"]:
                    page["Refresh"] = "1"
                return page
        view, args, kwargs = request.resolver_match
        response: HttpResponse = view(request, *args, **kwargs)
        return response


def _job_for(experiment: Experiment, results: Results) -> Job | None:
    """None once nothing is missing. A job that someone stopped stays stopped."""
    missing = results.pks[facts.so_far(results).missing]
    job = jobs.latest(experiment.pk) if missing.size else None
    if not missing.size or (job and job.state != Job.State.DONE):
        return job
    job = jobs.start(experiment.pk)
    if jobs.is_brief(missing[: jobs.FEWEST_CHAINS + 1].tolist()):
        runner.run_to_end(job)
    return job if facts.so_far(results).missing.any() else None


def _standing(job: Job) -> dict[str, Any]:
    done, total = queue.progress(job)
    return {
        "is_stopped": job.state in (Job.State.FAILED, Job.State.CANCELLED),
        "error": job.error,
        "done": done,
        "total": total,
        "has_worker": job.state == Job.State.RUNNING or queue.live_workers().exists(),
    }


def _sentence(scope: Scope, stored: Stored) -> dict[str, Any]:
    counted = Found.of(scope.results, stored, scope.rows)
    if not counted.end.count("followed"):
        return {"href": scope.url("facts")} if survival.has_any(scope.results) else {}
    return {"lead": found.lead(scope, counted), "href": scope.url("facts")}


urlpatterns = [
    path("experiments/<str:slug>/facts/sentence/", late_sentence, name="facts-sentence"),
    path("experiments/<str:slug>/facts/job/", stop_or_resume, name="facts-job"),
]
