"""What is computed from the ads, and how far each computation has followed the change feed."""

from django.contrib import admin

from observations.admin.ads import ByJobAdmin
from observations.models import (
    AdAnnotation,
    AdVector,
    Chunk,
    Feed,
    Reduction,
    RoleKey,
    SearchEntry,
    SearchState,
    SearchText,
    VectorState,
)
from scraping.admin import LargeTableAdmin, ReadOnlyAdmin


@admin.register(AdAnnotation)
class AdAnnotationAdmin(ByJobAdmin):
    job_path = "ad__job"
    list_display = ["ad", "version", "annotation__model"]
    list_filter = [("annotation", admin.EmptyFieldListFilter)]
    list_select_related = ["ad", "annotation"]


@admin.register(RoleKey)
class RoleKeyAdmin(ByJobAdmin):
    job_path = "ad__job"
    list_display = ["ad", "key"]
    list_select_related = ["ad"]


@admin.register(SearchEntry)
class SearchEntryAdmin(ByJobAdmin):
    job_path = "ad__job"
    list_display = ["ad", "stamp", "text_digest"]
    list_select_related = ["ad"]


@admin.register(SearchText)
class SearchTextAdmin(ByJobAdmin):
    job_path = "entry__ad__job"
    list_display = ["entry", "first_terms"]
    list_select_related = ["entry"]

    def first_terms(self, text: SearchText) -> str:
        return text.terms[:100]


@admin.register(AdVector)
class AdVectorAdmin(ByJobAdmin):
    job_path = "entry__ad__job"
    list_display = ["entry", "state__model", "feed_seq"]
    list_filter = ["state"]
    list_select_related = ["entry", "state"]


@admin.register(Chunk)
class ChunkAdmin(LargeTableAdmin):
    list_display = ["key"]
    search_fields = ["key__exact"]


@admin.register(VectorState)
class VectorStateAdmin(ReadOnlyAdmin):
    list_display = ["model", "dimensions", "feed_seq"]
    search_fields = ["model"]


admin.site.register(Feed, ReadOnlyAdmin, list_display=["last_seq"])
admin.site.register(Reduction, ReadOnlyAdmin, list_display=["feed_seq"])
admin.site.register(SearchState, ReadOnlyAdmin, list_display=["version", "stamp", "epoch"])
