from hashlib import sha256


def digest(content: str | bytes) -> str:
    """128 bits of SHA-256, as hex. Ids, fingerprints and evidence addresses all use it."""
    return sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:32]
