import zlib
from base64 import b64encode

import numpy as np
import pytest

from observations.semantic.setup import query_vector
from tests.support.internet import Reply
from tests.support.services import MODEL_KEY, ModelServer, configure, model_error

TOPICS = [("koch", "cuisinier", "chef", "küche"), ("pflege", "nurse"), ("maler", "painter")]


class EmbeddingServer(ModelServer):
    """Texts are near if they name the same topic. It answers in reverse order, as a server may."""

    dimensions = 256

    @property
    def texts(self):
        return [text for call in self.calls("/embeddings") for text in call["input"]]

    def answer(self, request, asked):
        if request.headers.get("Authorization") != f"Bearer {MODEL_KEY}":
            return model_error(401, "invalid_api_key")
        data = [
            {"object": "embedding", "index": n, "embedding": b64encode(self._of(text)).decode()}
            for n, text in enumerate(asked["input"])
        ]
        usage = dict.fromkeys(("prompt_tokens", "total_tokens"), 100 * len(data))
        return Reply(
            {"object": "list", "model": asked["model"], "data": data[::-1], "usage": usage}
        )

    def _of(self, text):
        vector = np.random.default_rng(zlib.crc32(text.encode())).normal(0, 0.05, self.dimensions)
        vector[: len(TOPICS)] = [3 * any(w in text.lower() for w in words) for words in TOPICS]
        return vector.astype("<f4").tobytes()


@pytest.fixture
def embedder(settings):
    query_vector.cache_clear()
    with EmbeddingServer().running() as server:
        configure(settings, JOBCACHE_EMBEDDER="openai", **server.variables)
        yield server
