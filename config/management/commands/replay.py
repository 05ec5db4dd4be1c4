import json
from typing import Any

from django.core.management.base import CommandParser

from config.management import progress
from config.management.arguments import named_source
from config.management.base import StoreCommand
from runs.models import Replay
from runs.replay import ONLY_REPLAYS, start_replay
from sources.audit import COMMAND_LINE

EXAMPLES_SHOWN = 3
WIDTH = 100


class Command(StoreCommand):
    help = "Show what today's rules would change in the stored ads. Nothing is fetched."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", nargs="?", metavar="SOURCE", help="id or URL; default: all")
        parser.add_argument("--apply", action="store_true", help="make the changes")

    def handle(self, *, source: str | None, apply: bool, **options: Any) -> None:
        found = named_source(source) if source else None
        replay = start_replay(found, is_dry=not apply, by=COMMAND_LINE)
        progress.work(ONLY_REPLAYS)
        replay.refresh_from_db()
        self._report(replay)
        if replay.tally.get("failed"):
            raise SystemExit(1)

    def _report(self, replay: Replay) -> None:
        for name, count in sorted(replay.fields.items()):
            self.stdout.write(f"{name}: {count}")
            for example in [e for e in replay.examples if e["field"] == name][:EXAMPLES_SHOWN]:
                old, new = _short(example["old"]), _short(example["new"])
                self.stdout.write(f"  {example['ad_id']}  {old} -> {new}")
        jobs, changed, lost, failed = (
            replay.tally.get(name, 0) for name in ("jobs", "changed", "lost", "failed")
        )
        verb = "would change" if replay.is_dry else "changed"
        self.tell(f"{jobs} jobs: {changed} ads {verb}, {lost} payloads lost, {failed} unreadable.")
        if replay.is_dry and changed:
            self.tell("Nothing was written. Add --apply to make these changes.")


def _short(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= WIDTH else f"{text[:WIDTH]}…"
