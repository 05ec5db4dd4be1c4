"""Evidence bundles: zstd-compressed lines of `<digest> <JSON payload>`."""

import json
from collections.abc import Mapping
from typing import Any

import orjson
import zstandard

from scraping.contract.hashing import digest

MAX_UNPACKED = 256_000_000


def encode_payload(raw: Any) -> bytes:
    # Sorted, so that the order in which a vendor writes its keys is no change.
    try:
        return orjson.dumps(raw, option=orjson.OPT_SORT_KEYS)
    except orjson.JSONEncodeError:  # half a surrogate pair, or a number past 64 bits
        return json.dumps(raw, sort_keys=True, separators=(",", ":")).encode()


def pack(payloads: Mapping[str, bytes]) -> bytes:
    if not payloads:
        return b""
    lines = (b"%b %b\n" % (address.encode(), body) for address, body in payloads.items())
    return zstandard.compress(b"".join(lines), level=1)


def unpack(bundle: bytes) -> dict[str, bytes]:
    """A device may have made it, so its size is bounded and each payload must fit its address."""
    text = zstandard.ZstdDecompressor().stream_reader(bundle).read(MAX_UNPACKED)
    lines = (line.partition(b" ") for line in text.splitlines())
    return {key: body for address, _, body in lines if (key := digest(body)).encode() == address}
