from django.contrib import admin
from django.db.models import Q

from config.admin.base import LargeTableAdmin, ReadOnlyAdmin
from config.admin.filters import is_set, parts
from scraping.models import ROBOTS_SCOPE, ExecutorPause, PageCache, ScrapeRoute


@admin.register(PageCache)
class PageCacheAdmin(LargeTableAdmin):
    about = "What is remembered of pages, so that an unchanged one is not read again."
    list_display = ["key", "scope", "expires_at"]
    list_filter = [parts("kind", {"robots.txt": (Q(scope=ROBOTS_SCOPE), ["key"])})]
    search_fields = ["scope", "key"]
    search_help_text = "An address, or a scope such as source 12"


@admin.register(ScrapeRoute)
class ScrapeRouteAdmin(ReadOnlyAdmin):
    about = "Sites that have turned the local Firecrawl away."
    list_display = ["domain", "local_blocks", "prefer_cloud_until"]
    list_filter = [is_set("prefer_cloud_until", "route", yes="moved to the cloud", no="local")]
    ordering = ["domain"]
    search_fields = ["domain"]


@admin.register(ExecutorPause)
class ExecutorPauseAdmin(ReadOnlyAdmin):
    about = "Executors that rest after a refusal. Changing their settings ends the pause."
    list_display = ["route", "until", "reason"]
    list_filter = ["category"]
    search_fields = ["route", "reason"]
