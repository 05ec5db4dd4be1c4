import time
from uuid import uuid4

import pytest
from botocore.config import Config

from observations import evidence
from observations.bucket import BucketStorage
from scraping.contract import bundles
from scraping.contract.hashing import digest
from tests.support.bucket import KEY_ID, SECRET

PAYLOAD = b'{"title":"Koch"}'
PAYLOADS = {digest(PAYLOAD): PAYLOAD}


@pytest.fixture(autouse=True)
def _in_the_bucket(bucket, settings, monkeypatch):
    bucket.use(settings, monkeypatch)


def save():
    return evidence.store_bundle(uuid4(), bundles.pack(PAYLOADS))


def test_it_keeps_a_bundle_in_the_bucket(bucket):
    name = save()

    assert list(bucket.objects()) == [name]
    assert evidence.read_bundle(name) == PAYLOADS
    assert bucket.requests == 2


def test_it_stores_again_as_soon_as_a_deleted_bucket_is_back(bucket, caplog):
    bucket.delete()
    assert save() == ""
    assert "NoSuchBucket" in caplog.text

    bucket.bring_back()
    assert evidence.read_bundle(save()) == PAYLOADS


def test_it_waits_for_a_hanging_bucket_only_once(bucket, monkeypatch, caplog):
    impatient = BucketStorage.client_config.merge(Config(read_timeout=0.3))
    monkeypatch.setattr(BucketStorage, "client_config", impatient)
    bucket.hang()

    assert [save() for _ in range(20)] == [""] * 20
    assert bucket.requests <= 2
    assert "Timeout" in caplog.text

    bucket.bring_back()
    later = time.monotonic() + 61
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert save()


def test_it_logs_no_credentials(bucket, monkeypatch, caplog):
    monkeypatch.setenv("AWS_ENDPOINT_URL", bucket.endpoint.replace("//", f"//{KEY_ID}:{SECRET}@"))
    bucket.fail()

    assert save() == ""
    assert "the bucket" in caplog.text
    assert SECRET not in caplog.text
    assert KEY_ID not in caplog.text
