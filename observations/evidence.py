"""The bundles of raw payloads. Losing them costs inspection and replay, nothing else."""

import json
import logging
from typing import Any
from uuid import UUID

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from observations.models import ObjectRef
from scraping.contract import bundles

logger = logging.getLogger(__name__)


def store_bundle(lease_id: UUID, bundle: bytes) -> str:
    """Returns its name, or nothing if there is none or it could not be stored."""
    if not bundle:
        return ""
    name = f"{timezone.now():%Y/%m/%d}/{lease_id.hex}.zst"
    try:
        return default_storage.save(name, ContentFile(bundle))
    except Exception as error:  # each backend has errors of its own
        logger.error("Evidence could not be stored: %s", error)
        return ""


def read_bundle(name: str) -> dict[str, bytes]:
    if not name:
        return {}
    try:
        with default_storage.open(name) as file:
            return bundles.unpack(file.read())
    except Exception as error:
        logger.warning("Evidence %s could not be read: %s", name, error)
        return {}


def read_payload(ref: ObjectRef) -> Any:
    """None if it is lost."""
    return json.loads(read_bundle(ref.bundle).get(ref.digest, b"null"))


def discard_if_unused(name: str) -> None:
    if name and not ObjectRef.objects.filter(bundle=name).exists():
        default_storage.delete(name)
