from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.core.management.base import CommandParser
from django.utils import timezone

from config.backup.archive import BackupError
from config.backup.restoring import holds_anything
from config.backup.writing import write_backup
from config.management.base import StoreCommand
from runs.scrubbing import trim_bundles


class Command(StoreCommand):
    help = "Write the whole store to one file, while work goes on. Prints the file's path."
    needs_catalog = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            type=Path,
            default=Path(),
            metavar="FILE",
            help="or a folder, in which it is named after the time; by default the current one",
        )
        parser.add_argument(
            "--overwrite", action="store_true", help="replace the file if it exists"
        )
        parser.add_argument("--no-evidence", action="store_true", help="leave the raw payloads out")

    def handle(self, *, path: Path, overwrite: bool, no_evidence: bool, **options: Any) -> None:
        trim_bundles(only_erasures=True)  # or their payloads would live on in the backup
        try:
            path = _file_at(path, overwrite)
            report = write_backup(path, with_evidence=not no_evidence)
        except OSError as error:
            raise CommandError(f"{path} cannot be written: {error.strerror}.") from None
        except BackupError:
            raise CommandError(f"{path} did not read back as it was written.") from None
        self.stdout.write(str(path))
        self.tell(f"Backed up and verified ({report.manifest.summary}).")
        if report.lost:
            self.tell(f"Bundles that the store names, but that were lost before: {report.lost:,}.")
        if report.evidence_error:
            why = report.evidence_error
            raise CommandError(f"The backup is whole, except that it lacks evidence: {why}.")


def _file_at(path: Path, overwrite: bool) -> Path:
    if path.is_dir():
        path /= f"jobcache-{timezone.now():%Y%m%d-%H%M%S}.backup"
    if path.exists() and not path.is_file():
        raise CommandError(f"{path} is no plain file.", returncode=2)
    if path.exists() and not overwrite:
        raise CommandError(f"{path} exists. To replace it, add --overwrite.", returncode=2)
    if path.exists() and not holds_anything():  # as under cron, with its bare environment
        why = "The store is empty: check JOBCACHE_HOME and DATABASE_URL."
        raise CommandError(f"{why} {path} was not replaced.", returncode=2)
    return path.resolve() if path.is_symlink() else path
