import traceback
from typing import Any

from django.core.management import BaseCommand
from django.core.management.base import CommandParser

from config.store import open_store


class PlainCommand(BaseCommand):
    """Exit status: 0 done, 1 a source or URL failed, 2 wrong usage."""

    requires_system_checks = []  # they import the admin and the API, which takes a second
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        # `--demo` is looked for before Django starts, so it has to be spelt out.
        parser = super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)
        parser.set_defaults(traceback=True)  # so a CommandError reaches config.cli, which words it
        return parser

    def tell(self, message: str) -> None:
        """Write to standard error, so that standard output holds only the data."""
        self.stderr.write(message, style_func=str)


class StoreCommand(PlainCommand):
    """Opens the store first."""

    needs_catalog = True

    def execute(self, *args: Any, **options: Any) -> str | None:
        open_store(with_catalog=self.needs_catalog)
        try:
            return super().execute(*args, **options)
        except BaseException as error:
            _close_cursors(error)
            raise


def _close_cursors(error: BaseException | None) -> None:
    """A traceback keeps half-read querysets alive, which complain once Django has disconnected."""
    while error:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__
