from typing import Any

from django.core.management import CommandError

from config.management.base import StoreCommand
from observations.models import StaleBundle
from runs import scrubbing
from runs.retention import tidy_up


class Command(StoreCommand):
    help = "Delete old records and evidence that nothing needs, now. It also happens daily."
    needs_catalog = False

    def handle(self, **options: Any) -> None:
        tally = tidy_up()
        scrubbing.trim_bundles()
        scrubbing.scrub_database()
        gone = ", ".join(f"{kind}: {count:,}" for kind, count in tally.items())
        self.stdout.write(f"Deleted {gone}." if gone else "No record was old enough.")
        if StaleBundle.objects.filter(failures__gt=0).exists() or scrubbing.is_erasure_pending():
            raise CommandError("Not all is done. It is tried again by `up`, and by each `run`.")
