def row_id(text: str) -> int:
    """A primary key from a request, or 0, which no row has. CockroachDB's have 19 digits."""
    number = int(text) if text.isdecimal() and len(text) < 20 else 0
    return number if number < 2**63 else 0
