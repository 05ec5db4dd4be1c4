"""The bundles of raw payloads. Losing them costs inspection and replay, nothing else."""

import json
import logging
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any
from uuid import UUID

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.utils import timezone
from zstandard import ZstdError

from observations.files import drafted
from observations.models import ObjectRef, StaleBundle
from scraping.contract import bundles

logger = logging.getLogger(__name__)

AT_ONCE = 8  # requests to a bucket, when all of it is copied


def bundle_name(lease_id: UUID, day: date) -> str:
    return f"{_folder(day)}/{lease_id.hex}.zst"


def lease_of(name: str) -> UUID | None:
    try:
        return UUID(Path(name).name[:32])
    except ValueError:
        return None


def store_bundle(lease_id: UUID, bundle: bytes) -> str:
    """Returns its name, or nothing if there is none or it could not be stored."""
    if not bundle:
        return ""
    name = bundle_name(lease_id, timezone.now())
    try:
        return default_storage.save(name, ContentFile(bundle))
    except OSError as error:
        logger.error("Evidence could not be stored: %s", error)
        return ""


def read_bundle(name: str) -> dict[str, bytes]:
    if not name:
        return {}
    try:
        return bundles.unpack(fetch(name))
    except (OSError, ZstdError, ValueError) as error:
        logger.warning("Evidence %s could not be read: %s", name, error)
        return {}


def read_payload(ref: ObjectRef) -> Any:
    """None if it is lost."""
    return json.loads(read_bundle(ref.bundle).get(ref.digest, b"null"))


def discard_if_unused(name: str) -> None:
    if name and not ObjectRef.objects.filter(bundle=name).exists():
        try:
            default_storage.delete(name)
        except OSError:
            mark_stale([name])


def mark_stale(names: Iterable[str], *, is_erasure: bool = False) -> None:
    """Have these trimmed. In a transaction, that outlasts a crash or a bucket that is away."""
    rows = [StaleBundle(name=name, is_erasure=is_erasure) for name in sorted(set(names) - {""})]
    StaleBundle.objects.bulk_create(rows, batch_size=500)


# The rest raises OSError.


def fetch(name: str) -> bytes:
    with default_storage.open(name) as file:
        bundle: bytes = file.read()
    return bundle


def put(name: str, bundle: bytes) -> None:
    """In the place of any that has the name. A reader sees the one or the other."""
    if isinstance(default_storage, FileSystemStorage):
        path = Path(default_storage.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        with drafted(path) as draft:
            draft.write_bytes(bundle)
    else:
        default_storage.save(name, ContentFile(bundle))


def trim(name: str) -> None:
    """Leave in a bundle only the payloads that a row names."""
    named = ObjectRef.objects.filter(bundle=name).values_list("digest", flat=True)
    kept = None
    # Again if a row went meanwhile: this may have written back what another has just removed.
    while kept != (kept := set(named.all())):
        try:
            payloads = bundles.unpack(fetch(name)) if kept else {}
        except FileNotFoundError:
            return
        except (ZstdError, ValueError):  # of no use, yet it may hold the words
            payloads = {}
        wanted = {digest: body for digest, body in payloads.items() if digest in kept}
        if not wanted:
            default_storage.delete(name)
        elif len(wanted) < len(payloads):
            put(name, bundles.pack(wanted))


def bundles_of(day: date) -> list[str]:
    try:
        files = default_storage.listdir(_folder(day))[1]
    except FileNotFoundError:
        return []
    return [f"{_folder(day)}/{file}" for file in files]


def _folder(day: date) -> str:
    return f"{day:%Y/%m/%d}"
