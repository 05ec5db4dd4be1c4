"""Which code this is. Two readings can be compared only if the same code has made them."""

from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
NOT_READING = {"admin.py", "fake", "migrations", "models.py"}
# Another release of these may give another text or language for the same payload.
LIBRARIES = ("lxml", "py3langid")


@cache
def build() -> str:
    files = sorted(file for kind in ("py", "txt", "tsv") for file in PACKAGE.rglob(f"*.{kind}"))
    whole = sha256()
    for file in files:
        if file.relative_to(PACKAGE).parts[0] not in NOT_READING:
            whole.update(file.read_bytes())
    return ", ".join([whole.hexdigest()[:12], *(f"{name} {version(name)}" for name in LIBRARIES)])
