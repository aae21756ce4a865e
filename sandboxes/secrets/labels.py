"""Secrets that are told by the name that they are given, as in `DB_PASSWORD=…` or `"token": "…"`.

Source code gives the same names to variables and types, so a value counts only where it reads as a literal.
"""

import re
import string
from collections.abc import Iterator

from .shapes import SHORTEST_TOKEN, Place, is_placeholder, looks_random

STEMS = [
    re.compile(stem.encode() + rb"[a-z_]{0,10}+\d?(?![\w-])")
    for stem in "pass pwd secret token key credential auth cookie sig salt hook".split()
]
"""Every label has one near its end. They are looked for first, which is quick."""
LONGEST_NAME = 100
NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
SURE_LABEL = re.compile(
    r"(?:pass(?:word|wd|phrase)|(?:db|ftp|mail|smtp|sql|user|admin|root)_?(?:pass|pwd)|secret|credentials?|secret_key_base"
    r"|(?:api|access|secret|private|signing|encryption|license|master|account)_?key"
    r"|(?:api|access|auth|bearer|refresh|session|bot)_?token)\d?$"
)
DOUBTFUL_LABEL = re.compile(r"(?:^|_)(?:token|key|auth|sig|signature|salt|pass|pwd|webhook(?:_url)?)$")
"""A lexer has tokens, and a map has keys."""

QUOTE = r"""\\?["']"""
QUOTED = rf"[rbu]?(?P<quote>{QUOTE})(?P<quoted>(?:\\\\.|.){{0,500}}?)(?P=quote)"
BARE = r"""(?P<bare>(?>(?:(?!\\n)[^\s"'`]){1,500}))"""
TYPE = r":[ ]?[\w&\[\]| ]{1,30}?(?= = )"
SIGN = r"(?P<sign>[ \t]*+(?:=>|:=|=(?!=)|:(?!:))[ \t]*+|>(?=[^<\n]*</)| )"
ASSIGNMENT = re.compile(rf"(?P<name>[\w-]++)(?:{QUOTE}\]?|{TYPE})?{SIGN}(?:{QUOTED}|{BARE})")
HEADER = re.compile(
    r"""(?i:(?:proxy-)?authorization)\\?["']?: \\?["']?[A-Z]\w+ ([\w+/.~=-]{8,})"""
    r"""|(?i:(?:set-)?cookie): (\w+=(?:; |[^\s"'\\]){1,4000})"""
)
BEARER = re.compile(r"Bearer ((?=[\w+/.~-]*[\d_-])[\w+/.~=-]{16,})")
IN_A_TEST_ID = re.compile(r"(?:::|\bTest\w+/)\S*\Z|\btest_\w*\Z")
EXPRESSION = re.compile(
    r"[&*]?[A-Za-z_][\w.?:>-]*+(?:[(\[<]|!\()"  # A call or an index
    r"|[A-Za-z_]+(?:\.[A-Za-z_]+)+[,;)]*$"  # An attribute
    r"|[A-Za-z_]\w*[,)]+:?$"  # An argument
    r"|Secret[A-Z][a-z]+|[(\[{|>]"  # A type, or the start of a structure
)
NOT_A_VALUE = frozenset(
    "none null nil undefined true false yes no str string &str bytes int bool any required optional".split()
)
LINE_END = re.compile(r"""[ \t]*(?:$|\r|\\n|["']|#)""", re.MULTILINE)
PHRASE = re.compile(r"[a-z0-9][^\n\"'\\]*[^\s.:,]$", re.MULTILINE)


def labelled(text: str) -> Iterator[Place]:
    for start in _label_starts(text):
        if (found := ASSIGNMENT.match(text, start)) and (place := _value_of(found, text)):
            yield place
        if header := HEADER.match(text, start):
            yield header.span(header.lastindex or 0)
    yield from (found.span(1) for found in BEARER.finditer(text))


