"""Turn the message's texts into vectors, for as long as time and tokens last."""

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.routing import Route
from scraping.fetch.services.embedders import packed
from scraping.fetch.services.turns import Handover, turn
from scraping.fetch.web import Web

TEXTS_PER_CALL = 32
OVER_BUDGET = "JOBCACHE_EMBEDDING_DAILY_TOKENS is used up. The other ads wait."


def embed(web: Web) -> None:
    result, texts = web.result, web.message.texts
    result.route = Route.EMBEDDER
    keys = list(texts)
    for start in range(0, len(keys), TEXTS_PER_CALL):
        batch = {key: texts[key] for key in keys[start : start + TEXTS_PER_CALL]}
        try:
            result.vectors |= _vectors(web, batch)
        except Handover:
            return
        except ScrapeError as error:
            result.problem = error.problem
            return
        if web.out_of_time:
            return


def _vectors(web: Web, batch: dict[str, str]) -> dict[str, bytes]:
    embedder, texts = web.providers.executors[Route.EMBEDDER], list(batch.values())
    if web.result.cost.tokens + embedder.most_tokens(texts) > web.message.routing.tokens:
        raise ScrapeError(Category.NEEDS_SETUP, OVER_BUDGET)
    with turn(web, Route.EMBEDDER):
        vectors, tokens = embedder.embed(texts)
    web.result.cost.tokens += tokens
    return dict(zip(batch, map(packed, vectors), strict=True))
