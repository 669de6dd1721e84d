"""The report's route."""

from django.http import HttpRequest, HttpResponseBase
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.output.attachments import attachment
from handoff.views.common.scope import Scope
from handoff.views.report.document import report


@require_safe
def download(request: HttpRequest, slug: str) -> HttpResponseBase:
    scope = Scope.of(request, slug)
    return attachment(report(scope, request.GET), f"{scope.experiment.slug} report", "html")


urlpatterns = [path("experiments/<str:slug>/report/", download, name="report")]
