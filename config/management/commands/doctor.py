import json
from typing import Any

from django.core.management.base import CommandParser

from config.doctor.visit import visit
from config.management.base import PlainCommand


class Command(PlainCommand):
    help = "Check each part that is set up, and say how to mend it. It spends no credits."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", dest="as_json", help="as a list")
        parser.add_argument("--send-alert", action="store_true", help="try the webhook")

    def handle(self, *, as_json: bool, send_alert: bool, **options: Any) -> None:
        found = []
        for part, finding in visit(send_alert=send_alert):
            found.append({"part": part, **finding._asdict()})
            if not as_json:
                state = finding.state.upper() if finding.remedy else finding.state
                self.stdout.write(f"{state:8}{part:17}{finding.text}")
                if finding.remedy:
                    self.stdout.write(f"{'':25}{finding.remedy}")
                self.stdout.flush()
        if as_json:
            self.stdout.write(json.dumps(found, indent=2))
        if any(finding["state"] == "fault" for finding in found):
            raise SystemExit(1)
