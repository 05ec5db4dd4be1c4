from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize

from config.views.pages import actor, render_page
from observations.models import Ad
from observations.views.erasing import ERASE, EraseForm

MOST = 50  # one page of the list. "Select all" must not empty the store.


class CanErase:
    actions = ["erase"]

    def has_erase_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(ERASE)

    @admin.action(description="Erase for good", permissions=["erase"])
    def erase(self, request: HttpRequest, chosen: QuerySet[Ad]) -> HttpResponse | None:
        jobs = dict(chosen.values_list("id", "job")[: MOST + 1])
        if len(jobs) > MOST:
            messages.error(request, f"Choose at most {MOST} ads. Nothing was erased.")
            return None
        form = EraseForm(set(jobs.values()), request.POST if "confirmed" in request.POST else None)
        if form.is_valid():
            count = form.apply(actor(request))
            messages.success(request, f"Erased {count} ad{pluralize(count)}.")
            return None
        context = {
            "form": form,
            "confirm": "Erase",
            "selection": [("action", "erase"), *((ACTION_CHECKBOX_NAME, pk) for pk in jobs)],
        }
        title = f"Erase {len(jobs)} ad{pluralize(len(jobs))} for good?"
        return render_page(request, "admin/jobcache/ask.html", title, context)
