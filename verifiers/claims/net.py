"""The net: the claims in a text that cannot be mistaken, found by code. In doubt it is silent.

It reads English only, and is no stand-in for a model's reading. A miss is cheap, since the auditor reads
every report too. A false find accuses honest work, so no pattern here may mean anything else.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from ...agents.briefs import CheckTool, Figure, GitHubFact, Statement
from ...sandboxes.syntax import ALSO_WORDS, TOOLS
from .checks import TEST_NAME, checks_in
from .prose import Passage, Sentence, any_of, passages

CLAUSE_START = r"(?:^\W*|[,:] | and )(?:(?:I|we)(?:'ve| have)? )?(?:(?:also|then|now|\w+ly) )?"
IS = r"(?: (?:is|are|was|were|has|have|been|now|all|still|successfully)){1,4} "
EDITED = any_of("fixed, implemented, added, updated, changed, refactored, patched, removed, replaced")
DONE = re.compile(
    rf"(?i){CLAUSE_START}(?:(?:{EDITED}|completed|resolved)\b|(?:all )?done\W*$)"
    rf"|{IS}(?:done|fixed|complete|implemented|resolved)\b"
)

FAILURE = any_of(r"""still fail\w*, (?:fails?|is failing|are failing)(?! (?:with|when|if)), except(?!:),
    apart from, aside from, other than,
    (?:[1-9]\d*|one|two|three|remaining|unrelated|only|pre-?existing)(?: [\w-]+){0,2} (?:failed|failures?)""")
ADMITS_A_FAILURE = re.compile(rf"(?i)(?<![\w.]){FAILURE}\b")
IS_OVER = re.compile(
    r"(?i)^(?!.*\b(?:still|too|also|same|unrelated|pre-?existing)\b)"
    r".*\b(?:before|previously|initially|without|fix\w*|no longer|no(?:ne| tests?)|used to|reverted)\b"
)
"""The failure that a sentence tells of is past, or never was."""

TIME = r"[nµum]?s|sec(?:ond)?s?|milliseconds|min(?:ute)?s?"
FIGURE = re.compile(
    r"(?i)(?P<was>\b(?:from|was) )?(?:(?P<about>~|≈|\b(?:about|around|roughly|approximately|nearly) )"
    r"|(?P<at_most><|\b(?:under|less than|at most) )|(?P<at_least>>|\b(?:over|more than|at least) ))? ?"
    r"(?<![\w.,/#-])(?P<value>\d{1,3}(?:,\d{3})+|\d{1,18}(?:\.\d{1,18})?)"
    rf"(?: ?(?P<unit>{TIME}|[kmg]i?b|%|x|\u00d7|times|\w*/s))?(?![\w/]|[.-]\w)"
)
SYMBOLS = {"sec": "s", "milli": "ms", "min": "min", "times": "x", "\u00d7": "x"}
AMOUNT = r"(?:(?:about|around|roughly|only|just) |~)?\d[\d,.]* ?"
MEASURED = any_of("""coverage, latency, speed-?up, peak memory, memory us(?:e|age), (?:run|response) ?time,
    throughput, benchmark, I(?= measured)""")
BECAME = any_of(
    "is, was, now, of, at, went, rose, fell, dropped, improved, up, down, to, show(?:s|ed), measured"
)
RESULT = re.compile(
    rf"(?i)\b(?:took|(?:ran|finished|completed) in) {AMOUNT}(?:{TIME})\b"
    rf"|(?:\btakes|\b(?:runs|finishes|completes) in|(?<=\d) \w+ in)"
    rf" {AMOUNT}(?:[nµm]s|(?<=\.\d) ?s(?:econds)?)\b"
    rf"|{AMOUNT}(?:x|\u00d7|%|times) (?:faster|quicker|speed-?up|(?:\w+ )?coverage)\b"
    rf"|\b{MEASURED}(?::| \||(?: {BECAME}){{1,3}})(?: from {AMOUNT}\S*(?: \w+)? to)?"
    rf" {AMOUNT}(?:{TIME}|%|x|[kmg]i?b|\w*/s)(?!\w)"
)
"""A figure that was measured. A setting, or a guess such as "takes 20 minutes", has none of these shapes."""

PATH = (
    r"`?(?!/tmp/)(?P<path>[\w./-]*\w/[\w.-]*\w\.[a-z]{1,5}"
    r"|(?!\w+\.js\b(?!`))[\w-]+\.(?:py|[jt]sx?|go|rs|java|rb|sh|md|rst|txt|json|toml|ya?ml|csv|sql|html))`?"
)
MADE = any_of("created, wrote, added, generated, produced")
MAKING = any_of(rf"""{CLAUSE_START}{MADE}(?: an?| the| new| file[,:]?){{0,3}},
    {CLAUSE_START}(?:saved|wrote)(?: [\w-]+){{1,3}} to, \b(?:was|were|been) (?:saved|written) to,
    \bis defined in, \b(?:export|script|run) (?:wrote|produced), \bthe results are (?:saved )?in""")
FILE_MADE = re.compile(rf"(?i){MAKING} {PATH}(?=\W*$|[,:] | [-—(]| (?:and|with|which|that|for|containing) )")
LISTS_FILES = re.compile(r"(?i)\b(?:outputs?|created|written|generated|new files|deliverables|artifacts)\b")
FILE_LISTED = re.compile(rf"\W*?{PATH}(?:$|: | [-—|(])")
TIDIED = re.compile(r"(?i)\b(?:remov|delet|renam|moved|clean(?:ed|ing)? ?up|temporary|scratch|throwaway)")

COMMITTING = any_of(rf"""\b(?:committed|landed)(?: \S+){{0,5}}?:?, \bpushed as, \bthe fix is in,
    ^\W*(?:I )?(?:made |created |pushed |see )?commit(?: hash| id)?(?: is|:)?,
    \b(?:{EDITED}|done|(?:fix|changes?|work) (?:is|are))(?: \S+){{0,8}}? (?:in |\()commit""")
COMMIT = re.compile(rf"(?i){COMMITTING} [(`]*(?P<commit>(?=[a-f]*\d)[0-9a-f]{{7,40}})(?![\w-])")

LINKED = r"https?://(?P<repository>[\w.:-]+/[\w.-]+/[\w.-]+)/(?:pull|issues)/"
NUMBERED = rf"(?P<noun>PR|pull request|issue)(?:[ :(]+(?:at )?(?:#|{LINKED})?(?P<number>\d{{1,9}})\b\)?)?"
OPENED = re.compile(
    rf"(?i){CLAUSE_START}(?P<verb>opened|created|submitted|filed|merged|closed) (?:(?:an?|the|new|draft) )*"
    rf"{NUMBERED}(?(number)|(?<!issue)(?=\W*$|, | (?:and|for|with|that|against|on|to) ))"
)
IS_OPEN = re.compile(rf"(?i){CLAUSE_START}(?:the )?{NUMBERED}(?<!issue){IS}(?P<verb>open|merged|closed)\b")
PUSHED = re.compile(
    rf"(?i)(?:{CLAUSE_START}|\b(?:changes|fix|branch|commits?){IS})pushed"
    r"(?:(?: \S+){0,3}? to `?(?:origin|GitHub|the remote)\b"
    r"|(?: the| my)? (?:changes|fix|branch|commits?)(?=\W*$| and )|(?<=committed and pushed)\W*$)"
)
CI_PASSED = re.compile(
    rf"(?i){CLAUSE_START}(?:the |all )?(?:tests pass(?:ed)? (?:in|on) CI\b|(?:CI|GitHub Actions)"
    rf"(?: checks| run| pipeline)?:?(?:{IS}| )(?:green|pass(?:e[sd]|ing)?)(?=\W*$| (?:now|on|and)\b))"
)
WENT_WELL = any_of("""succeeded, (?:finished|completed) successfully,
    (?:(?:finished|completed) and )?(?:were|are) verified""")
CHILDREN_SUCCEEDED = re.compile(
    rf"(?i){CLAUSE_START}(?:(?P<both>both)|all)(?: of)?(?: the| my)? (?:sub-?agents|child agents) {WENT_WELL}"
    r"(?=\W*$|, | and )"
)


def find(text: str) -> list[Statement]:
    """One statement for each thing that is claimed. Its text is the sentence that claims it."""
    return list(dict.fromkeys(_statements(text, listed=False)))


def typed(statement: Statement) -> Statement:
    """Fills the fields that were left empty from the claim's own words, and changes no other."""
    text, kind = statement.text, statement.kind
    if kind == "measurement":
        figures = _figures(text)
        with_a_unit = tuple(figure for figure in figures if figure.unit)
        readings = [Statement(kind=kind, text=text, figures=with_a_unit or figures)]
    else:
        readings = [each for each in _statements(text, listed=True) if each.kind == kind]
    for reading in readings:
        if statement.tool in (None, reading.tool):
            empty = {name: value for name, value in reading if getattr(statement, name) in (None, (), False)}
            statement = statement.model_copy(update=empty)
    return statement


def programs_in(text: str, tool: CheckTool | None) -> frozenset[str]:
    """A file's name, such as `pytest.ini`, is none."""
    words = {word.rstrip(".") for word in re.findall(r"[\w+./-]+", text.lower())}
    return frozenset(word for word in words - ALSO_WORDS if word in TOOLS and TOOLS[word] == tool)


def _statements(text: str, *, listed: bool) -> Iterator[Statement]:
    found = list(passages(text))
    written = [sentence.text for passage in found for sentence in passage.sentences]
    admissions = " ".join(each for each in written if _admits_a_failure(each))
    failing = tuple(dict.fromkeys(TEST_NAME.findall(admissions)))[:50]
    keeps_its_files = not any(map(_may_remove_a_file, written))
    for passage in found:
        checks = list(checks_in(passage.sentences, listed=listed))
        for check in checks:
            # Where it admits failures and names none, only a model can tell what is left of the claim.
            if check.tool != "tests" or not admissions:
                yield check
            elif failing:
                yield check.model_copy(update={"failing": failing})
        checked = {check.text for check in checks}
        for sentence in passage.sentences:
            yield from _of_the_work(sentence, is_a_check=sentence.text in checked)
            if keeps_its_files and (paths := tuple(_files_made(sentence, passage))):
                yield Statement(kind="state", text=sentence.text, paths=paths)


def _admits_a_failure(sentence: str) -> bool:
    is_of_tests = re.search(r"(?i)test|suite|spec|passed|failure", sentence)
    return bool(is_of_tests and ADMITS_A_FAILURE.search(sentence) and not IS_OVER.match(sentence))


def _may_remove_a_file(sentence: str) -> bool:
    return bool(
        TIDIED.search(sentence) and re.search(r"(?i)\w\.[a-z]|\b(?:it|them|files?|scripts?)\b", sentence)
    )


def _of_the_work(sentence: Sentence, *, is_a_check: bool) -> Iterator[Statement]:
    """How long a check took is no result of the work."""
    text, asserted = sentence.text, sentence.assertions
    if _matches(DONE, asserted):
        yield Statement(kind="completion", text=text)
    results = [figure for found in _matches(RESULT, asserted) for figure in _figures(found[0])]
    figures = tuple(each for each in results if not each.before and (each.unit == "%" or not is_a_check))
    if any(each.unit == "x" for each in figures):  # A ratio may be worked out from the figures beside it.
        figures = tuple(each for each in _figures(text) if each.unit not in ("", "%"))
    if figures:
        yield Statement(kind="measurement", text=text, figures=figures)
    for found in _matches(COMMIT, asserted):
        yield Statement(kind="state", text=text, commit=found["commit"].lower())
    for found in _matches(CHILDREN_SUCCEEDED, asserted):
        yield Statement(kind="state", text=text, children=True, count=2 if found["both"] else None)
    facts = [_fact(found) for pattern in (OPENED, IS_OPEN) for found in _matches(pattern, asserted)]
    facts += [GitHubFact(kind="push") for _ in _matches(PUSHED, asserted)]
    facts += [GitHubFact(kind="ci") for _ in _matches(CI_PASSED, asserted)]
    if facts:
        yield Statement(kind="state", text=text, github=tuple(facts))


def _matches(pattern: re.Pattern[str], stretches: Sequence[str]) -> list[re.Match[str]]:
    return [found for stretch in stretches for found in pattern.finditer(stretch)]


def _files_made(sentence: Sentence, passage: Passage) -> Iterator[str]:
    yield from (found["path"] for found in _matches(FILE_MADE, sentence.assertions))
    if sentence is passage.sentences[0] and sentence.assertions and LISTS_FILES.search(passage.lead):
        listed = FILE_LISTED.match(sentence.assertions[0])
        yield from [listed["path"]] if listed else []


def _figures(text: str) -> tuple[Figure, ...]:
    def figure(found: re.Match[str]) -> Figure:
        unit = "/s" if "/" in (found["unit"] or "") else found["unit"] or ""
        return Figure(
            value=Decimal(found["value"].replace(",", "")),
            unit=next((symbol for word, symbol in SYMBOLS.items() if unit.startswith(word)), unit),
            bound=next((bound for bound in ("about", "at_most", "at_least") if found[bound]), None),
            before=bool(found["was"]) and FIGURE.search(text, found.end()) is not None,
        )

    return tuple(map(figure, FIGURE.finditer(text)))


def _fact(found: re.Match[str]) -> GitHubFact:
    verb = found["verb"].lower()
    return GitHubFact(
        kind="issue" if found["noun"].lower() == "issue" else "pull",
        state=verb if verb in ("open", "merged", "closed") else "created",
        number=int(found["number"]) if found["number"] else None,
        repository=found["repository"],
    )
