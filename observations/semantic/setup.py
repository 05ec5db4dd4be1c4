"""The embedder that is set up, as searching uses it."""

from functools import lru_cache

from django.conf import settings

from observations.search.query import BadQuery
from scraping.contract.routing import Route
from scraping.fetch.services.embedders import Endpoint, LocalModel, Vectors, embedder
from scraping.fetch.services.errors import ServiceError
from scraping.fetch.services.turns import explain

QUERY_SECONDS = 10


class Unavailable(BadQuery):
    """The query is fine, but the embedder has failed or is behind."""


def model_name() -> str:
    """Empty if there is none."""
    return str(settings.EXECUTORS.get(Route.EMBEDDER, {}).get("name", ""))


def required_model() -> str:
    if not (name := model_name()):
        raise BadQuery("Search by meaning needs JOBCACHE_EMBEDDER.")
    return name


def is_local() -> bool:
    return bool(model_name()) and "url" not in settings.EXECUTORS[Route.EMBEDDER]


def embed(texts: list[str]) -> Vectors:
    required_model()
    try:
        return _client(**settings.EXECUTORS[Route.EMBEDDER]).embed(texts, QUERY_SECONDS)[0]
    except ServiceError as error:
        raise Unavailable(str(explain(Route.EMBEDDER, error))) from None


@lru_cache(1000)
def query_vector(model: str, text: str) -> Vectors:
    """Remembered, since each page and each tick of a facet asks again."""
    return embed([text])[0]  # type: ignore[no-any-return]


@lru_cache(1)
def _client(**arguments: str) -> Endpoint | LocalModel:
    return embedder(**arguments)
