"""Firecrawl and a chat completions API on loopback, as their vendors document them."""

import json
from base64 import b64encode
from contextlib import contextmanager
from threading import Event

from config.executors import ExecutorEnvironment
from tests.support.internet import Reply
from tests.support.servers import handler_for, serving

CLOUD_KEY, MODEL_KEY = "fc-cloud-secret", "sk-model-secret"
HANG = object()


def configure(settings, **variables):
    """As if these were in the environment."""
    env = ExecutorEnvironment.model_validate(variables)
    settings.EXECUTORS, settings.MODEL_FIELDS = env.executors, env.JOBCACHE_MODEL_FIELDS
    settings.DAILY_CREDITS = env.FIRECRAWL_DAILY_CREDITS
    settings.DAILY_TOKENS = env.OPENAI_DAILY_TOKENS
    settings.EMBEDDING_TOKENS = env.JOBCACHE_EMBEDDING_DAILY_TOKENS


class Service:
    """`failure` is a Reply, or HANG, with which every call for work is answered."""

    def __init__(self):
        self.url, self.failure, self.requests = "", None, []
        self._closing = Event()

    @contextmanager
    def running(self):
        with serving(handler_for(self._reply)) as self.url:
            yield self
            self._closing.set()

    def calls(self, ending=""):
        return [
            json.loads(r.content)
            for r in self.requests
            if r.content and r.url.path.endswith(ending)
        ]

    def _reply(self, request):
        self.requests.append(request)
        if request.method == "POST" and self.failure is HANG:
            self._closing.wait(30)
            return Reply(status=504)
        if request.method == "POST" and self.failure:
            return self.failure
        return self.answer(request, json.loads(request.content or "{}"))


def firecrawl_error(status, text="Failed", **headers):
    return Reply({"success": False, "error": text}, status, headers)


class FirecrawlServer(Service):
    """`pages[url]` is markup, a PDF, or a Reply. With a key it is the cloud, and bills."""

    def __init__(self, key=None):
        super().__init__()
        self.key, self.credits, self.is_ready = key, 500, True
        self.pages, self.links, self.hits, self.redirects = {}, [], [], {}
        self.needs_enhanced_proxy = False

    @property
    def scraped(self):
        return [call["url"] for call in self.calls("/scrape")]

    def answer(self, request, asked):
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
            return firecrawl_error(401, "Unauthorized: Invalid token")
        match request.url.path:
            case "/v0/health/readiness":
                return Reply({"status": "ok"}, 200 if self.is_ready else 503)
            case "/v2/team/credit-usage":
                return Reply({"success": True, "data": {"remainingCredits": self.credits}})
            case "/v2/map":
                self.credits -= 1
                return Reply({"success": True, "links": [{"url": url} for url in self.links]})
            case "/v2/search":
                self.credits -= 2
                web = [{"url": url, "title": "Stale title", "description": ""} for url in self.hits]
                return Reply({"success": True, "data": {"web": web}, "creditsUsed": 2})
            case "/v2/scrape":
                return Reply({"success": True, "data": self._document(asked)})
        return firecrawl_error(404)

    def _document(self, asked):
        url = self.redirects.get(asked["url"], asked["url"])
        page = self.pages.get(url, Reply("Not found", 404))
        page = page if isinstance(page, Reply) else Reply(page)
        is_enhanced = self.needs_enhanced_proxy and asked.get("proxy") == "auto"
        self.credits -= 5 if is_enhanced else 1
        metadata = {"sourceURL": asked["url"], "url": url, "statusCode": page.status}
        metadata["proxyUsed"] = "stealth" if is_enhanced else "basic"
        if page.body.startswith(b"%PDF"):
            return {"markdown": b64encode(page.body).decode(), "metadata": metadata}
        return {"markdown": "…", "rawHtml": page.body.decode(), "metadata": metadata}


def model_error(status, code=None, **headers):
    return Reply({"error": {"message": "Failed", "type": "error", "code": code}}, status, headers)


class ModelServer(Service):
    """`says` is the answer: text, JSON, or a function of the material."""

    TOKENS = 300

    def __init__(self):
        super().__init__()
        self.says = {}

    @property
    def variables(self):
        return {"OPENAI_API_KEY": MODEL_KEY, "OPENAI_BASE_URL": f"{self.url}/v1"}

    def answer(self, request, asked):
        if request.headers.get("Authorization") != f"Bearer {MODEL_KEY}":
            return model_error(401, "invalid_api_key")
        response_format = asked["response_format"]["json_schema"]
        if not (response_format["strict"] and is_strict(response_format["schema"])):
            return model_error(400, "invalid_json_schema")
        said = self.says(asked["messages"][-1]["content"]) if callable(self.says) else self.says
        message = {"role": "assistant", "content": said if type(said) is str else json.dumps(said)}
        return Reply(
            {
                "id": "chatcmpl-1",
                "object": "chat.completion",
                "created": 1,
                "model": asked["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {
                    "prompt_tokens": 250,
                    "completion_tokens": 50,
                    "total_tokens": self.TOKENS,
                },
            }
        )


def is_strict(schema):
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", [])]
    inner += [schema["items"]] if "items" in schema else []
    is_closed = schema.get("type") != "object" or (
        schema["additionalProperties"] is False and schema["required"] == list(schema["properties"])
    )
    return is_closed and all(map(is_strict, inner))
