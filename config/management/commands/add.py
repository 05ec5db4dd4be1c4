from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.core.management.base import CommandParser

from config.management.base import StoreCommand
from sources.audit import COMMAND_LINE
from sources.configs import read_config
from sources.source_import import Report, import_sources, import_urls
from sources.starter import add_starter_list
from sources.tables import MAX_BYTES, BadFile


class Command(StoreCommand):
    help = "Add boards, careers pages and searches ('search:QUERY'). No request is made."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "urls", nargs="*", metavar="URL", help="a board, a careers page, a domain or a feed"
        )
        parser.add_argument("--file", type=Path, help="sources as CSV, XLSX or one URL a line")
        parser.add_argument("--starter", action="store_true", help="large Swiss and EU employers")
        parser.add_argument("--config", type=Path, help="a JSON file: how to read the URLs")
        parser.add_argument("--dry-run", action="store_true", help="report, and add nothing")

    def handle(self, *, urls: list[str], file: Path | None, **options: Any) -> None:
        if not (urls or file or options["starter"]):
            raise CommandError("Give a URL, --file or --starter.", returncode=2)
        if options["config"] and not urls:
            raise CommandError(
                "--config goes with a URL. A file has a column for it.", returncode=2
            )
        config = _config(options["config"]) if options["config"] else {}
        how: dict[str, Any] = {"by": COMMAND_LINE, "dry_run": options["dry_run"]}
        reports = []
        if file:
            try:
                reports.append(import_sources(_content(file), **how))
            except BadFile as error:
                raise CommandError(f"{file} cannot be read. {error}", returncode=2) from None
            self._show(reports[-1], f"{file}, ")
            self.tell(reports[-1].summary)
        if options["starter"]:
            reports.append(add_starter_list(**how))
            self._show(reports[-1])
            self.tell(reports[-1].summary)
        if urls:
            reports.append(import_urls(urls, config, **how))
            self._show(reports[-1])
        if any(report.counts["failed"] for report in reports):
            raise SystemExit(1)

    def _show(self, report: Report, file: str = "") -> None:
        for note in report.notes:
            self.tell(note)
        for line in report.lines:
            if not (source := line.source):
                self.tell(f"{file}{line.where}: {line.message}" if file else line.message)
                continue
            verb = "known" if line.status != "added" else "new" if report.dry_run else "added"
            self.stdout.write(f"{verb}\t{source.pk or '-'}\t{source.family_id}\t{source.url}")


def _content(file: Path) -> bytes:
    try:
        with file.open("rb") as opened:
            return opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise CommandError(f"{file} cannot be read: {error.strerror}.", returncode=2) from None


def _config(file: Path) -> dict[str, Any]:
    try:
        return read_config(_content(file).decode("utf-8-sig"))
    except ValueError as error:
        raise CommandError(f"{file} cannot be read. {error}", returncode=2) from None
