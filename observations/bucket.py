"""Evidence in an S3 bucket. It fails soon, and with an OSError, as a folder does."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files.base import ContentFile, File
from storages.backends.s3 import S3Storage

# After a failure that took time, the bucket is left alone for ten times as long.
REST_FACTOR, LONGEST_REST = 10, 60


class BucketStorage(S3Storage):  # type: ignore[misc]
    client_config = Config(
        connect_timeout=2,
        read_timeout=4,
        retries={"mode": "standard", "total_max_attempts": 2},
        max_pool_connections=32,
        signature_version="s3v4",
        # Many S3-compatible servers refuse the checksums that boto3 would add.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    _resting_until = 0.0
    _last_failure = ""

    @cached_property
    def client(self) -> Any:
        """One for all threads: making one takes longer than many uploads."""
        return self.connection.meta.client

    def address(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket_name, "Key": self._normalize_name(name)}

    def url_to_write_once(self, name: str, size: int, seconds: int) -> str:
        """The signature covers the size and `If-None-Match: *`. Signing makes no request."""
        request = {**self.address(name), "ContentLength": size, "IfNoneMatch": "*"}
        return str(self.client.generate_presigned_url("put_object", request, seconds))

    def write_once(self, name: str, content: bytes) -> bool:
        """Whether the name was free."""
        with self._asking() as client:
            try:
                client.put_object(**self.address(name), Body=content, IfNoneMatch="*")
            except ClientError as error:
                if error.response.get("Error", {}).get("Code") != "PreconditionFailed":
                    raise
                return False
        return True

    def _save(self, name: str, content: "File[bytes]") -> str:
        with self._asking() as client:
            client.put_object(**self.address(name), Body=content.read())
        return name

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        with self._asking() as client:
            return ContentFile(client.get_object(**self.address(name))["Body"].read(), name)

    def delete(self, name: str) -> None:
        with self._asking() as client:
            client.delete_object(**self.address(name))

    def exists(self, name: str) -> bool:
        """By a listing, since the answer to HEAD is the same when the whole bucket is missing."""
        key = self._normalize_name(name)
        with self._asking() as client:
            found = client.list_objects_v2(Bucket=self.bucket_name, Prefix=key, MaxKeys=1)
        return any(entry["Key"] == key for entry in found.get("Contents", ()))

    def listdir(self, name: str) -> Any:
        with self._asking():
            return super().listdir(name)

    @contextmanager
    def _asking(self) -> Iterator[Any]:
        # Only the kind of a failure is told: its text can quote a key or the endpoint's URL.
        if (started := time.monotonic()) < self._resting_until:
            raise OSError(self._last_failure)
        try:
            client, started = self.client, time.monotonic()
            yield client
            return
        except ClientError as error:
            code = error.response.get("Error", {}).get("Code", "")
            if code == "NoSuchKey":
                raise FileNotFoundError("the bucket has no such object") from None
            failure = f"the bucket answered {code}"
            if error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 500) < 500:
                raise OSError(failure) from None
        except (BotoCoreError, ValueError) as error:
            failure = f"the bucket cannot be reached ({type(error).__name__})"
        now = time.monotonic()
        self._last_failure = failure
        self._resting_until = now + min(REST_FACTOR * (now - started), LONGEST_REST)
        raise OSError(failure)
