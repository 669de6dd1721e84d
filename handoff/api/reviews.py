"""Reviewers' notes, tags and verdicts."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from handoff.access.gate import author_of
from handoff.api.results import subset
from handoff.api.serializers import REFUSALS, FilterQuery, Plain, name
from handoff.queries import experiments, reviews
from handoff.queries.results import load
from handoff.store.reviews import save


class Review(Plain):
    check = s.CharField(required=False, allow_null=True, help_text="Null for the whole chain.")
    verdict = s.CharField(required=False, allow_null=True, help_text="`pass` or `fail`.")
    tags = s.ListField(child=s.CharField(), required=False)
    note = s.CharField(required=False, allow_blank=True)
    version = s.CharField(
        required=False,
        allow_blank=True,
        help_text="As last read, or empty for a first review. If another is stored: 409.",
    )


class ListedReview(Review):
    number = s.IntegerField(help_text="The chain's.")
    author = s.CharField(allow_null=True, help_text="Null for the local reviewer.")
    inherited = s.BooleanField(help_text="It was written on another version of the chain.")
    page = s.CharField(help_text="The address of the transcript.")
    outcome = s.CharField(allow_null=True, help_text="The verdict on view.")
    basis = name()
    standing = s.CharField(allow_null=True, help_text=", ".join(reviews.STANDINGS))


class Agreement(Plain):
    check = name()
    basis = name()
    compared = s.IntegerField()
    agrees = s.IntegerField()
    reviewer_passes = s.IntegerField()
    reviewer_fails = s.IntegerField()
    undecided = s.IntegerField()


class ChainReviews(Plain):
    reviews = ListedReview(many=True)


class Reviews(ChainReviews):
    agreement = Agreement(many=True)
    tags = s.DictField(child=s.IntegerField(), help_text="Each tag's number of chains.")


@extend_schema(parameters=[FilterQuery], responses={200: Reviews, **REFUSALS})
@api_view(["GET"])
def list_reviews(request: Request, slug: str) -> Response:
    """The reviews of the chains that match, and how they agree with the verdicts on view."""
    chains, _ = subset(request, slug, FilterQuery)
    found = reviews.listed(chains.results, chains.rows)
    return Response(
        {
            "reviews": [reviews.as_json(chains.results, review) for review in found],
            "agreement": reviews.agreement(found),
            "tags": reviews.tag_counts(found),
        }
    )


@extend_schema(methods=["GET"], responses={200: ChainReviews, **REFUSALS})
@extend_schema(
    methods=["POST"], request=Review, responses={200: ChainReviews, 409: REFUSALS[400], **REFUSALS}
)
@api_view(["GET", "POST"])
def chain_reviews(request: Request, slug: str, number: int) -> Response:
    """A chain's reviews. POST replaces your own of the chain or a check; an empty one goes."""
    experiment = experiments.find(slug)
    if request.method == "POST":
        data: Any = request.data
        save(experiment, number, data.dict() if hasattr(data, "dict") else data, author_of(request))
    results = load(experiment)
    found = reviews.of_chain(results, number)
    return Response({"reviews": [reviews.as_json(results, review) for review in found]})


urlpatterns = [
    path("experiments/<str:slug>/reviews/", list_reviews, name="api-reviews"),
    path(
        "experiments/<str:slug>/chains/<int:number>/reviews/",
        chain_reviews,
        name="api-chain-reviews",
    ),
]
