from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.core.management.base import CommandParser

from config.management.base import StoreCommand
from scraping.urls import BadURL
from sources.audit import COMMAND_LINE
from sources.services import add_source


class Command(StoreCommand):
    help = "Add boards and careers pages as sources. No request is made."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("urls", nargs="*", metavar="URL")
        parser.add_argument("--file", type=Path, help="a text file with one URL on each line")

    def handle(self, *, urls: list[str], file: Path | None, **options: Any) -> None:
        if not urls and not file:
            raise CommandError("Give a URL, or --file.", returncode=2)
        failed = False
        for where, url in [*(("", url) for url in urls), *(_lines(file) if file else [])]:
            try:
                source, is_new = add_source(url, by=COMMAND_LINE)
            except BadURL as error:
                self.tell(f"{where}{error}")
                failed = True
            else:
                verb = "added" if is_new else "known"
                self.stdout.write(f"{verb}\t{source.pk}\t{source.family_id}\t{source.url}")
        if failed:
            raise SystemExit(1)


def _lines(file: Path) -> list[tuple[str, str]]:
    try:
        lines = file.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise CommandError(f"{file} cannot be read: {error}", returncode=2) from None
    return [
        (f"{file}, line {number}: ", line)
        for number, line in enumerate(lines, 1)
        if line.strip() and not line.lstrip().startswith("#")
    ]
