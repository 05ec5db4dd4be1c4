"""Sources and their suggestions. Every change goes through the console's own actions."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from unfold.widgets import UnfoldAdminTextInputWidget

from config.admin.base import ReadOnlyAdmin
from config.templatetags.console import bare
from config.templatetags.records import badge, link
from config.views.pages import actor, render_page
from runs.renaming import rename_source
from runs.shifts import wake
from scraping.urls import BadURL
from sources import services
from sources.admin.filters import InState, OfSource, Tagged
from sources.models import JobSource, Suggestion
from sources.pasted import address_of
from sources.views.actions import CHANGE, SUGGESTION_ACTIONS, Action, allowed_actions
from sources.views.filters import for_action


class AddSourceForm(forms.ModelForm):  # type: ignore[type-arg]
    url = forms.CharField(
        label="Address",
        help_text="A job board, a careers page, a domain or a search.",
        widget=UnfoldAdminTextInputWidget,
    )

    class Meta:
        model = JobSource
        fields = ["url", "name"]

    def clean_url(self) -> str:
        try:
            address = address_of(self.cleaned_data["url"])
            services.board_of(address)
        except BadURL as error:
            raise forms.ValidationError(str(error)) from None
        if known := services.find_source(address):
            raise forms.ValidationError(f"That is a source already: {known}.")
        return address


@admin.register(JobSource)
class JobSourceAdmin(ReadOnlyAdmin):
    list_display = ["source", "family", "state", "open_ads", "last_read_at", "error_category"]
    labels = {"error_category": "last error", "last_read": "verdict", "key": "board key"}
    list_filter = [InState, "family", Tagged, "last_read", "error_category"]
    list_select_related = ["family"]
    list_per_page = 25
    search_fields = ["url", "name", "home_url"]
    form = AddSourceForm

    def get_queryset(self, request: HttpRequest) -> QuerySet[JobSource]:
        return JobSource.objects.with_state()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("sources.add_jobsource")

    def get_fields(self, request: HttpRequest, obj: JobSource | None = None) -> list[str]:
        if obj is None:
            return ["url", "name"]
        return ["page", *(f.name for f in JobSource._meta.fields if f.editable and f.name != "id")]

    def get_readonly_fields(self, request: HttpRequest, obj: JobSource | None = None) -> list[str]:
        return self.get_fields(request, obj) if obj else []

    def save_model(self, request: HttpRequest, obj: JobSource, form: Any, change: bool) -> None:
        source, _ = services.add_source(obj.url, by=actor(request), urgent=True)
        if obj.name:
            rename_source(source, obj.name, by=actor(request))
        obj.pk, obj.url = source.pk, source.url
        wake()

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        return {a.name: (_for_admin(a), a.name, a.label) for a in allowed_actions(request)}

    @admin.display(ordering="url")
    def source(self, source: JobSource) -> str:
        return bare(str(source))

    @admin.display(ordering="state")
    def state(self, source: JobSource) -> str:
        return badge(source.state, source.state)

    def page(self, source: JobSource) -> str:
        return link(reverse("source", args=[source.pk]), "Its reads, costs and actions")


def _for_admin(action: Action) -> Callable[..., HttpResponse | None]:
    def run(_: Any, request: HttpRequest, chosen: QuerySet[JobSource]) -> HttpResponse | None:
        if not (sources := for_action(chosen)):
            return None
        data = request.POST if "confirmed" in request.POST else None
        form = action.form(sources, data) if action.form else None
        if form and not form.is_valid():
            selection = ("action", "select_across", ACTION_CHECKBOX_NAME)
            context = {
                "form": form,
                "confirm": action.confirmation,
                "selection": [(n, value) for n in selection for value in request.POST.getlist(n)],
            }
            title = action.heading(sources)
            return render_page(request, "admin/jobcache/ask.html", title, context)
        message, failed = action.run(sources, actor(request), form)
        messages.add_message(request, messages.ERROR if failed else messages.SUCCESS, message)
        return None

    return run


@admin.register(Suggestion)
class SuggestionAdmin(ReadOnlyAdmin):
    list_display = ["source", "family", "url", "found_at", "dismissed"]
    list_filter = ["dismissed", "family", OfSource]
    list_per_page = 20
    search_fields = ["url", "source__url", "source__name"]
    actions = ["accept", "dismiss"]

    def has_operate_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(CHANGE)

    @admin.action(description="Accept", permissions=["operate"])
    def accept(self, request: HttpRequest, chosen: QuerySet[Suggestion]) -> None:
        if chosen.count() > len(set(chosen.values_list("source", flat=True))):
            messages.error(request, "A source reads one board. Choose one suggestion for each.")
        else:
            self._apply("accept", request, chosen)

    @admin.action(description="Dismiss", permissions=["operate"])
    def dismiss(self, request: HttpRequest, chosen: QuerySet[Suggestion]) -> None:
        self._apply("dismiss", request, chosen)

    def _apply(self, name: str, request: HttpRequest, chosen: QuerySet[Suggestion]) -> None:
        service, past = SUGGESTION_ACTIONS[name]
        for suggestion in (suggestions := list(chosen)):
            service(suggestion, actor(request))
        wake()
        what = suggestions[0] if len(suggestions) == 1 else f"{len(suggestions):,} boards"
        messages.success(request, f"{past} {what}.")
