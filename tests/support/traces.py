"""Look for a word in every place where a store keeps anything."""

from pathlib import Path

import zstandard
from django.apps import apps


def tables_with(word):
    models = apps.get_models(include_auto_created=True)
    return sorted(
        model._meta.db_table
        for model in models
        if word.lower() in repr(list(model._base_manager.values_list())).lower()
    )


def files_with(word, *folders):
    files = [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]
    return sorted(path.name for path in files if holds(path.read_bytes(), word))


def holds(content, word):
    if content.startswith(zstandard.FRAME_HEADER):
        content = zstandard.decompress(content)
    return word.lower().encode() in content.lower()


def row_counts():
    models = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model._base_manager.count() for model in models}
