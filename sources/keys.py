import hashlib


def hash_of(secret: str) -> str:
    """A token or a device's key has 128 random bits or more, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
