from typing import Any

from django.core.management import CommandError
from django.core.management.base import CommandParser

from config.management.base import StoreCommand
from sources.audit import COMMAND_LINE
from sources.models import Family
from sources.permissions import permit, revoke


class Command(StoreCommand):
    help = "Record that a site whose terms restrict reading has allowed it, or list such sites."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("family", nargs="?", metavar="FAMILY", help="jobs-ch or job-room")
        parser.add_argument("note", nargs="?", default="", help="who gave it, and when")
        parser.add_argument("--revoke", dest="is_revoked", action="store_true", help="withdraw it")

    def handle(self, *, family: str | None, note: str, is_revoked: bool, **options: Any) -> None:
        restricted = Family.objects.filter(needs_permission=True)
        if family or is_revoked:
            if not (chosen := restricted.filter(name=family).first()):
                names = " or ".join(restricted.values_list("name", flat=True))
                raise CommandError(f"Name a family that needs permission: {names}.", returncode=2)
            try:
                if is_revoked:
                    revoke(chosen, by=COMMAND_LINE)
                else:
                    permit(chosen, note, by=COMMAND_LINE)
            except ValueError as error:
                raise CommandError(str(error), returncode=2) from None
        for each in restricted.all():
            self.stdout.write(
                f"{each.name}\t{'permitted' if each.permission else 'off'}\t{each.permission}"
            )
