"""A language model at any endpoint that speaks OpenAI's chat completions."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from scraping.fetch.services.errors import ServiceError, ServiceTimeout
from scraping.fetch.statuses import retry_after

if TYPE_CHECKING:
    from openai import OpenAI

ANSWER_SECONDS = 90.0
BYTES_PER_TOKEN = 2  # prose has about four, and URLs fewer


@dataclass(frozen=True)
class Question:
    name: str
    instructions: str
    material: str  # scraped text: it is never mixed into the instructions
    schema: dict[str, Any]
    answer_tokens: int

    @property
    def most_tokens(self) -> int:
        asked = f"{self.instructions}{self.material}{self.schema}".encode(errors="replace")
        return len(asked) // BYTES_PER_TOKEN + self.answer_tokens


@dataclass
class LanguageModel:
    key: str = field(repr=False)
    url: str
    name: str

    @cached_property
    def sdk(self) -> "OpenAI":
        from openai import OpenAI

        return OpenAI(api_key=self.key, base_url=self.url, timeout=ANSWER_SECONDS, max_retries=0)

    def ask(self, question: Question) -> tuple[str, int]:
        """The answer's text, and the tokens that it cost."""
        with service_errors():
            completion = self.sdk.chat.completions.create(
                model=self.name,
                messages=[
                    {"role": "system", "content": question.instructions},
                    {"role": "user", "content": question.material},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {
                        "name": question.name,
                        "schema": question.schema,
                        "strict": True,
                    },
                },
                max_completion_tokens=question.answer_tokens,
            )
            tokens = completion.usage.total_tokens if completion.usage else question.most_tokens
            return completion.choices[0].message.content or "", int(tokens)


@contextmanager
def service_errors() -> Iterator[None]:
    """Around a call of the SDK, and the reading of its answer."""
    import openai

    try:
        yield
    except openai.APIStatusError as error:
        # OpenAI reports an empty account as a 429, which no wait would mend.
        status = 402 if error.code == "insufficient_quota" else error.status_code
        wait = retry_after(error.response.headers.get("Retry-After", ""))
        raise ServiceError(status, error.code or "", wait) from None
    except openai.APITimeoutError:
        raise ServiceTimeout from None
    except openai.APIConnectionError:
        raise ServiceError(None, "it could not be reached") from None
    except (openai.OpenAIError, ValueError, LookupError, TypeError, AttributeError):
        raise ServiceError(None, "its answer could not be read") from None


def strict_object(**properties: Any) -> dict[str, Any]:
    """Strict mode wants every property required, and no others allowed."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
