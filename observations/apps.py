from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class ObservationsConfig(AppConfig):
    name = "observations"

    def ready(self) -> None:
        post_migrate.connect(install_text_index, sender=self)


def install_text_index(using: str, **kwargs: Any) -> None:
    """After every migration, as SQLite drops a table's triggers when the table is altered."""
    from observations.search.engines import engine

    engine(using).install()
