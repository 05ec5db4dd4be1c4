"""The config of a configured source, and what its expressions pick."""

import re
from functools import lru_cache
from typing import Any, Literal, Self

from lxml import etree
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from scraping.normalize.text import clean_line
from scraping.pages.document import Element, line_of
from scraping.urls import web_link

Format = Literal["html", "json"]
FieldName = Literal[
    "url",
    "id",
    "title",
    "description",
    "company",
    "location",
    "country",
    "department",
    "industry",
    "workload",
    "employment_type",
    "work_mode",
    "seniority",
    "salary",
    "language",
    "apply_url",
    "posted_at",
    "updated_at",
    "valid_through",
]
ATTRIBUTE = re.compile(r"(.*?)\s*@([\w:-]+)", re.DOTALL)


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Call(Part):
    url: str | None = None
    body: dict[str, Any] | None = None


class Paging(Part):
    next: str | None = None
    cursor: str | None = None
    parameter: str | None = Field(None, min_length=1)
    counts: Literal["pages", "items"] = "pages"
    start: int | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        if bool(self.next) == bool(self.parameter) or (self.next and self.cursor):
            raise ValueError("give `next`, or `parameter` with or without `cursor`")
        return self

    @property
    def first(self) -> int:
        return int(self.counts == "pages") if self.start is None else self.start


class Recipe(Part):
    # Settings that every source may have.
    company: Any = None
    countries: Any = None
    time_zone: Any = None

    format: Format = "html"
    request: Call = Field(default_factory=lambda: Call())
    items: str
    fields: dict[FieldName, str]
    url_template: str | None = None
    total: str | None = None
    empty: str | None = None
    paging: Paging | None = None
    detail: dict[FieldName, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _can_be_followed(self) -> Self:
        if self.url_template:
            if "{id}" not in self.url_template or "id" not in self.fields:
                raise ValueError("`url_template` needs {id} in it, and `id` among the `fields`")
        elif "url" not in self.fields:
            raise ValueError("`fields` needs `url`, or `id` together with a `url_template`")
        if self.request.url and not web_link(self.request.url):
            raise ValueError("`request.url` is not an http or https URL")
        if self.detail and "title" not in self.detail:
            raise ValueError("`detail` needs `title`")
        named = {"items": self.items, "total": self.total, "empty": self.empty}
        if self.paging:
            named |= {"paging.next": self.paging.next, "paging.cursor": self.paging.cursor}
        named |= {f"fields.{name}": expression for name, expression in self.fields.items()}
        for name, expression in named.items():
            if expression is not None:
                _check(name, expression, self.format)
        for name, expression in self.detail.items():
            _check(f"detail.{name}", expression, "html")
        return self


def recipe_of(config: dict[str, Any]) -> Recipe:
    """Raises a ValueError that names the setting."""
    try:
        return Recipe.model_validate(config)
    except ValidationError as error:
        faults = [_in_words(fault) for fault in error.errors()[:3]]
        raise ValueError(f"The config is wrong: {'; '.join(faults)}.") from None


def select(within: Any, expression: str) -> Any:
    """A list of elements for a CSS selector, or whatever a JMESPath expression gives."""
    if isinstance(within, Element):
        return _selector(expression)(within) if expression.strip() else [within]
    import jmespath

    return jmespath.search(expression, within)


def values(within: Any, expression: str, *, as_markup: bool = False) -> list[str]:
    """Every text that an expression picks. A selector may end in `@attribute`."""
    if not isinstance(within, Element):
        try:
            found = select(within, expression)
        except ValueError:  # a function such as join() has met a job without that field
            found = None
        parts = found if isinstance(found, list) else [found]
        return [str(part) for part in parts if clean_line(part)]
    if named := ATTRIBUTE.fullmatch(expression):
        texts = [element.get(named[2], "").strip() for element in select(within, named[1])]
    else:
        texts = list(map(_markup if as_markup else line_of, select(within, expression)))
    return list(filter(None, texts))


def _markup(element: Element) -> str:
    return etree.tostring(element, encoding="unicode", method="html", with_tail=False)


@lru_cache(maxsize=500)
def _selector(css: str) -> etree.XPath:
    from lxml.cssselect import CSSSelector

    return CSSSelector(css, translator="html")


def _check(name: str, expression: str, format: Format) -> None:
    import jmespath
    from cssselect import SelectorError

    try:
        if format == "json":
            jmespath.compile(expression)
        else:
            values(etree.Element("html"), expression)
    except (SelectorError, ValueError, etree.XPathError):
        language = "JMESPath expression" if format == "json" else "CSS selector"
        raise ValueError(f"`{name}` is not a valid {language}: {expression!r}") from None


def _in_words(fault: Any) -> str:
    name = ".".join(str(step) for step in fault["loc"] if step != "[key]")
    if fault["type"] == "missing":
        return f"`{name}` is missing"
    if fault["type"] == "extra_forbidden":
        return f"there is no setting `{name}`"
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return f"`{name}`: {message}" if name else str(message)
