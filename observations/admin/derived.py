"""What is computed from the ads, and how far each computation has followed the change feed."""

import json
from datetime import UTC, datetime

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest

from config.admin.base import LargeTableAdmin, OneRowAdmin, ReadOnlyAdmin
from config.admin.filters import is_set
from config.templatetags.records import in_words, outline, shortened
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
from observations.search.facts import Facts
from sources.admin.filters import OfSource

FEED = {"feed_seq": "up to change"}


@admin.register(AdAnnotation)
class AdAnnotationAdmin(ByJobAdmin):
    about = "The model's answer that holds for each ad."
    job_path = "ad__job"
    list_display = ["ad", "version", "answer"]
    list_filter = [OfSource, is_set("annotation", "answer", yes="given", no="nothing to ask")]
    list_select_related = ["annotation"]

    def answer(self, row: AdAnnotation) -> str:
        return shortened(in_words(row.annotation and row.annotation.answer))


@admin.register(RoleKey)
class RoleKeyAdmin(ByJobAdmin):
    about = "Only open ads that share a key are compared for being one role."
    job_path = "ad__job"
    list_display = ["ad", "key"]


@admin.register(SearchEntry)
class SearchEntryAdmin(ByJobAdmin):
    about = "Ads as the search filters and counts them."
    job_path = "ad__job"
    list_display = ["ad", "stamp", "text_digest"]
    fields = [*list_display, "known"]

    @admin.display(description="Facts")
    def known(self, entry: SearchEntry) -> str:
        facts = dict(zip(Facts._fields, json.loads(entry.facts), strict=False))
        for name in ("posted", "first_seen", "closed"):
            facts[name] = facts.get(name) and datetime.fromtimestamp(facts[name], UTC)
        return outline({name: value for name, value in facts.items() if value not in (None, "")})


@admin.register(SearchText)
class SearchTextAdmin(ByJobAdmin):
    about = "The stems by which the search finds each ad."
    job_path = "entry__ad__job"
    list_display = ["ad", "first_terms"]
    list_select_related = ["entry__ad"]
    fields = ["ad", "entry", "terms"]

    def ad(self, text: SearchText) -> str:
        return shortened(str(text.entry.ad))

    def first_terms(self, text: SearchText) -> str:
        return text.terms[:100]


@admin.register(AdVector)
class AdVectorAdmin(ByJobAdmin):
    about = "Ads as the search by meaning knows them."
    job_path = "entry__ad__job"
    list_display = ["ad", "state", "feed_seq"]
    list_filter = [OfSource, "state"]
    list_select_related = ["entry__ad"]
    fields = ["ad", "state", "feed_seq", "chunks", "size"]
    labels = {"state": "model", **FEED}

    def ad(self, vector: AdVector) -> str:
        return shortened(str(vector.entry.ad))

    def size(self, vector: AdVector) -> str:
        return in_words(vector.vector)


@admin.register(Chunk)
class ChunkAdmin(LargeTableAdmin):
    about = "Vectors of pieces of text, kept so that none is paid for twice."
    list_display = fields = ["key", "size"]
    search_fields = ["key"]
    search_help_text = "A chunk's whole key"

    def look_up(self, request: HttpRequest, text: str) -> Q:
        return Q(pk__in=[text] if text.isalnum() else [])

    def size(self, chunk: Chunk) -> str:
        return in_words(chunk.vector)


@admin.register(VectorState)
class VectorStateAdmin(ReadOnlyAdmin):
    about = "How far each embedding model has followed the changes."
    list_display = ["model", "dimensions", "feed_seq"]
    list_filter = ["dimensions"]
    search_fields = ["model"]
    labels = FEED


admin.site.register(Feed, OneRowAdmin, labels={"last_seq": "newest change"})
admin.site.register(Reduction, OneRowAdmin, labels=FEED)
admin.site.register(SearchState, OneRowAdmin)
