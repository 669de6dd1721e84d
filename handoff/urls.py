"""Each module of pages lists its own routes."""

from django.urls import include, path

from handoff.access import views as access
from handoff.views.checks import claims, rescoring
from handoff.views.compare import prompts
from handoff.views.compare import tab as compare
from handoff.views.experiment import administration, chains, overview, preferences, spellings
from handoff.views.facts import page as facts
from handoff.views.findings import page as findings
from handoff.views.intake import editor, uploads
from handoff.views.labels import files, queue, reviews
from handoff.views.report import page as report
from handoff.views.site import home
from handoff.views.site import status as site
from handoff.views.tracks import live
from handoff.views.transcript import page as transcript

handler400 = site.bad_request
urlpatterns = [
    *site.urlpatterns,
    *access.urlpatterns,
    *home.urlpatterns,
    *uploads.urlpatterns,
    *editor.urlpatterns,
    *overview.urlpatterns,
    *compare.urlpatterns,
    *prompts.urlpatterns,
    *facts.urlpatterns,
    *chains.urlpatterns,
    *transcript.urlpatterns,
    *rescoring.urlpatterns,
    *reviews.urlpatterns,
    *queue.urlpatterns,
    *files.urlpatterns,
    *administration.urlpatterns,
    *preferences.urlpatterns,
    *spellings.urlpatterns,
    *claims.urlpatterns,
    *findings.urlpatterns,
    *report.urlpatterns,
    *live.urlpatterns,
    path("api/v1/", include("handoff.api.urls")),
]
