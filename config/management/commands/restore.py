from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.core.management import CommandError
from django.core.management.base import CommandParser
from django.db import DatabaseError
from django.utils import timezone

from config.backup import schema
from config.backup.archive import Archive, BackupError, open_archive
from config.backup.restoring import restore_evidence, restore_store
from config.disk import explain
from config.management.base import PlainCommand
from runs.scrubbing import finish_erasures


class Command(PlainCommand):  # not a StoreCommand: the store may be too damaged to open
    help = "Make the store equal to a backup, whichever database that was made from."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, metavar="FILE", help="from `jobcache backup`")
        parser.add_argument("--replace", action="store_true", help="also if the store is not empty")
        parser.add_argument("--check", action="store_true", help="only verify the file")

    def handle(self, *, path: Path, replace: bool, check: bool, **options: Any) -> None:
        try:
            with open_archive(path) as archive:
                schema.check_migrations(archive.manifest)
                if not check:
                    self._restore(archive, replace)
        except BackupError as error:
            raise CommandError(f"{error} Nothing was changed.", returncode=2) from None
        except (OSError, DatabaseError) as error:
            raise CommandError(f"Nothing was changed: {explain(error)}") from None
        made = timezone.localtime(archive.manifest.created_at)
        what = f"The backup of {made:%d %b %Y %H:%M %Z} ({archive.manifest.summary})"
        self.tell(f"{what} is {'whole' if check else 'restored'}.")

    def _restore(self, archive: Archive, replace: bool) -> None:
        restore_store(archive, replace=replace)
        try:
            restore_evidence(archive)
        except (OSError, SuspiciousOperation) as error:  # the latter for a name outside its folder
            raise CommandError(
                f"The store is restored, but not its evidence: {error}."
                " To have that too, mend it and restore again with --replace."
            ) from None
        with suppress(DatabaseError):  # the store has noted what is left to do
            finish_erasures()
