from typing import Any

from django.core.management.base import CommandParser

from config.management.base import StoreCommand
from observations.export import csv_lines, json_lines
from observations.models import Ad
from observations.shape import public_ads

FORMATS = {"jsonl": json_lines, "csv": csv_lines}


class Command(StoreCommand):
    help = "Write the ads to standard output."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--status", choices=["open", "closed", "all"], default="open")
        parser.add_argument("--format", choices=FORMATS, default="jsonl")

    def handle(self, *, status: str, format: str, **options: Any) -> None:
        ads = Ad.objects.all() if status == "all" else Ad.objects.filter(status=status)
        for line in FORMATS[format](public_ads(ads.order_by("id"))):
            self.stdout.write(line)
