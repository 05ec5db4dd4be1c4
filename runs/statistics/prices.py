"""What credits and tokens cost, at the prices that the operator has set."""

from django.conf import settings

MILLION = 1_000_000


def cost_of(credits: float = 0, tokens: float = 0, embedding_tokens: float = 0) -> float | None:
    """`tokens` includes the embedder's. None if something was spent that has no price."""
    spent: list[tuple[float, float | None]] = [
        (credits, settings.CREDIT_PRICE),
        ((tokens - embedding_tokens) / MILLION, settings.TOKEN_PRICE),
        (embedding_tokens / MILLION, settings.EMBEDDING_PRICE),
    ]
    if all(price is None for _, price in spent):
        return None
    if any(amount and price is None for amount, price in spent):
        return None
    return sum(amount * (price or 0) for amount, price in spent)
