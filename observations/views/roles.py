"""One role with all its ads, and the queue of links that wait for a person."""

from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from config.views.pages import Pager, actor, done, is_htmx, needs, parent, render_page
from observations.lookup import ads_of_role, current_role
from observations.models import RoleLink
from observations.roles import links
from observations.views.comparison import Comparison

State = RoleLink.State
MOST_ADS = 12
PAIRS = 10


@needs("observations.view_ad")
def role_page(request: HttpRequest, pk: str) -> HttpResponse:
    role_id = current_role(pk)
    ads = list(ads_of_role(role_id).select_related("job")[: MOST_ADS + 1]) if role_id else []
    if not (role_id and ads):
        raise Http404
    if role_id != pk and not is_htmx(request):
        return redirect("role", role_id)
    context = {
        "parent": parent("Ads", "ads"),
        "role_id": role_id,
        "comparison": Comparison(ads[:MOST_ADS]),
        "is_cut": len(ads) > MOST_ADS,
        "links": _with_ads(links.links_of(links.group_of(role_id))),
    }
    return render_page(request, "roles/role.html", ads[0], context, live="roles/role_live.html")


@needs("observations.view_rolelink")
def review(request: HttpRequest) -> HttpResponse:
    state = asked if (asked := request.GET.get("state")) in State.values else State.SUGGESTED
    counts = dict(RoleLink.objects.values_list("state").annotate(Count("id")).order_by())
    found = RoleLink.objects.filter(state=state)
    if role_id := request.GET.get("role", "").replace("\x00", ""):
        found &= links.links_of(links.group_of(role_id))
    pager = Pager(request, _with_ads(found), PAIRS)
    context = {
        "state": state,
        "tabs": [(value, label, counts.get(value, 0)) for value, label in State.choices],
        "pager": pager,
        "pairs": [(link, Comparison([link.first_ad, link.second_ad])) for link in pager.rows],
    }
    return render_page(
        request, "roles/review.html", "Role links", context, live="roles/review_live.html"
    )


@needs("observations.change_rolelink")
@require_POST
def accept(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(RoleLink, pk=pk)
    has_changed = links.accept(pk, by=actor(request))
    return done("Linked: they are one role now." if has_changed else "They were one role already.")


@needs("observations.change_rolelink")
@require_POST
def reject(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(RoleLink, pk=pk)
    links.reject(pk, by=actor(request))
    return done("They are two roles, and will not be suggested again.")


def _with_ads(found: QuerySet[RoleLink]) -> QuerySet[RoleLink]:
    return found.select_related("first_ad__job", "second_ad__job").order_by("-at", "id")
