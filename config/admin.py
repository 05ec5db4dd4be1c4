from typing import Any, cast

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from config.models import ApiToken
from scraping.admin import ReadOnlyAdmin
from sources.audit import record


@admin.register(ApiToken)
class ApiTokenAdmin(ReadOnlyAdmin):
    list_display = ["name", "prefix", "scopes", "created_at", "revoked_at"]
    search_fields = ["name", "prefix"]
    actions = ["revoke"]

    @admin.action(description="Revoke", permissions=["revoke"])
    def revoke(self, request: HttpRequest, tokens: QuerySet[Any]) -> None:
        for token in tokens.filter(revoked_at=None):
            token.revoked_at = timezone.now()
            token.save()
            record(cast(User, request.user), "revoke token", token)

    def has_revoke_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("config.change_apitoken")
