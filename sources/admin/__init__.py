from sources.admin import bindings, records, sources

__all__ = ["bindings", "records", "sources"]
