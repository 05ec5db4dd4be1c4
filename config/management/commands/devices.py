import json
from typing import Any

from django.core.management import CommandError
from django.core.management.base import CommandParser
from rich.console import Console
from rich.table import Table
from rich.text import Text

from config.management.base import StoreCommand
from runs.devices import enrolment
from runs.devices.roster import Row, roster
from runs.models import Device
from runs.trust import standing, undoing
from sources.audit import COMMAND_LINE

CHANGES = {"trust": standing.trust, "suspend": standing.suspend, "revoke": standing.revoke}
COLUMNS = ("name", "kind", "state", "trust", "cost", "running", "capabilities")


class Command(StoreCommand):
    help = "List the devices and their trust, invite one, or change its standing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "action", nargs="?", choices=["invite", *CHANGES], help="without one, they are listed"
        )
        parser.add_argument("name", nargs="?", metavar="NAME", help="of the device")
        parser.add_argument("--trusted", action="store_true", help="invite it without probation")
        parser.add_argument("--json", action="store_true", help="list them as JSON")

    def handle(self, *, action: str | None, name: str | None, **options: Any) -> None:
        if not action:
            self._list(roster(), as_json=options["json"])
            return
        if not name:
            raise CommandError(f"Name the device: jobcache devices {action} NAME", returncode=2)
        try:
            if action == "invite":
                code = enrolment.invite(name, is_trusted=options["trusted"], by=COMMAND_LINE)
                self.stdout.write(code)
                self.tell("It works once, within a day: jobcache device --server URL --code CODE")
            else:
                CHANGES[action](self._device(name).pk, by=COMMAND_LINE)
        except ValueError as error:
            raise CommandError(error, returncode=2) from None
        while undoing.carry_on():
            pass

    def _device(self, name: str) -> Device:
        if device := Device.objects.outside().filter(name=name).first():
            return device
        raise ValueError(f"{name!r} is no device. See `jobcache devices`.")

    def _list(self, rows: list[Row], *, as_json: bool) -> None:
        listed = [row.as_json() for row in rows]
        if as_json:
            self.stdout.write(json.dumps(listed, ensure_ascii=False))
            return
        table = Table(*COLUMNS, box=None)
        for device in listed:
            device["capabilities"] = ", ".join(device["capabilities"])
            table.add_row(*(Text("" if device[c] is None else str(device[c])) for c in COLUMNS))
        Console().print(table)
