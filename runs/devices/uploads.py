"""Where a device puts its lease's evidence. It never chooses the name, and writes it once."""

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from observations.evidence import bundle_name
from runs.models import Lease
from scraping.contract.devices import Upload

URL_SECONDS = 120


def name_of(lease: Lease) -> str:
    return bundle_name(lease.id, lease.granted_at)


def is_direct() -> bool:
    return not (settings.PRIVATE_BUCKET or isinstance(default_storage, FileSystemStorage))


def upload_for(lease: Lease, size: int) -> Upload:
    if not is_direct():
        return Upload()
    url = default_storage.url_to_write_once(name_of(lease), size, URL_SECONDS)  # type: ignore[attr-defined]
    return Upload(url=url, headers={"If-None-Match": "*"})


def store_once(lease: Lease, bundle: bytes) -> bool:
    name = name_of(lease)
    if not isinstance(default_storage, FileSystemStorage):
        return bool(default_storage.write_once(name, bundle))  # type: ignore[attr-defined]
    saved = default_storage.save(name, ContentFile(bundle))
    if saved != name:  # a folder never overwrites, but picks another name
        default_storage.delete(saved)
    return saved == name
