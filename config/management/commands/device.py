import signal
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.core.management.base import CommandParser
from pydantic import ValidationError

from config.management.base import PlainCommand
from observations.files import drafted
from runs.providers import open_providers
from scraping.contract.devices import Credentials, Offer
from scraping.contract.hashing import digest
from scraping.contract.routing import Route
from scraping.device.runner import Runner
from scraping.device.server import Away, Rejected, Server, checked_url


class Command(PlainCommand):
    help = "Work for a JobCache server until stopped. It needs no database and no bucket."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--server", required=True, metavar="URL", help="such as https://jobs.example.ch"
        )
        parser.add_argument("--code", help="from `jobcache devices invite`; needed only once")
        parser.add_argument("--tasks", type=int, default=8, help="at a time; default: 8")
        parser.add_argument("--daily-megabytes", type=int, help="to download; default: no limit")

    def handle(self, *, server: str, code: str | None, **options: Any) -> None:
        try:
            url = checked_url(server)
        except ValueError as error:
            raise CommandError(error, returncode=2) from None
        offer = self._offer(options["tasks"], options["daily_megabytes"])
        try:
            credentials = self._credentials(url, (code or "").strip())
            with closing(Server(url, credentials.secret)) as wire, closing(open_providers()) as out:
                runner = Runner(wire, offer, out)
                for number in (signal.SIGINT, signal.SIGTERM):
                    signal.signal(number, lambda number, _: _finish(runner, number))
                self.tell(f"Working for {url} as {credentials.name}.")
                runner.run()
        except (Away, Rejected) as error:
            raise CommandError(error) from None
        self.tell(f"Stopped. Results submitted: {runner.tally['submitted']:,}.")

    def _offer(self, tasks: int, daily_megabytes: int | None) -> Offer:
        embedder = settings.EXECUTORS.get(Route.EMBEDDER, {})
        try:
            return Offer(
                browser=Route.BROWSER in settings.EXECUTORS,
                embedder="" if "url" in embedder else embedder.get("name", ""),
                private_hosts=settings.FETCH_OPTIONS["allow_hosts"],
                tasks=tasks,
                daily_megabytes=daily_megabytes,
            )
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0]).replace("_", "-")
            raise CommandError(f"--{name}: {first['msg']}.", returncode=2) from None

    def _credentials(self, url: str, code: str) -> Credentials:
        """The same command line works again after a restart, with its code used up."""
        file: Path = settings.HOME / f"device-{digest(url)[:12]}.json"
        if code:
            try:
                with closing(Server(url)) as wire:
                    credentials = wire.enrol(code[:200])
            except (Away, Rejected):
                if not file.exists():
                    raise
            else:
                with drafted(file) as draft:
                    draft.write_text(credentials.model_dump_json())
        try:
            return Credentials.model_validate_json(file.read_bytes())
        except (FileNotFoundError, ValidationError):
            advice = "Run `jobcache devices invite NAME` on the server, and pass its --code."
            raise CommandError(
                f"This device is not enrolled at {url}. {advice}", returncode=2
            ) from None


def _finish(runner: Runner, number: int) -> None:
    runner.stop()
    signal.signal(number, signal.SIG_DFL)  # a second one ends it at once
