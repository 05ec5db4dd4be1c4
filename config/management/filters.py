"""The search filters as options of a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.base import CommandError, CommandParser

from observations.search.query import BadQuery, F, Filters, read_query


def add_options(
    parser: CommandParser, model: type[Filters], *, query_is_an_argument: bool = False
) -> None:
    for name, field in model.model_fields.items():
        if name == "q" and query_is_an_argument:
            parser.add_argument("q", nargs="*", metavar="QUERY", help=field.description)
        else:
            flags = ["-q", "--query"] if name == "q" else [f"--{name.replace('_', '-')}"]
            parser.add_argument(*flags, dest=name, action="append", help=field.description)


def given(model: type[F], options: dict[str, Any]) -> F:
    values = {name: options[name] for name in model.model_fields if options[name]}
    return read_query(model, values | {"q": [" ".join(values.get("q", []))]})


@contextmanager
def bad_query_is_wrong_usage() -> Iterator[None]:
    try:
        yield
    except BadQuery as error:
        raise CommandError(str(error), returncode=2) from None
