from django.apps import AppConfig
from django.db.backends.signals import connection_created

from sources.transactions import retry_lone_statements


class SourcesConfig(AppConfig):
    name = "sources"

    def ready(self) -> None:
        connection_created.connect(retry_lone_statements)
