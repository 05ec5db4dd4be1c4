"""What erasing and tidying have left to do, and to remember."""

from django.contrib import admin

from config.admin.base import LargeTableAdmin, OneRowAdmin
from observations.models import StaleBundle, Tombstone, Upkeep


@admin.register(Tombstone)
class TombstoneAdmin(LargeTableAdmin):
    about = "Hashes by which an erased job is known, so that it is not ingested again."
    list_display = ["id", "is_job"]
    list_filter = ["is_job"]
    search_fields = ["=id"]
    labels = {"id": "hash", "is_job": "of the job itself"}


@admin.register(StaleBundle)
class StaleBundleAdmin(LargeTableAdmin):
    about = "Evidence that waits to be written again, without the payloads that are gone."
    list_display = ["name", "is_erasure", "failures"]
    list_filter = ["is_erasure"]
    search_fields = ["name"]
    labels = {"is_erasure": "for an erasure"}


@admin.register(Upkeep)
class UpkeepAdmin(OneRowAdmin):
    list_display = ["tidy_at", "swept_until", "erased_at"]
    labels = {"tidy_at": "next tidied", "erased_at": "erasure still to scrub"}
