from typing import Any

from asgiref.sync import async_to_sync

from config.management.base import StoreCommand


class Command(StoreCommand):
    help = "Serve the ads to an assistant, by the Model Context Protocol on standard input."

    def handle(self, **options: Any) -> None:
        from observations.mcp.server import serve_stdio

        async_to_sync(serve_stdio)()
