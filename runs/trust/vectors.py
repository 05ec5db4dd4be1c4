"""Spot checks on a device's embeddings: a few are held back, and the server makes them again."""

from base64 import b64decode, b64encode
from collections.abc import Mapping

import numpy as np

from runs.models import Device, Verification
from runs.trust import standing
from runs.trust.cases import is_due_a_check
from scraping.fetch.services.embedders import unit, unpacked

Verdict = Verification.Verdict

HELD_BACK = 3
ALIKE = 0.95  # the cosine; processors and batches round differently


def hold_some_back(vectors: dict[str, bytes], device: Device) -> bool:
    if not (vectors and is_due_a_check(device)):
        return False
    keys = np.random.default_rng().permutation(list(vectors))[:HELD_BACK].tolist()
    file = {"vectors": {key: b64encode(vectors.pop(key)).decode() for key in keys}}
    Verification.objects.create(device=device, reason=Verification.Reason.SPOT_CHECK, file=file)
    return True


def compare_with(ours: Mapping[str, bytes], server: Device) -> None:
    for case in Verification.objects.filter(settled_at=None, file__has_key="vectors"):
        theirs = {key: b64decode(text) for key, text in case.file["vectors"].items() if key in ours}
        if not theirs:
            continue
        if all(_is_alike(vector, ours[key]) for key, vector in theirs.items()):
            standing.settle(case, Verdict.CONFIRMED, f"Vectors alike: {len(theirs)}.", server)
        else:
            standing.settle(case, Verdict.REFUTED, "Its vectors are not the model's.", server)


def _is_alike(one: bytes, other: bytes) -> bool:
    if len(one) != len(other):
        return False
    first, second = unit(unpacked([one, other]))
    return bool(first @ second > ALIKE)
