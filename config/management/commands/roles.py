from typing import Any

from django.core.management.base import CommandParser

from config.management.base import StoreCommand
from observations.models import RoleLink
from observations.roles.reduction import reduce_roles, start_over


class Command(StoreCommand):
    help = "Link new and changed ads to their roles now. `jobcache up` does so every minute."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--all", action="store_true", dest="again", help="compare every ad again"
        )

    def handle(self, *, again: bool, **options: Any) -> None:
        if again:
            start_over()
        tally = reduce_roles()
        waiting = RoleLink.objects.filter(state=RoleLink.State.SUGGESTED).count()
        self.tell(f"{tally['ads']} ads compared, {tally['linked']} linked, {waiting} to review.")
