"""Sending a CSV file of labels from the Labels tab."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_POST

from handoff.access.gate import author_of
from handoff.errors import BadQuery
from handoff.jobs.labels import import_labels, in_words, source_of
from handoff.views.common.forms import Given, cleaned
from handoff.views.common.scope import Scope


class Sent(forms.Form):
    random = Given()
    remove = Given()


@require_POST
def send_labels(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    if "file" not in request.FILES:
        raise BadQuery("Choose a CSV file of labels.")
    source = source_of(request.FILES.getlist("file")[0])
    sent = cleaned(Sent, request.POST)
    report = import_labels(
        *(scope.experiment, scope.results, scope.rows, source),
        is_random=sent["random"],
        remove=sent["remove"],
        account=author_of(request),
    )
    context = {"report": report, "words": in_words(report), "tab": "reviews"}
    return scope.render(request, "labels/sent.html", context)


urlpatterns = [path("experiments/<str:slug>/notes/labels/", send_labels, name="send-labels")]