def is_a_label(name: str) -> bool:
    words = words_of(name)
    return bool(SURE_LABEL.search(words) or DOUBTFUL_LABEL.search(words))


def words_of(name: str) -> str:
    """`apiKey`, `API_KEY` and `--api-key` are all `api_key`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name.strip("-")).lower()


def _label_starts(text: str) -> set[int]:
    lowered = text.encode("ascii", "replace").lower()  # As long as the text, which `str.lower` need not be.
    stems = (found.start() for stem in STEMS for found in stem.finditer(lowered))
    windows = ((max(at - LONGEST_NAME, 0), at) for at in stems)
    return {start + len(text[start:end].rstrip(NAME_CHARACTERS)) for start, end in windows}


def _value_of(found: re.Match[str], text: str) -> Place | None:
    name, sign = found["name"], found["sign"]
    if not is_a_label(name) or (sign == " " and not name.startswith("--")):
        return None
    start, end = found.span("quoted") if found["quote"] else _bare_place(found, text)
    value = text[start:end]
    if not value or is_placeholder(value) or value.lower().rstrip(",;)") in NOT_A_VALUE:
        return None
    is_a_variable = name.isupper() and sign == "="
    is_sure = SURE_LABEL.search(words_of(name)) or (is_a_variable and "_" in name and value[0] != "/")
    if not (is_sure or _reads_as_a_token(value, name)):
        return None
    if found["quote"]:
        names_a_variable = re.fullmatch(r"[A-Z_]+", value) and is_a_label(value)
        return (
            None
            if names_a_variable or (sign.strip() == ":" and _is_in_a_test_id(found, text))
            else (start, end)
        )
    if _is_in_a_test_id(found, text):
        return None
    return (start, end) if is_a_variable or _is_a_literal(value, found, text) else None


def _bare_place(found: re.Match[str], text: str) -> Place:
    """A query, a connection string and an element end a value sooner than a space. YAML ends it later."""
    start, end = found.span("bare")
    before = text[max(found.start() - 1, 0) : found.start()]
    stop = "<" if found["sign"] == ">" else {"?": "&", "&": "&", ";": ";"}.get(before)
    if stop:
        return start, start + len(found["bare"].partition(stop)[0])
    is_yaml = found["sign"] == ": " and _starts_a_line(found, text)
    phrase = PHRASE.match(text, start, start + 200) if is_yaml else None
    if phrase and re.fullmatch(r"[\w -]+", phrase[0]) and found["name"].lower() not in phrase[0].split():
        return phrase.span()
    return start, end


def _starts_a_line(found: re.Match[str], text: str) -> bool:
    """Also in a list, a quotation or a diff."""
    before = text[max(found.start() - 80, 0) : found.start()]
    return not before.rpartition("\n")[2].strip(" \t->+")


def _reads_as_a_token(value: str, name: str) -> bool:
    if words_of(name).endswith(("key", "sig", "signature")) and not name.isupper():
        return looks_random(value)
    is_long = len(value) >= SHORTEST_TOKEN and not re.search(r"\s|::|^/|\.\w{1,4}$", value)
    return looks_random(value) or is_long


def _is_in_a_test_id(found: re.Match[str], text: str) -> bool:
    return bool(IN_A_TEST_ID.search(text, max(found.start() - 200, 0), found.end("name")))


def _is_a_literal(value: str, found: re.Match[str], text: str) -> bool:
    """Of a value that has no quotes."""
    sign = found["sign"]
    if EXPRESSION.match(value) or "::" in value or value.startswith("-"):
        return False
    if sign.strip() == "=" and sign != "=":
        is_a_setting = _starts_a_line(found, text) and SURE_LABEL.search(words_of(found["name"]))
        return looks_random(value) or bool(is_a_setting and not is_a_label(value.rstrip(";")))
    if sign.strip() == ":" and value.rstrip(".,;").isalpha():
        return bool(LINE_END.match(text, found.end())) and value.isalpha()  # Or a sentence goes on.
    return True
