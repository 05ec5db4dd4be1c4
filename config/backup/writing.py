"""Make a backup while work goes on."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Max
from django.utils import timezone

from config.backup import archive, tables
from config.backup.archive import Manifest, Rows, Table
from config.backup.databases import database
from config.home import prepare_home
from observations import evidence
from observations.batching import batches
from observations.files import drafted
from observations.models import ObjectRef

# Logins, running servers, and shifts that were asked for or have failed. None should come back.
LEFT_EMPTY = ("django_session", "runs_node", "django_q_ormq", "django_q_task")


@dataclass
class Report:
    manifest: Manifest
    lost: int = 0  # bundles that were gone already
    evidence_error: str = ""


def write_backup(path: Path, *, with_evidence: bool) -> Report:
    with drafted(path) as draft:
        with ZipFile(draft, "w") as file:
            with database().snapshot():
                report = Report(_write_tables(file))
                named = ObjectRef.objects.exclude(bundle="").values_list("bundle", flat=True)
                names = list(named.order_by("bundle").distinct()) if with_evidence else []
            bundles = _bundles(names, report)
            report.manifest.bundles = archive.write_rows(file, archive.EVIDENCE, bundles)
            archive.write_manifest(file, report.manifest)
        with archive.open_archive(draft):
            return report


def _write_tables(file: ZipFile) -> Manifest:
    manifest = Manifest(
        created_at=timezone.now(),
        migrations=sorted(MigrationRecorder(connection).applied_migrations()),
        secret_key=prepare_home(settings.HOME),
    )
    for name, model in tables.stored_models(apps).items():
        rows = archive.write_rows(file, name, [] if name in LEFT_EMPTY else tables.read(model))
        table = manifest.tables[name] = Table(columns=list(tables.columns(model)), rows=rows)
        if key := model._meta.auto_field:
            highest = model._base_manager.aggregate(id=Max("pk"))["id"] or 0
            table.last_id = max(database().last_id(name, str(key.column)), highest)
    return manifest


def _bundles(names: list[str], report: Report) -> Iterator[Rows]:
    """Evidence that is out of reach must not cost the backup of everything else."""
    with ThreadPoolExecutor(evidence.AT_ONCE) as pool:
        for some in batches(names, evidence.AT_ONCE):
            for name, asked in [(name, pool.submit(evidence.fetch, name)) for name in some]:
                try:
                    yield [(name, asked.result())]
                except FileNotFoundError:
                    report.lost += 1
                except OSError as error:
                    report.evidence_error = error.strerror or str(error)
            if report.evidence_error:
                return
