"""Texts as vectors: from an endpoint that speaks OpenAI's embeddings, or from a model run here."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scraping.fetch.services.errors import ServiceError
from scraping.fetch.services.model import (
    ANSWER_SECONDS,
    BYTES_PER_TOKEN,
    LanguageModel,
    service_errors,
)

Vectors = NDArray[np.float32]

STORED = "<f2"  # half the size, and exact enough to rank by
SHORTENED = 384  # dimensions, for the models of OpenAI's that can give fewer
MOST_TOKENS = 128
WEIGHTS = ("onnx/model_quint8_avx2.onnx", "onnx/model_quantized.onnx", "onnx/model.onnx")


class Endpoint(LanguageModel):
    def most_tokens(self, texts: Sequence[str]) -> int:
        return len("".join(texts).encode()) // BYTES_PER_TOKEN

    def embed(self, texts: Sequence[str], seconds: float = ANSWER_SECONDS) -> tuple[Vectors, int]:
        """A unit vector for each text, and the tokens that they cost."""
        fewer: Any = {"dimensions": SHORTENED} if self.name.startswith("text-embedding-3") else {}
        with service_errors():
            answer = self.sdk.embeddings.create(
                model=self.name, input=list(texts), timeout=seconds, **fewer
            )
            by_index = {item.index: item.embedding for item in answer.data}
            vectors = np.array([by_index[index] for index in range(len(texts))], np.float32)
            tokens = answer.usage.total_tokens if answer.usage else self.most_tokens(texts)
            return unit(vectors), int(tokens)


@dataclass
class LocalModel:
    """A sentence-transformers model with mean pooling, as ONNX."""

    name: str  # on the Hugging Face hub, or a folder

    def most_tokens(self, texts: Sequence[str]) -> int:
        return 0

    def embed(self, texts: Sequence[str], seconds: float = 0) -> tuple[Vectors, int]:
        try:
            # One by one: in a batch, a quantised model's answer depends on the other texts.
            return unit(np.array([self._embed(text) for text in texts])), 0
        except Exception as error:  # the libraries share no narrower class
            raise ServiceError(None, f"{self.name} could not be run: {error}"[:300]) from None

    def _embed(self, text: str) -> Any:
        tokenizer, session = _load(self.name)
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        states = session.run(None, {one.name: inputs[one.name] for one in session.get_inputs()})
        return states[0][0].mean(axis=0)


def embedder(name: str, url: str = "", key: str = "") -> Endpoint | LocalModel:
    return Endpoint(key, url, name) if url else LocalModel(name)


def unit(vectors: NDArray[Any]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise ValueError("a vector has no direction")
    return np.asarray(vectors / lengths, np.float32)


def packed(vector: Vectors) -> bytes:
    return vector.astype(STORED).tobytes()


def unpacked(vectors: Sequence[bytes | memoryview]) -> Vectors:
    return np.frombuffer(b"".join(vectors), STORED).reshape(len(vectors), -1).astype(np.float32)


@cache
def _load(name: str) -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(_file(name, ["tokenizer.json"]))
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MOST_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the other cores are for ingest
    weights = _file(name, WEIGHTS)
    return tokenizer.compile(), onnxruntime.InferenceSession(
        weights, options, ["CPUExecutionProvider"]
    )


def _file(name: str, choices: Sequence[str]) -> str:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    folder = Path(name).expanduser()
    for choice in choices:
        if not folder.is_dir():
            with suppress(EntryNotFoundError):
                return str(hf_hub_download(name, choice))
        elif (folder / choice).is_file():
            return str(folder / choice)
    raise FileNotFoundError(f"{choices[-1]} is not there, or cannot be downloaded")
