import secrets
import shlex
import socket
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.core.management.base import CommandParser
from django.db.models import Q

from config import nodes
from config.cli import DEMO_SETTINGS
from config.groups import install_groups
from config.locks import store_lock
from config.management.base import StoreCommand
from config.processes.supervisor import Supervisor
from runs.models import Node
from runs.shifts import install_schedules
from sources.models import JobSource
from sources.services import add_source
from sources.transactions import retried


class Command(StoreCommand):
    help = "Start the web server, the scheduler and the workers. Ctrl-C stops them all."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument(
            "--role",
            choices=Node.Role.values,
            default=Node.Role.ALL,
            help="only the web server, or only the scheduler and the workers",
        )
        parser.add_argument(
            "--demo", action="store_true", help="invented employers, in a home of their own"
        )

    def handle(self, *, port: int, role: str, demo: bool, **options: Any) -> None:
        if role != Node.Role.WORKER:
            _check_port(port)
        with store_lock():  # hosts that start together would each make the first rows
            try:
                node = nodes.join(role, port)
            except nodes.Mismatch as error:
                raise CommandError(error, returncode=2) from None
            retried(install_schedules)()
            retried(install_groups)()
        if demo and not JobSource.objects.exists():
            from scraping.fake import DEMO_SOURCES

            for url in DEMO_SOURCES:
                add_source(url, by="demo")
        Supervisor(node).run(on_ready=lambda: self._greet(node, demo))

    def _greet(self, node: Node, demo: bool) -> None:
        command = _command_for_this_store(demo)
        if demo:
            self.stdout.write(f"The demo has a store of its own. Try: {command} search pflege")
        if node.serves:
            address = settings.PUBLIC_URL or f"http://{nodes.local_address(node)}"
            self.stdout.write(f"JobCache is at {address}/sources/")
            self._tell_of_login(command)
        else:
            self.stdout.write(f"JobCache works here with {node.workers} workers.")
        self.stdout.flush()

    def _tell_of_login(self, command: str) -> None:
        # Unless a person sets it, the password would stay in whatever collects this output.
        password = None if settings.LOG_FORMAT == "json" else secrets.token_urlsafe(12)
        change = f"{command} changepassword operator"
        if not _make_operator(password):
            self.stdout.write(f"Forgot the password? Run: {change}")
        elif password:
            self.stdout.write("Sign in with this, which is shown only once:")
            self.stdout.write(f"  username: operator\n  password: {password}")
        else:
            self.stdout.write(f"The user `operator` has no password yet. Run: {change}")


def _command_for_this_store(demo: bool) -> str:
    """The demo's has to overrule a .env that names the real database and bucket."""
    apart = "".join(f" {name}={value}" for name, value in DEMO_SETTINGS.items()) if demo else ""
    return f"JOBCACHE_HOME={shlex.quote(str(settings.HOME))}{apart} jobcache"


@retried
def _make_operator(password: str | None) -> bool:
    if User.objects.filter(Q(is_superuser=True) | Q(username="operator")).exists():
        return False
    User.objects.create_superuser("operator", password=password)
    return True


def _check_port(port: int) -> None:
    family = socket.AF_INET6 if ":" in settings.BIND else socket.AF_INET
    try:
        if not 0 < port < 65536:
            raise OSError("a port lies between 1 and 65535")
        socket.create_server((settings.BIND, port), family=family).close()
    except OSError as error:
        raise CommandError(
            f"Cannot listen on {settings.BIND}:{port}: {error}", returncode=2
        ) from None
