"""A small client for the repository's own GitHub remote. It speaks to one address and follows no redirect."""

import os
import re
import time
from collections.abc import Mapping
from typing import Any, cast
from urllib.parse import urlsplit

import httpx

from ..sandboxes.record import Record

PUBLIC_API = "https://api.github.com"
TIMEOUT = 10.0
MOST_WAITING = 10.0
TRIES = 3
REMOTE = re.compile(
    r"(?:(?:https?|ssh|git|git\+ssh)://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+)?/|(?:[^/@]+@)?(?P<scp>[\w.-]+):/?)"
    r"(?P<repository>\w[\w.-]*/(?!\.+(?:git)?/?$)[\w.-]+?)(?:\.git)?/?"
)


class Response(Record):
    request: str
    """Such as `GET /repos/o/r/pulls/7`."""
    status: int | None
    """None when nothing answered."""
    body: Any = None
    rate_limited: bool = False
    next_page: str | None = None

    @property
    def trouble(self) -> str:
        """In words, for an answer that was not the one wanted."""
        if self.status is None:
            return f"GitHub did not answer {self.request}"
        body: object = self.body
        said = cast(dict[str, Any], body) if isinstance(body, dict) else {}
        errors = (
            cast(dict[str, Any], e).get("message") if isinstance(e, dict) else e
            for e in said.get("errors", ())
        )
        messages = "; ".join(str(message) for message in (said.get("message"), *errors) if message)
        return f"GitHub answered {self.status} to {self.request}" + (f" ({messages})" if messages else "")


class GitHub:
    def __init__(self, host: str, repository: str, api: str, token: str | None) -> None:
        self.host = host
        self.repository = repository
        self._api = api.rstrip("/")
        self._token = token
        self._token_rejected = False
        self._limited_until = 0.0

    @classmethod
    def of(cls, remotes: Mapping[str, str]) -> "GitHub | None":
        """For `origin` if that is on GitHub, or else the first remote that is."""
        api = os.environ.get("GITHUB_API_URL", "").strip() or PUBLIC_API
        token = os.environ.get("GITHUB_TOKEN", "").strip() or os.environ.get("GH_TOKEN", "").strip()
        urls = [remotes[name] for name in sorted(remotes, key=lambda name: name != "origin")]
        parsed = [found for url in urls if (found := REMOTE.fullmatch(url.strip()))]
        for wanted in (_site(urlsplit(api).hostname or ""), "github.com"):
            for found in parsed:
                if _site(found["host"] or found["scp"]) == wanted:
                    return cls(wanted, found["repository"], api, token or None)
        return None

    @property
    def path(self) -> str:
        return f"/repos/{self.repository}"

    def owns(self, repository: str) -> bool:
        """Whether `owner/name` or `host/owner/name` is this repository."""
        *host, owner, name = repository.lower().split("/")
        return f"{owner}/{name}" == self.repository.lower() and all(_site(each) == self.host for each in host)

    def request(self, method: str, path: str, json: object = None) -> Response:
        """`path` starts at the API's root. It never raises, and only a GET is ever sent twice."""
        waiting_ends = time.monotonic() + MOST_WAITING
        tries = 0
        while True:
            # Asking again with a bad token, or while rate-limited, gets the user locked out.
            if self._token_rejected:
                return Response(request=f"{method} {path}", status=401)
            if self._limited_until > waiting_ends:
                return Response(request=f"{method} {path}", status=429, rate_limited=True)
            time.sleep(max(0.0, self._limited_until - time.monotonic()))
            response = self._send(method, path, json)
            tries += 1
            passing = response.rate_limited or response.status is None or response.status >= 500
            if not passing or method != "GET" or tries == TRIES:
                return response
            if max(self._limited_until, time.monotonic()) > waiting_ends:
                return response
            time.sleep(0.2 * tries)

    def _send(self, method: str, path: str, json: object) -> Response:
        headers = {"Accept": "application/vnd.github+json", "User-Agent": "countersign"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        url = f"{self._api}/{path.lstrip('/')}"
        try:
            reply = httpx.request(method, url, json=json, headers=headers, timeout=TIMEOUT)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError):
            return Response(request=f"{method} {path}", status=None)
        self._token_rejected = reply.status_code == 401
        if (wait := _rate_limit(reply)) is not None:
            self._limited_until = time.monotonic() + wait
        # Only the link's query is used, so that no answer can steer the token elsewhere.
        query = urlsplit(reply.links.get("next", {}).get("url", "")).query
        return Response(
            request=f"{method} {path}",
            status=reply.status_code,
            body=_json(reply),
            rate_limited=wait is not None,
            next_page=f"{path.partition('?')[0]}?{query}" if query else None,
        )


def _site(host: str) -> str:
    return re.sub(r"^(api|www|ssh)\.", "", host.lower())


def _rate_limit(reply: httpx.Response) -> float | None:
    """The seconds to wait, if this answer is a rate limit."""
    if reply.status_code not in (403, 429):
        return None
    after, reset = reply.headers.get("retry-after", ""), reply.headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        return float(after)
    if reply.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(0.0, float(reset) - time.time())
    return 60.0 if reply.status_code == 429 or "rate limit" in reply.text.lower() else None


def _json(reply: httpx.Response) -> Any:
    try:
        return reply.json()
    except ValueError:
        return None
