from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView

from handoff.api import (
    administration,
    chains,
    compare,
    export,
    facts,
    figure,
    labels,
    mappings,
    results,
    reviews,
    runs,
    uploads,
)

urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    *administration.urlpatterns,
    *chains.urlpatterns,
    *compare.urlpatterns,
    *export.urlpatterns,
    *facts.urlpatterns,
    *figure.urlpatterns,
    *labels.urlpatterns,
    *mappings.urlpatterns,
    *results.urlpatterns,
    *reviews.urlpatterns,
    *runs.urlpatterns,
    *uploads.urlpatterns,
]
