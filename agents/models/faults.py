"""Tell from a provider's error what to do next. Providers agree on neither status codes nor words."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

Kind = Literal["busy", "unreachable", "timeout", "garbled", "fatal", "overflow", "long_reply", "no_tools"]

NO_TOOLS = re.compile(
    r"(not|n't) support\w* (\w+ )?(tool|function)|support tool use|tools param requires|enable-auto-tool-choice"
    r"|(tools?|function)(.?(call(ing|s)?|use|choice))?\W+((is|are) )?(currently )?(not (\w+ )?(supported|enabled)"
    r"|unsupported)|(unsupported|unrecognized|unknown) (request )?(param\w*|argument|field)[\w ]*\W+tools\b"
)
OVERFLOW = re.compile(
    r"context.?(length|window|size|limit)|(exceed|overflow)\w*[\w ']{0,30} context|\bn_ctx\b|max.model.len"
    r"|maximum (prompt|input|sequence) (length|tokens)|reduce (the length|your prompt|the (prompt|input))"
    r"|(prompt|input|request|messages?|conversation|payload|context)[\w ]{0,24} too (long|large|big)"
    r"|too many (\w+ ){0,2}tokens|(input|prompt)[\w ()'`]{0,40} (exceed|longer than)|token limit"
    r"|range of input length|tokens \+ .?max_new_tokens|tokens?[\w ()]{0,24} exceeds?"
)
LONG_REPLY = re.compile(
    r"max_?(new_|completion_|output_?)?tokens|in the completion|(for|in) the output|output tokens"
)
NO_QUOTA = re.compile(
    r"insufficient.(quota|balance|credits?|funds)|exceeded your current quota|credit balance|billing.hard.limit"
    r"|out of credits|spend(ing)? limit|budget has been exceeded|quota (is |has been )?exhausted"
)
RETRY_IN = re.compile(r"(?:retry in|try again in|retrydelay\W+) ?(\d+(?:\.\d+)?) ?(ms|s)")


@dataclass(frozen=True)
class Fault:
    kind: Kind
    text: str
    status: int | None = None
    retry_after: float | None = None


def from_response(status: int, text: str, retry_after: str | None, now: datetime) -> Fault:
    words = text[:10_000].lower()
    wait = _seconds(retry_after, now) if retry_after else _seconds_in(words)
    return Fault(_kind(status, words), text, status, wait)


def is_overflow(text: str) -> bool:
    return OVERFLOW.search(text.lower()) is not None


def _kind(status: int, words: str) -> Kind:
    # Google words a limit per minute as an exhausted quota, but then says when to come back.
    if status in (401, 402, 403) or (NO_QUOTA.search(words) and not RETRY_IN.search(words)):
        return "fatal"
    if status == 429:
        # One request that is larger than a whole minute's allowance will never pass.
        return "overflow" if "request too large" in words else "busy"
    if NO_TOOLS.search(words):
        return "no_tools"
    if status in (400, 422) and LONG_REPLY.search(words):
        return "long_reply"
    if status == 413 or (status in (400, 422, 500) and OVERFLOW.search(words)):
        return "overflow"
    if "tool_use_failed" in words:
        return "garbled"
    return "busy" if status in (408, 409, 425, 498, 499) or status >= 500 else "fatal"


def _seconds(header: str, now: datetime) -> float | None:
    if re.fullmatch(r"\d{1,12}(\.\d+)?", header.strip()):
        return float(header)
    try:
        when = parsedate_to_datetime(header)
    except ValueError:
        return None
    return max(0.0, (when.replace(tzinfo=when.tzinfo or UTC) - now).total_seconds())


def _seconds_in(words: str) -> float | None:
    found = RETRY_IN.search(words)
    return float(found[1]) / (1000 if found[2] == "ms" else 1) if found else None
