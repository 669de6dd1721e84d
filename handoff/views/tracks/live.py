"""The live tracks over HTTP and MCP, their pages, and a run's file."""

from datetime import datetime

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django.views.decorators.vary import vary_on_headers

from handoff.access.exposure import client_address
from handoff.models import Experiment
from handoff.queries import experiments
from handoff.store.experiments import of_track
from handoff.tracks import mcp
from handoff.tracks.calls import MAX_BODY_BYTES, Caller, Refusal, parse_body
from handoff.tracks.files import run_file
from handoff.tracks.service import TRACKS, perform
from handoff.views.common.downloads import page_or_file
from handoff.views.tracks.ranking import rankings
from scoring.values import Json

RECENT_ON_PAGE = 10


@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
@vary_on_headers("Accept")
def track(request: HttpRequest, name: str) -> HttpResponse:
    caller = _caller(request, "http")
    if request.method == "POST":
        try:
            return JsonResponse(perform(name, parse_body(_content(request)), caller))
        except Refusal as refusal:
            headers = {"Retry-After": str(refusal.retry_after)} if refusal.retry_after else {}
            return JsonResponse(refusal.as_json(), status=refusal.status, headers=headers)
    about = TRACKS[name].describe(caller.site)
    if request.get_preferred_type(["text/html", "application/json"]) == "application/json":
        return JsonResponse(about)
    return _page(request, name, about, caller.site)


@csrf_exempt
@require_POST
def mcp_endpoint(request: HttpRequest) -> HttpResponse:
    try:
        body = parse_body(_content(request))
    except Refusal as refusal:
        return JsonResponse(mcp.unreadable(refusal), status=refusal.status)
    status, reply = mcp.respond(body, request.headers, _caller(request, "mcp"))
    if reply is None:
        return HttpResponse(status=status)
    return JsonResponse(reply, status=status, safe=False)


@require_safe
def track_run(_request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    file = run_file(experiments.find(slug).chains.filter(pk=pk))
    if file is None:
        raise Http404("This experiment has no such run of a track.")
    return JsonResponse(
        file,
        json_dumps_params={"indent": 2, "ensure_ascii": False},
        headers={"Content-Disposition": f'attachment; filename="run-{pk}.json"'},
    )


def _page(request: HttpRequest, name: str, about: Json, site: str) -> HttpResponse:
    """A stranger on a public track sees hosted runs alone, and no link into the dashboard."""
    is_member = request.META["handoff.role"] != "stranger"
    home = of_track(name)
    tables = rankings("Ranking", name, home, hosted=True, linked=is_member)
    if is_member:
        # Files that name no experiment go to the track's name, also after a rename.
        for experiment in dict.fromkeys([home, Experiment.objects.filter(slug=name).first()]):
            title = "Uploaded runs" if experiment == home else f"Uploaded to {name}"
            tables += rankings(title, name, experiment, hosted=False, linked=True)
    if is_member and not tables:
        demo = Experiment.objects.filter(slug=f"demo-{name}").first()
        tables = rankings("Scripted demo runs", name, demo, hosted=False, linked=True)
    recent = [
        run | {"submitted": datetime.fromisoformat(run["submitted_at"])}
        for run in about["recent"][:RECENT_ON_PAGE]
    ]
    context = {
        "about": about,
        "site": site,
        "home": home,
        "first_run": render_to_string(
            f"tracks/live/first_run/{name}.txt", {"about": about}
        ).strip(),
        "is_member": is_member,
        "rankings": tables,
        "recent": recent,
    }
    return page_or_file(request, f"tracks/live/{name}.html", context, name)


def _caller(request: HttpRequest, channel: str) -> Caller:
    site = f"{request.scheme}://{request.get_host()}"
    return Caller(channel, client_address(request), site)


def _content(request: HttpRequest) -> bytes:
    """One byte past the limit is enough to refuse a body."""
    return request.read(MAX_BODY_BYTES + 1)


urlpatterns = [
    # A redirect would lose a POST's body. `reverse` gives the later of two routes.
    *(path(name + end, track, {"name": name}, name=name) for name in TRACKS for end in ("/", "")),
    *(path("mcp" + end, mcp_endpoint, name="mcp") for end in ("/", "")),
    path("experiments/<str:slug>/chains/<int:pk>/run/", track_run, name="track-run"),
]
