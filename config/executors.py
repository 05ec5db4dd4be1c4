"""The settings of the executors beyond plain HTTP. See docs/executors.md."""

import os
import shutil
from importlib.util import find_spec
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, field_validator, model_validator

Key = Field("", pattern=r"^[!-~]*$", repr=False)
Price = Field(None, ge=0, allow_inf_nan=False)
EMBEDDERS = {
    "local": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "openai": "text-embedding-3-small",
}


class ExecutorEnvironment(BaseModel):
    JOBCACHE_BROWSER: str = ""
    JOBCACHE_BROWSER_SANDBOX: bool = True
    FIRECRAWL_MODE: Literal["cloud", "local", "hybrid"] | None = None
    FIRECRAWL_API_KEY: str = Key
    FIRECRAWL_API_URL: str = "https://api.firecrawl.dev"
    FIRECRAWL_LOCAL_URL: str = ""
    FIRECRAWL_LOCAL_SEARCH: bool = False
    FIRECRAWL_CLOUD_PROXY: Literal["basic", "auto"] = "basic"
    FIRECRAWL_CREDIT_RESERVE: int = Field(50, ge=0)
    FIRECRAWL_DAILY_CREDITS: int = Field(100, ge=0)
    JINA_READER: bool = False
    JINA_API_KEY: str = Key
    OPENAI_API_KEY: str = Key
    OPENAI_BASE_URL: str = "https://api.openai.com/v1"
    OPENAI_MODEL: str = "gpt-4.1-mini"
    OPENAI_DAILY_TOKENS: int = Field(500_000, ge=0)
    JOBCACHE_MODEL_FIELDS: bool = False
    JOBCACHE_EMBEDDER: Literal["local", "openai"] | None = None
    JOBCACHE_EMBEDDING_MODEL: str = Field("", max_length=500)
    JOBCACHE_EMBEDDING_DAILY_TOKENS: int = Field(5_000_000, ge=0)
    FIRECRAWL_CREDIT_PRICE: float | None = Price
    OPENAI_TOKEN_PRICE: float | None = Price
    JOBCACHE_EMBEDDING_PRICE: float | None = Price
    JOBCACHE_CURRENCY: str = Field("USD", max_length=8)

    @field_validator("FIRECRAWL_API_URL", "FIRECRAWL_LOCAL_URL", "OPENAI_BASE_URL")
    @classmethod
    def _is_endpoint(cls, url: str) -> str:
        if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
            raise ValueError("it must be an http or https URL")
        return url.rstrip("/")

    @field_validator("JOBCACHE_BROWSER")
    @classmethod
    def _is_browser(cls, program: str) -> str:
        if find_spec("playwright") is None:
            raise ValueError("it needs the browser extra: pip install 'jobcache[browser]'")
        if program != "playwright" and not shutil.which(program):
            raise ValueError("it must be a Chromium program, such as chromium, or playwright")
        return program

    @model_validator(mode="after")
    def _has_what_the_mode_needs(self) -> Self:
        mode = self.FIRECRAWL_MODE
        if mode in ("cloud", "hybrid") and not self.FIRECRAWL_API_KEY:
            raise ValueError(f"FIRECRAWL_MODE={mode} needs FIRECRAWL_API_KEY")
        if mode in ("local", "hybrid") and not self.FIRECRAWL_LOCAL_URL:
            raise ValueError(f"FIRECRAWL_MODE={mode} needs FIRECRAWL_LOCAL_URL")
        if self.JOBCACHE_EMBEDDER == "openai" and not self.OPENAI_API_KEY:
            raise ValueError("JOBCACHE_EMBEDDER=openai needs OPENAI_API_KEY")
        if self.JOBCACHE_EMBEDDER == "local" and find_spec("onnxruntime") is None:
            raise ValueError("JOBCACHE_EMBEDDER=local needs: pip install 'jobcache[embeddings]'")
        return self

    @property
    def executors(self) -> dict[str, dict[str, Any]]:
        """Those that are set up, by route, each with the arguments of its client."""
        mode = self.FIRECRAWL_MODE or ("cloud" if self.FIRECRAWL_API_KEY else "local")
        found: dict[str, dict[str, Any]] = {}
        if self.JOBCACHE_BROWSER:
            # Chromium refuses to start its sandbox as root.
            sandbox = self.JOBCACHE_BROWSER_SANDBOX and os.geteuid() != 0
            found["browser"] = {"program": self.JOBCACHE_BROWSER, "sandbox": sandbox}
        if self.FIRECRAWL_LOCAL_URL and mode != "cloud":
            can_search = self.FIRECRAWL_LOCAL_SEARCH and mode == "local"
            found["firecrawl-local"] = {"url": self.FIRECRAWL_LOCAL_URL, "can_search": can_search}
        if mode != "local":
            found["firecrawl-cloud"] = {
                "url": self.FIRECRAWL_API_URL,
                "key": self.FIRECRAWL_API_KEY,
                "proxy": "auto" if mode == "hybrid" else self.FIRECRAWL_CLOUD_PROXY,
                "reserve": self.FIRECRAWL_CREDIT_RESERVE,
            }
        if self.JINA_READER:
            found["jina"] = {"key": self.JINA_API_KEY}
        if self.OPENAI_API_KEY:
            found["model"] = {
                "key": self.OPENAI_API_KEY,
                "url": self.OPENAI_BASE_URL,
                "name": self.OPENAI_MODEL,
            }
        if embedder := self.JOBCACHE_EMBEDDER:
            found["embedder"] = {"name": self.JOBCACHE_EMBEDDING_MODEL or EMBEDDERS[embedder]}
            if embedder == "openai":
                found["embedder"] |= {"key": self.OPENAI_API_KEY, "url": self.OPENAI_BASE_URL}
        return found
