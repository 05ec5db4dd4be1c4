"""The database, the text index and the evidence."""

from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Exists, OuterRef, Q

from config.doctor.findings import Findings, fault, off, ok, warning
from observations.models import Ad, SearchEntry, SearchState, SearchText, Status
from observations.search import stamps
from observations.search.engines import engine
from observations.search.expressions import Term

NO_STORE = "There is no store yet. The first command makes it."
MIGRATE = "Stop older versions of JobCache. Then any command, such as `jobcache sources`, migrates."


def check_database() -> Findings:
    """Only if it yields `ok` is the store fit for further checks."""
    is_file = connection.vendor == "sqlite"
    if is_file and not Path(connection.settings_dict["NAME"]).exists():
        yield off(NO_STORE)
        return
    try:
        loader = MigrationLoader(connection)
        applied, shipped = set(loader.applied_migrations), set(loader.disk_migrations)
        version = ".".join(map(str, connection.get_database_version()))
        damage = _damage() if is_file else _refusal_to_write()
    except DatabaseError as error:
        damage = str(error)
    if damage and is_file:
        yield fault(damage, "Check the disk and the home's owner. If it is damaged, restore it.")
    elif damage:
        yield fault(damage, "Check that the server runs, and the names and password in its URL.")
    elif any(app in loader.migrated_apps for app, _ in applied - shipped):
        yield fault("A newer JobCache has written this store.", "Upgrade JobCache on this host.")
    elif not applied:
        yield off(NO_STORE)
    elif missing := shipped - applied:
        yield warning(f"Migrations that are not applied: {len(missing)}.", MIGRATE)
    else:
        yield ok(f"{connection.display_name} {version} answers, and has all migrations.")


def _damage() -> str:
    with connection.cursor() as cursor:
        verdict = cursor.execute("PRAGMA quick_check(1)").fetchone()[0]
    return "" if verdict == "ok" else f"The file is damaged: {verdict}"


def _refusal_to_write() -> str:
    with connection.cursor() as cursor:
        cursor.execute("SHOW transaction_read_only")
        return "It is read-only, as a replica is." if cursor.fetchone()[0] == "on" else ""


def check_text_index() -> Findings:
    reindex = "Run: jobcache reindex"
    if not _has_index():
        yield fault("The index is missing.", "Run: jobcache migrate")
    elif lacking := Ad.objects.filter(
        ~Exists(SearchText.objects.filter(entry__ad=OuterRef("pk"))), ~Q(status=Status.ERASED)
    ).count():
        yield fault(f"Ads that cannot be found: {lacking:,}.", reindex)
    elif not _finds_its_newest_entry():
        yield fault("It does not find the newest ad by its own words.", reindex)
    elif SearchState.objects.exclude(version=stamps.VERSION).exists():
        yield warning("It is of an older version, so the next search must rebuild it.", reindex)
    else:
        yield ok(f"Ads that can be found: {SearchEntry.objects.count():,}.")


def _has_index() -> bool:
    with connection.cursor() as cursor:
        indexes = connection.introspection.get_constraints(cursor, SearchText._meta.db_table)
    return "search_index" in (*indexes, *connection.introspection.table_names())


def _finds_its_newest_entry() -> bool:
    text = SearchText.objects.order_by("-pk").first()
    if not (text and (terms := text.terms.split())):
        return True
    return str(text.pk) in engine().find(Term(terms[0])).split(",")


def check_evidence() -> Findings:
    place = settings.EVIDENCE_URL or settings.HOME / "evidence"
    content, step = uuid4().hex.encode(), "written"
    try:
        name = default_storage.save(f"doctor-{uuid4().hex}", ContentFile(content))
        try:
            step = "read"
            with default_storage.open(name) as file:
                if file.read() != content:
                    raise OSError("it came back changed")
            step = "deleted"
        finally:
            default_storage.delete(name)
        if default_storage.exists(name):
            raise OSError("it is still there")
    except OSError as error:
        remedy = (
            "Check AWS_ENDPOINT_URL, that the bucket exists, and that the key in"
            " AWS_ACCESS_KEY_ID may put, get, list and delete."
            if settings.EVIDENCE_URL
            else "Check the folder's owner and the free space."
        )
        yield fault(f"A file in {place} could not be {step}: {error.strerror or error}.", remedy)
    else:
        yield ok(f"A file in {place} was written, read and deleted.")
