from sources.transactions import retried

__all__ = ["retried"]
