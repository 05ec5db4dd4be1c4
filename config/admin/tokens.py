from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from config.admin.base import ReadOnlyAdmin
from config.admin.filters import is_set
from config.models import ApiToken, Scope
from config.views.pages import actor, render_page
from sources.audit import record


class TokenForm(forms.ModelForm):  # type: ignore[type-arg]
    scopes = forms.MultipleChoiceField(
        choices=Scope.choices, initial=[Scope.READ], widget=UnfoldAdminCheckboxSelectMultipleWidget
    )

    class Meta:
        model = ApiToken
        fields = ["name", "scopes"]


@admin.register(ApiToken)
class ApiTokenAdmin(ReadOnlyAdmin):
    list_display = ["name", "prefix", "scopes", "created_at", "revoked_at"]
    list_filter = [is_set("revoked_at", "state", yes="revoked", no="valid")]
    search_fields = ["name", "prefix"]
    actions = ["revoke"]
    form = TokenForm

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("config.add_apitoken")

    def has_revoke_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("config.change_apitoken")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return self.list_display if obj else []

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        token, obj.secret = ApiToken.objects.issue(obj.name, obj.scopes)
        obj.pk = token.pk
        record(actor(request), "issue token", token, scopes=token.scopes)

    def response_add(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        """Not a redirect with a message, which would put the secret into a cookie."""
        context = {"token": obj, "secret": obj.secret}
        return render_page(request, "admin/jobcache/token.html", "New API token", context)

    @admin.action(description="Revoke", permissions=["revoke"])
    def revoke(self, request: HttpRequest, tokens: QuerySet[ApiToken]) -> None:
        for token in tokens.filter(revoked_at=None):
            token.revoked_at = timezone.now()
            token.save()
            record(actor(request), "revoke token", token)
            self.message_user(request, f"Revoked {token}.")
