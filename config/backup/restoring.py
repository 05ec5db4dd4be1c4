"""Put a backup in the place of the store. Until the last step, the old store is untouched."""

from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.utils import timezone

from config.backup import schema, tables
from config.backup.archive import EVIDENCE, Archive, BackupError
from config.backup.databases import database
from config.home import KEY_FILE
from config.models import ApiToken
from config.store import alone
from observations import evidence
from observations.batching import batches
from observations.files import drafted
from observations.models import Job, ObjectRef, SearchState, StaleBundle, Tombstone, VectorState
from runs import erasing
from runs.models import RateKey, Session
from runs.sessions import end_session
from sources.audit import COMMAND_LINE, record
from sources.catalog import mirror_registry
from sources.models import JobSource


def restore_store(archive: Archive, *, replace: bool) -> None:
    manifest = archive.manifest
    with alone("The store is in use. Stop every JobCache that uses it first."):
        if not replace and holds_anything():
            raise BackupError("The store is not empty. To replace all of it, add --replace.")
        tombstones, bundles = _tombstones(), _bundles()
        with drafted(settings.HOME / KEY_FILE) as key_file:
            key_file.write_text(f"{manifest.secret_key}\n")
            with database().replacement():
                _load(archive)
                call_command("migrate", verbosity=0, skip_checks=True)
                mirror_registry()
                _end_what_was_running()
                erasing.erase_again(tombstones, by=COMMAND_LINE)
                evidence.mark_stale(bundles - _bundles())
                record(COMMAND_LINE, "restore", f"The backup of {manifest.created_at:%F %T} UTC")


def restore_evidence(archive: Archive) -> None:
    """Raises OSError."""
    with ThreadPoolExecutor(evidence.AT_ONCE) as pool:
        for some in batches(chain.from_iterable(archive.rows(EVIDENCE)), evidence.AT_ONCE):
            list(pool.map(lambda row: evidence.put(row[0], b64decode(row[1])), some))


def holds_anything() -> bool:
    try:
        existing = connection.introspection.table_names()
        models = (JobSource, Job, User, ApiToken)
        return any(m._meta.db_table in existing and m._base_manager.exists() for m in models)
    except DatabaseError:
        if connection.vendor != "sqlite":
            raise
        return True  # a damaged file may still be of use to its owner


def _tombstones() -> list[Tombstone]:
    """The tombstones of the store being replaced: an older backup must not undo an erasure."""
    try:
        return list(Tombstone.objects.all())
    except DatabaseError:
        return []


def _bundles() -> set[str]:
    """The bundles that the store names. One that a restore forgot would outlive any erasure."""
    try:
        named = ObjectRef.objects.order_by().values_list("bundle", flat=True).distinct()
        return {*named, *StaleBundle.objects.values_list("name", flat=True)}
    except DatabaseError:
        return set()


def _load(archive: Archive) -> None:
    store, models = database(), tables.stored_models(schema.build(archive.manifest))
    with store.loading(models):
        for name, model in models.items():
            table = archive.manifest.tables[name]
            with connection.cursor() as cursor:  # a migration may have made rows
                cursor.execute(f"DELETE FROM {tables.quoted([name])}")
            rows = tables.converted(model, table.columns, archive.rows(name))
            store.insert(name, table.columns, rows)
            if model._base_manager.count() != table.rows:
                raise BackupError(f"The backup lacks rows of {name}.")
            if table.last_id and (key := model._meta.auto_field):
                store.set_last_id(name, str(key.column), table.last_id)


def _end_what_was_running() -> None:
    for session in Session.objects.filter(ended_at=None):
        end_session(session)
    RateKey.objects.filter(holder__isnull=False).update(holder=None, free_at=timezone.now())
    # A web server on another machine may still hold the old index in memory.
    SearchState.objects.update(epoch=uuid4())
    VectorState.objects.update(epoch=uuid4())
