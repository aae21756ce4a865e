"""Text as the cues read it: lower case, no markup, and a placeholder for whatever is not prose.

The placeholders are in upper case, so that no word of the text can be taken for one:
COMMAND (a quoted check), SCRIPT (another quoted command), TEST (a test's name or file), PATH, CODE, QUOTE,
TICK and CROSS.
"""

import re
from functools import lru_cache

from .patterns import Cue, vocabulary, words
from .tools import command_in, family_of, program_name

SPAN = Cue(
    r"``[^\n]{1,400}?``",
    r"`[^`\n]{1,400}`",
    r'(?<!\w)"[^"\n]{1,400}"',
    r"\u201c[^\u201c\u201d\n]{1,400}\u201d",
    r"(?<!\w)['\u2018](?=\w)[^'\u2018\u2019\n]{1,200}['\u2019](?!\w)",
)
"""Code or a quotation."""

LONGEST_WORD = 200
WORD = Cue(r"(?:[\w@~.]|(?<!\S)/)[\w@~./:+*\[\]<>{}$'-]*(?:\(\))?")
_EXTENSIONS = vocabulary("""py pyi pyx ipynb js jsx mjs cjs ts tsx vue svelte go rs c h cc cpp hpp cs java kt
    scala rb php swift lua pl r jl ex exs hs ml sh bash zsh ps1 sql proto md rst txt adoc tex pdf html htm css
    scss json jsonl yaml yml toml ini cfg conf xml csv tsv lock mod sum gradle cmake mk tf log out dat db
    sqlite parquet png jpg jpeg gif svg zip gz tar whl patch diff pem crt npy pkl pt bin so""")
_BARE_FILES = vocabulary("""Makefile Dockerfile Gemfile Justfile .gitignore .gitattributes .dockerignore .env
    .editorconfig .flake8 .coveragerc .eslintrc .prettierrc""")
_FOLDERS = vocabulary("src lib test tests doc docs bin scripts pkg cmd internal examples benchmarks")
_NOT_A_FILE = Cue(
    r"(?i:(?:node|next|nuxt|vue|react|express|three|d3|chart|angular|ember|nest)\.js)$",
    r"(?:console|math|np|numpy|torch|self|this|os|sys|re|response|request|resp|res|req|logger|django)\.\w+$",
    r"[\w-]+\.(?:com|org|net|io|dev)/",
)
_TEST_NAME = Cue(
    r"(?:^|[/.:])(?:tests?(?:_\w|/)|Test[A-Z_])", r"\w(?:_tests?|\.test|\.spec|Tests?)(?:\.\w+)?$"
)
_SCRIPT_NAME = Cue(r"(?i:repro|verif|smoke|sanity|check|validat)[\w-]*\.(?:py|sh|js)$")
_LAUNCHERS = Cue(r"(?:python[\d.]*|sh|bash|node|ruby|curl|docker)$")
_RESULT = Cue(r"(?i:\b\d+ (?:tests? )?pass(?:ed|ing)\b|^all \w+ passed|\bno issues found|^ok$|^pass(?:ed)?$)")
_AMOUNT = Cue(r"~?\d[\d.,]* ?(?:[mµn]?s|%|x|[KMG]i?B)$")
_OUTPUT_FOLLOWS = Cue(
    words("report(?:s|ed|ing), print(?:s|ed), show(?:s|ed), g[ai]ves?, says, got, end(?:s|ed) with") + ":? $",
    r"[:(|→>\u2014\u2013-] ?$",
)
_SIGNS = {
    **dict.fromkeys(map(ord, "✅✓✔☑🟢"), " TICK "),
    **dict.fromkeys(map(ord, "❌✗✘🔴⬜☐⏳❓⏭"), " CROSS "),
    **dict.fromkeys(map(ord, "*`\ufe0f\ufeff\u200b"), ""),
    0x2019: "'",
}
_MARGIN = Cue(r"^[^\w(|~]+")
_TOKEN = Cue(rf"(?P<span>{SPAN})", rf"(?P<word>{WORD})", r"[^\w\s]")


def bare(word: str) -> str:
    """A word without the punctuation and emphasis around it."""
    word = word.rstrip(".:*'")
    return word.strip("_") if word.startswith("_") and word.endswith("_") and word[1:2] != "_" else word


def is_path(word: str) -> bool:
    if len(word) > LONGEST_WORD or re.search(r"[\s(:=]", word) or _NOT_A_FILE.opens(word):
        return False
    folder, _, name = word.rpartition("/")
    stem, _, extension = name.rpartition(".")
    if name in _BARE_FILES or (extension.lower() in _EXTENSIONS and re.search(r"\w", stem)):
        return bool(folder) or "." not in stem or len(extension) > 1
    rooted = word.startswith(("/", "./", "../", "~/")) or folder.partition("/")[0] in _FOLDERS
    return bool(re.search(r"[A-Za-z]", folder)) and (rooted or not name or bool(stem and extension.isalpha()))


def is_test_name(word: str) -> bool:
    return " " not in word and _TEST_NAME.within(word)


def inside(span: str) -> str:
    return span.strip("`").strip() if span.startswith("`") else span[1:-1]


def masked(text: str) -> str:
    """The text at its own length, with nothing inside code or quotation marks to split it at."""
    return SPAN.pattern.sub(lambda span: "X" * len(span[0]), text)


@lru_cache(maxsize=512)
def plain(text: str) -> str:
    said = _TOKEN.pattern.sub(_spoken, text.translate({0x2019: "'"}))
    said = " ".join(word[:LONGEST_WORD] for word in said.split())
    if "ran " in said:
        said = re.sub(r"\b(?<=ran )(?:everything|the whole (?:thing|lot))\b", "all tests", said)
    return _MARGIN.pattern.sub("", said)


def _spoken(token: re.Match[str]) -> str:
    if token["span"]:
        return _span(token)
    return _word(token[0]) if token["word"] else token[0].translate(_SIGNS)


@lru_cache(maxsize=8192)
def _word(word: str) -> str:
    core = bare(word)
    ending = re.sub(r"[^.:]", "", word[len(core) :])
    return (_name(core) or core.replace("*", "").lower()) + ending


def _name(word: str) -> str | None:
    if word.isalpha() and word.islower():
        return None
    if len(word) > LONGEST_WORD:
        return "CODE"
    if _SCRIPT_NAME.within(word):
        return "SCRIPT"
    if is_test_name(word):
        return "TEST"
    if is_path(re.sub(r":[\d:-]+$", "", word)):
        return "PATH"
    return "CODE" if "_" in word.strip("_") or word.endswith("()") else None


def _span(token: re.Match[str]) -> str:
    content, before = inside(token[0]), token.string[max(0, token.start() - 20) : token.start()]
    if _RESULT.within(content) and (not before or _OUTPUT_FOLLOWS.within(before.lower())):
        return " ".join(re.findall(r"[\w.,/%]+", content.lower()))
    command = command_in(content)
    is_code = token[0].startswith("`")
    if command and family_of(command[0], command[1:]) and (is_code or len(command) < 8):
        return "COMMAND"
    if not is_code:
        return _name(content) or "QUOTE" if " " not in content else "QUOTE"
    if _AMOUNT.opens(content):
        return content.lower()
    if len(command) > 1 and (_LAUNCHERS.opens(program_name(command[0])) or command[0].startswith("./")):
        return "TEST" if is_test_name(command[1]) else "SCRIPT"
    return (" " not in content and _name(content)) or "CODE"
