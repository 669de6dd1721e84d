from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView

from handoff.api import chains, compare, export, results, reviews, runs, survival, uploads

urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    *chains.urlpatterns,
    *compare.urlpatterns,
    *export.urlpatterns,
    *results.urlpatterns,
    *reviews.urlpatterns,
    *runs.urlpatterns,
    *survival.urlpatterns,
    *uploads.urlpatterns,
]
