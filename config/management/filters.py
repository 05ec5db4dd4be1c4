"""The search filters as options of a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, get_origin

from django.core.management.base import CommandError, CommandParser
from pydantic import ValidationError

from observations.search.query import BadQuery, Filters, reasons

F = TypeVar("F", bound=Filters)


def add_options(parser: CommandParser, model: type[Filters], *, without: str = "") -> None:
    for name, field in model.model_fields.items():
        if name != without:
            parser.add_argument(
                *(["-q", "--query"] if name == "q" else [f"--{name.replace('_', '-')}"]),
                dest=name,
                action="append" if get_origin(field.annotation) is list else "store",
                help=field.description,
            )


def given(model: type[F], options: dict[str, Any]) -> F:
    values = {name: options[name] for name in model.model_fields if options[name] is not None}
    return model.model_validate(values)


@contextmanager
def bad_query_is_wrong_usage() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise CommandError(reasons(error), returncode=2) from None
    except BadQuery as error:
        raise CommandError(str(error), returncode=2) from None
