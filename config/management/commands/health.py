from http.client import HTTPConnection
from typing import Any

from django.core.management import CommandError

from config.management.base import PlainCommand
from config.nodes import local_address
from runs.machine import this_machine
from runs.models import Node


class Command(PlainCommand):
    help = "Exit with 0 if `jobcache up` runs well here, in whatever role. For a container's check."

    def handle(self, **options: Any) -> None:
        nodes = Node.objects.live().filter(machine=this_machine())
        if not nodes:
            raise CommandError("`jobcache up` does not run here, or has lost the database.")
        for node in nodes:
            if node.serves and not _answers(node):
                raise CommandError(f"The web server on port {node.port} does not answer.")
            self.stdout.write(f"{node} is healthy.")


def _answers(node: Node) -> bool:
    server = HTTPConnection(local_address(node), timeout=10)
    try:
        server.request("GET", "/healthz")
        return server.getresponse().status == 200
    except OSError:
        return False
    finally:
        server.close()
