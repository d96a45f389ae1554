"""One question to an OpenAI-compatible endpoint."""

import json
import re
import time

import httpx

from mindbus.core.limits import LOOPBACK_NAMES, check_text
from mindbus.errors import Unavailable
from mindbus.settings import LlmSettings

MOST_BYTES = 2**20
MOST_TOKENS = 2000
LONGEST_PAUSE_SECONDS = 30
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


class NoAnswer(Unavailable):
    """Its message quotes nothing that the endpoint sent, since every agent may read it."""

    def __init__(self, why: str, pause: float = 0) -> None:
        super().__init__(f"The LLM gave no answer ({why}). The question stays open for the next dream.")
        self.pause = pause


def ask(llm: LlmSettings, prompt: str) -> str:
    request = {"model": llm.model, "messages": [{"role": "user", "content": prompt}], "max_tokens": MOST_TOKENS}
    headers = {"authorization": f"Bearer {llm.api_key}"} if llm.api_key else {}
    url = llm.url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    deadline, body = time.monotonic() + llm.timeout, b""
    try:
        is_local = httpx.URL(url).host in LOOPBACK_NAMES
        with httpx.stream(
            "POST", url, json=request, headers=headers, timeout=llm.timeout, trust_env=not is_local
        ) as response:
            if response.status_code != httpx.codes.OK:
                asked = response.headers.get("retry-after", "")
                pause = min(int(asked), LONGEST_PAUSE_SECONDS) if asked.isdecimal() else 1
                raise NoAnswer(f"HTTP {response.status_code}", pause if response.status_code in (429, 503) else 0)
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MOST_BYTES or time.monotonic() > deadline:
                    raise NoAnswer("it ran on too long")
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise NoAnswer(type(error).__name__) from None
    try:
        choice = json.loads(body)["choices"][0]
        if choice.get("finish_reason") == "length":
            raise NoAnswer("it was cut short")
        return check_text(_THINKING.sub("", choice["message"]["content"]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise NoAnswer("it was malformed or empty") from None
