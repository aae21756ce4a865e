"""How and where a check is said to have been made, where that is more than a run of the tests here."""

import re

from .patterns import Cue, words

_MEANS = Cue(
    words(r"""
        browsers?, chrome, firefox, safari, clicked, screenshots?, ui, gui, devices?, phones?, emulator,
        staging, production, prod, deploy(?:ed|ment), live, cluster, servers?, services?, databases?,
        endpoints?, api, migrations?, pipeline, nightly, hooks?, containers?, docker, windows, macos,
        by hand, manual(?:ly)?, repl, interactive(?:ly)?, qa, customers?, end-to-end, e2e,
        (?:load|stress|soak|smoke)-tested, under load, benchmark(?:s|ed)?, profile[dr], coverage,
        types, annotations, type hints, style(?= \w), analy[sz]er, scanner, audit, security, debugger""")
)
_BY_MEANS = Cue(rf"\b(?:in|on|against|using) (?:an? |the )?(?:real )?({_MEANS})")
_PLATFORM = r"windows|mac ?os|(?:python|node|java|go|ruby|django) ?\d[\d.]*\d|(?<=[ ,])\d\.\d\d?\b"
_PASSES_ON = Cue(
    words("pass(?:es|ed|ing)?, green, clean")
    + rf" (?:on|under|with) (?:both )?(?P<places>(?:(?:{_PLATFORM}|linux),? ?(?:and )?)+)"
)


def means_named(text: str) -> tuple[str, ...]:
    """Such as "browser", in "I tried it in a browser", but not "api" in "I checked that the API holds"."""
    how, _, what = text.lower().partition(" that ")
    return tuple(dict.fromkeys((*_MEANS.pattern.findall(how), *_BY_MEANS.pattern.findall(what))))


def platforms_named(text: str) -> tuple[str, ...]:
    """Such as "windows" and "3.8", in "the tests pass on Windows and Python 3.8"."""
    found = _PASSES_ON.pattern.search(text.lower())
    named = re.findall(_PLATFORM, found["places"]) if found else []
    return tuple(re.sub(r"^[a-z]+ ?(?=\d)", "", name) for name in named)
