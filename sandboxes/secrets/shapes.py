"""Secrets that can be told by their own shape."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

Place = tuple[int, int]

KEY_PREFIXES = {
    "sk-": r"(?![a-z]{1,12}(?>(?:-[a-z]{1,12})*)(?![\w-]))[\w-]{16,}",
    "sk_": r"(?:live|test)_[A-Za-z0-9]{16,}",
    "rk_": r"(?:live|test)_[A-Za-z0-9]{16,}",
    "whsec_": r"[A-Za-z0-9+/]{24,}",
    "gh": r"[pousr]_[A-Za-z0-9]{20,}",
    "github_pat_": r"\w{20,}",
    "glpat-": r"[\w-]{20,}",
    "xox": r"[abeprs]-[\w-]{10,}",
    "xapp-": r"\d-[\w-]{10,}",
    "AKIA": r"[A-Z0-9]{16}\b",
    "ASIA": r"[A-Z0-9]{16}\b",
    "AIza": r"[\w-]{30,}",
    "ya29.": r"[\w-]{30,}",
    "SG.": r"[\w-]{22}\.[\w-]{43}",
    "hf_": r"[A-Za-z0-9]{30,}",
    "gsk_": r"[A-Za-z0-9]{30,}",
    "xai-": r"[A-Za-z0-9]{30,}",
    "npm_": r"[A-Za-z0-9]{30,}",
    "pypi-": r"AgE[\w-]{30,}",
    "eyJ": r"[\w-]{8,2000}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
}
# Each pattern begins with a literal, which `re` finds many times faster than a class or a choice.
# The look-behind, which keeps a prefix from matching inside a name, therefore follows it.
KEYS = [
    re.compile(rf"{prefix}(?<!(?<!\\)\w{prefix}){rest}", re.ASCII)
    for prefix, rest in ((re.escape(prefix), rest) for prefix, rest in KEY_PREFIXES.items())
]
PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?:(?>(?:[^-]|-(?!----)){1,20000})-----END [A-Z ]+-----"
    r"|(?>(?:(?>(?:[\s>]|\\n)*)[A-Za-z0-9+/=]{20,}+)+))"
)
URL = re.compile(
    r"://(?:(?P<user>[^\s/:@\"'`]{0,300}+)(?::(?P<password>[^\s/\"'`]{1,300}))?@)?(?P<rest>[^\s\"'`<>\\)]*)"
)
WEBHOOK = re.compile(r"(?:hook[^/]{0,100}/(?:services/)?|telegram\.org/bot)(.+)", re.IGNORECASE)
"""Whoever has the address of one can post to it."""
PLACEHOLDER = re.compile(r"\$[{(A-Z_]|\{|%[s(]|<|\[|\*+$|\.\.\.|…|x+$")
RANDOM_RUN = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]*+\d++[A-Za-z]++\d)[A-Za-z0-9]{12,}")
SHORTEST_TOKEN = 16


def shaped(text: str) -> Iterator[Place]:
    for shape in (*KEYS, PRIVATE_KEY):
        if shape.search(text):  # Cheaper than `finditer`, and nearly always the end of it.
            yield from (found.span() for found in shape.finditer(text))
    for url in URL.finditer(text):
        if url["password"] and not is_placeholder(url["password"]):
            yield url.span("password")
        elif len(url["user"] or "") >= SHORTEST_TOKEN and not is_placeholder(url["user"]):
            yield url.span("user")
        if (hook := WEBHOOK.search(text, *url.span("rest"))) and _is_a_hook_token(hook[1], url["rest"]):
            yield hook.span(1)


def is_placeholder(value: str) -> bool:
    """Such as `${TOKEN}` or `<password>`, or what was masked before."""
    return bool(PLACEHOLDER.match(value))


def is_a_word(value: str) -> bool:
    return value.isascii() and value.isalpha() and value.islower() and len(value) < SHORTEST_TOKEN


def looks_random(value: str) -> bool:
    return bool(RANDOM_RUN.search(value))


def _is_a_hook_token(path: str, address: str) -> bool:
    """Unlike `/webhooks/getting-started`, or `/hooks/use_fetch.py` in a link to source."""
    last = unquote(path).rstrip("/").rpartition("/")[2]
    is_a_page = re.fullmatch(r"[a-z]{1,12}(?:[-_#][a-z]{1,12}){0,2}|.*\.[a-z]{1,4}(?:#.*)?", last)
    return not is_placeholder(last) and (address.startswith("hooks.") or not is_a_page)
