from typing import Any

from django.core.management import CommandError
from django.core.management.base import CommandParser

from config.management.base import StoreCommand
from config.models import ApiToken, Scope
from sources.audit import COMMAND_LINE, record


class Command(StoreCommand):
    help = "Print a new API token. It is shown this once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", help="who or what will use it")
        parser.add_argument(
            "--scope", action="append", choices=Scope.values, help="may be repeated; default: read"
        )

    def handle(self, *, name: str, scope: list[str] | None, **options: Any) -> None:
        if not 0 < len(name.strip()) <= 200:
            raise CommandError("The name must have 1 to 200 characters.", returncode=2)
        token, secret = ApiToken.objects.issue(name.strip(), scope or [Scope.READ])
        record(COMMAND_LINE, "issue token", token, scopes=token.scopes)
        self.stdout.write(secret)
