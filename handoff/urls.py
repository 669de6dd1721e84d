"""Each module of pages lists its own routes."""

from django.urls import include, path

from handoff.access import views as access
from handoff.views import (
    administration,
    chains,
    claims,
    compare,
    editor,
    home,
    live,
    overview,
    report,
    rescoring,
    reviews,
    site,
    spellings,
    survival,
    transcript,
    uploads,
)

handler400 = site.bad_request
urlpatterns = [
    *site.urlpatterns,
    *access.urlpatterns,
    *home.urlpatterns,
    *uploads.urlpatterns,
    *editor.urlpatterns,
    *overview.urlpatterns,
    *compare.urlpatterns,
    *survival.urlpatterns,
    *chains.urlpatterns,
    *transcript.urlpatterns,
    *rescoring.urlpatterns,
    *reviews.urlpatterns,
    *administration.urlpatterns,
    *spellings.urlpatterns,
    *claims.urlpatterns,
    *report.urlpatterns,
    *live.urlpatterns,
    path("api/v1/", include("handoff.api.urls")),
]
