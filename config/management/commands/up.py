import secrets
import socket
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.core.management.base import CommandParser

from config.groups import install_groups
from config.management.base import StoreCommand
from config.processes.supervisor import Supervisor
from runs.shifts import install_schedules
from sources.models import JobSource
from sources.services import add_source


class Command(StoreCommand):
    help = "Start the web server, the scheduler and the workers. Ctrl-C stops them all."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--demo", action="store_true", help="invented employers, in a home of their own"
        )

    def handle(self, *, port: int, demo: bool, **options: Any) -> None:
        _check_port(port)
        install_schedules()
        install_groups()
        if demo and not JobSource.objects.exists():
            from scraping.fake import DEMO_SOURCES

            for url in DEMO_SOURCES:
                add_source(url, by="demo")
        Supervisor(port).run(on_ready=lambda: self._greet(port))

    def _greet(self, port: int) -> None:
        host = "127.0.0.1" if settings.BIND in ("0.0.0.0", "::") else settings.BIND
        self.stdout.write(
            f"JobCache is at {settings.PUBLIC_URL or f'http://{host}:{port}'}/sources/"
        )
        if User.objects.filter(is_superuser=True).exists():
            self.stdout.write(
                "Forgot the password? Run:"
                f" JOBCACHE_HOME='{settings.HOME}' jobcache changepassword operator"
            )
        else:
            password = secrets.token_urlsafe(12)
            User.objects.create_superuser("operator", password=password)
            self.stdout.write("Sign in with this, which is shown only once:")
            self.stdout.write(f"  username: operator\n  password: {password}")
        self.stdout.flush()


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
