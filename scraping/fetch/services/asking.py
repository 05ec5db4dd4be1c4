"""Ask the model, within the day's tokens."""

import json
from typing import Any

from scraping.contract.errors import Category
from scraping.contract.routing import Route
from scraping.contract.storable import is_storable
from scraping.fetch.services.model import Question
from scraping.fetch.services.turns import ExecutorFailed, turn
from scraping.fetch.web import Web

OVER_BUDGET = "This needs the model, and OPENAI_DAILY_TOKENS leaves too little."


def ask_model(web: Web, question: Question) -> dict[str, Any] | None:
    """None if the model refused, was cut off or broke the format. That is paid for too."""
    if web.result.cost.tokens + question.most_tokens > web.message.routing.tokens:
        raise ExecutorFailed(Category.NEEDS_SETUP, OVER_BUDGET)
    with turn(web, Route.MODEL):
        text, tokens = web.providers.executors[Route.MODEL].ask(question)
    web.result.cost.tokens += tokens
    try:
        answer = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return answer if isinstance(answer, dict) and is_storable(answer) else None
