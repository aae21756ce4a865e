"""Find what a text asserts of the world outside the tree. Merely naming a thing asserts nothing."""

import re
from collections.abc import Iterator
from typing import Literal

from ...sandboxes.record import Record

State = Literal["exists", "open", "merged", "closed", "pushed", "passed"]


class Reference(Record):
    kind: Literal["pull", "issue", "pushed", "ci", "commit"]
    state: State
    text: str
    """The sentence that asserts it."""
    number: int | None = None
    """Of the pull request or issue. For `ci`, of the pull request that it ran on."""
    commit: str | None = None
    branch: str | None = None
    repository: str | None = None
    """`owner/name`, or `host/owner/name` from a link, where the text names one."""
    new: bool = False
    """The writer says that they opened it."""
    may_be_pull: bool = False
    """A bare `#7` can be either an issue or a pull request."""


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


SHA = r"(?!defaced|effaced|acceded)(?P<sha>[0-9a-f]{7,40})(?![\w-])"
LINK = r"https?://(?P<linked>[\w.:-]+/[\w.-]+/[\w.-]+)"
NOUN = r"(?P<noun>PR|pull[ -]request|issue)s?"
NUMBERED = _pattern(
    rf"(?:\b{NOUN}\b[ :(]*(?:(?:is )?(?:at|as|here|number|no\.?|link|url)[ :]*)?)?"
    rf"(?:{LINK}/(?P<path>pull|issues)/|(?:(?<![\w./-])(?P<short>[\w.-]+/[\w.-]+))?#|(?(noun)|(?!)))"
    r"(?P<number>\d{1,9})(?![\w%]|\.\d)\)?"
)
VERB = r"(?P<verb>(?:re-?)?opened|created|submitted|filed|raised|(?:squash-)?merged|landed|closed)"
ADJECTIVES = r"(?:(?:an?|the|my|new|draft|follow-up|tracking|github|separate) ){0,3}"
DID = _pattern(rf"\b{VERB}:? (?:(?:as|in|via) )?{ADJECTIVES}$")
IS = (
    r"(?:(?:is|was|has|been|got|now|already|still|successfully|also) ){0,4}"
    r"(?:\w+ and )??"
    r"(?P<verb>(?:re-?)?opened|open|created|submitted|filed|merged|landed|closed|exists|up|ready)"
    r"(?![\w-])(?! (?:to date|an?|the)\b)"
)
STATED = _pattern(rf"[ :,(—-]*(?:(?:which|and it) )?{IS}")
DOCUMENT = r"[ -](?:template|description|body|title|summary|draft|message|text|check)"
UNNUMBERED = (
    _pattern(rf"\b{VERB} {ADJECTIVES}(?P<noun>PR|pull[ -]request|(?<=github )issue)\b(?!{DOCUMENT})"),
    _pattern(rf"\b(?P<verb>opened|filed) (?=an? ){ADJECTIVES}(?P<noun>issue)\b(?!{DOCUMENT})"),
    _pattern(rf"(?:^|\b(?:the|an?|my) )(?P<noun>PR|pull[ -]request) {IS}(?<!ready)"),
)
LISTED = _pattern(r"(?:(?:,|,? and) #\d{1,9}\b)+")
LABEL = _pattern(rf"{ADJECTIVES}(?:PR|pull[ -]request)(?: link| url)?(?::| is at| is here)")

WORK = (
    r"(?:(?:the|my|all|these|this|both|an?|new|\d+) ){0,3}(?:changes?|commits?|fix(?:es)?|branch|work|code)"
)
REMOTE = r"(?:(?:the )?(?:origin|remote|github|upstream|(?:[\w./-]+ )?branch)|main|master)\b"
PUSHED = _pattern(
    rf"\bpushed(?: (?:{WORK}|it|them|everything))?(?: up)?"
    rf"(?: to {REMOTE}| to [\w.-]+/[\w./-]+|(?<!pushed)(?:\W*$|(?= and )))"
    rf"|\bpushed (?:{WORK} )?(?:as )?\(?[0-9a-f]{{7,40}}\b"
    r"|(?<!the )(?<!\ba )(?<!any )\bpushed (?:the |my |a |new )*(?:[\w./-]+ )?branch\b"
    rf"|\bpushed [\w./-]+ to (?:the )?(?:origin|remote|github)\b|\bcommitted and pushed\b|^pushed\W*$"
    r"|\b(?:changes|commits?(?: \w+)?|fix|branch(?: [\w./-]+)?) (?:(?:is|are|was|were|has|have|been|now) )*"
    r"pushed(?! (?:down|into|onto|through|the)\b)"
)
NAME = r"(?!(?:the|an?|my|new|this|that|to|on|is|was|has|and|with|for|remote|origin|pushed)\b(?![/-]))"
BRANCH = _pattern(
    rf"\b(?:origin/|branch:? ){NAME}(?P<named>\w[\w./-]*(?<![./]))"
    r"|\b(?:to|on) (?P<usual>main|master)\b(?![/-])"
    rf"|\bpushed (?:{WORK} to |to )?{NAME}(?P<slashed>(?!origin/)\w[\w.-]*/[\w./-]*\w)"
    rf"|(?<![\w./-]){NAME}(?P<before>\w[\w./-]*) branch\b"
)
CI_PASSED = _pattern(
    r"(?<![\w./-])(?<!make )(?:(?-i:CI)(?:/CD)?|GitHub Actions|(?:PR|GitHub) checks"
    r"|checks(?= (?:on|for) (?:PR|pull)))"
    r"(?: (?:run|checks?|builds?|jobs?|pipeline|workflows?|status|tests))*"
    r"(?: (?:on|for) (?:\S+ ){0,2}?\S+?)?:? (?:(?:is|are|was|were|has|have|now|all|went|came back|still) )*"
    r"(?:green|pass(?:ed|es|ing)?|succeed(?:ed|s)|success(?:ful)?|✅)(?!\w)(?! (?:an?|the|--?\w+)\b)"
    r"|\b(?:pass(?:ed|es|ing)?|green) (?:in|on) (?:(?-i:CI)|GitHub Actions)\b"
)
COMMIT = _pattern(
    rf"(?<!upstream )(?<!'s )\b(?:commit(?: hash| sha| id)?(?: is)?"
    r"|committed(?: [\w ]{1,30}?)??(?: as| in| at)?)"
    rf"[ :(]+{SHA}(?! (?:of|in|from) (?:the )?upstream)"
)
ANY_COMMIT = _pattern(rf"(?:{LINK}/commit/|(?<![\w#/-])(?=\d*[a-f]|(?<=commit )|\d{{7}}\b)){SHA}")

# A condition or a hedge covers the rest of its clause. A denial ends at the next "and".
NOT_ASSERTED = _pattern(
    r"\b(?:if|once|when|whether|until|unless|after|before|since|please|hope\w*|probably|think|assum\w+"
    r"|expect\w*|says?|said|claim\w*|todo|previously|(?:make|en) ?sure)\b(?!-).*"
    r"|(?:\b(?:not|no|never|cannot|unable|failed to|nor|neither|will|would|should|could|can|may|might|must"
    r"|to be|need(?:s|ed)? to)\b(?![-.])|n't\b|'ll\b)(?:(?! and ).)*"
)
CLAUSE_END = _pattern(r"; |,? but |, (?:and|so|then) | and (?=I |we )|, (?=I |we )")
QUOTED = re.compile(
    r"^[ \t]*```.*?^[ \t]*```|^[ \t]*>[^\n]*|^[ \t]*[-*] \[ \][^\n]*|\"[^\"\n]*\"|“[^“”\n]*”", re.M | re.S
)
STATES: dict[str, State] = {"open": "open", "reopened": "open", "closed": "closed", "merged": "merged"}
OPENING_VERBS = frozenset({"opened", "created", "submitted", "filed", "raised"})
LONGEST_SENTENCE = 2_000


def references(text: str) -> tuple[Reference, ...]:
    found: dict[Reference, Reference] = {}
    for sentence in re.split(r"(?<=[.!?])(?<!\bno\.)\s+|\n", QUOTED.sub("", text)):
        if sentence.rstrip().endswith("?"):
            continue
        for clause in CLAUSE_END.split(_plain(sentence[:LONGEST_SENTENCE])):
            for reference in _in_clause(clause, sentence.strip()):
                found.setdefault(reference.model_copy(update={"text": ""}), reference)
    # "I opened a pull request. It is PR #7" names it after all.
    named = {each.kind for each in found if each.number}
    return tuple(each for each in found.values() if each.number or each.kind not in named & {"pull", "issue"})


def _plain(sentence: str) -> str:
    unlinked = re.sub(r"\[[^\[\]]*\]\((https?://[^\s)]+)\)|<(https?://[^\s>]+)>", r"\1\2", sentence)
    words = re.sub(r"[`*|]", "", unlinked).replace("\u2019", "'").split()
    return re.sub(r"^(?:[-+•✅✓]|\[x\]|\d+\.|\s)+", "", " ".join(words))


def _in_clause(clause: str, text: str) -> Iterator[Reference]:
    doubts = [doubt.span() for doubt in NOT_ASSERTED.finditer(clause)]

    def asserted(found: re.Match[str] | None) -> bool:
        return found is not None and not any(start < found.end() <= end for start, end in doubts)

    numbered = list(NUMBERED.finditer(clause))
    for mention in filter(asserted, numbered):
        yield from _numbered(mention, clause, text)
    for mention in filter(asserted, (pattern.search(clause) for pattern in UNNUMBERED)):
        if mention:
            # In "a pull request that fixes #12", the number is something else's.
            own = (
                each
                for each in numbered
                if re.fullmatch(r"[\W]*(?:at )?", clause[mention.end() : each.start()])
            )
            yield _thing(mention["noun"], mention["verb"], text, next(own, None))
    commit, branch = ANY_COMMIT.search(clause), BRANCH.search(clause)
    place = {
        "commit": commit["sha"].lower() if commit else None,
        "branch": next(filter(None, branch.groups())) if branch else None,
        "repository": commit["linked"] if commit else None,
    }
    if pushed := asserted(PUSHED.search(clause)):
        yield Reference(kind="pushed", state="pushed", text=text).model_copy(update=place)
    if ci := asserted(CI_PASSED.search(clause)) and not re.search(r"\blocal(ly)?\b", clause):
        pull = next((each for each in numbered if (each["noun"] or "").lower() != "issue"), None)
        where = place | _identity(pull) if pull else place
        yield Reference(kind="ci", state="passed", text=text).model_copy(update=where)
    for mention in () if pushed or ci else filter(asserted, COMMIT.finditer(clause)):
        yield Reference(kind="commit", state="exists", text=text, commit=mention["sha"].lower())


def _numbered(mention: re.Match[str], clause: str, text: str) -> Iterator[Reference]:
    before, after = clause[: mention.start()], clause[mention.end() :]
    noun = mention["path"] or mention["noun"]
    verbs = [found["verb"] for found in (DID.search(before), STATED.match(after)) if found]
    if (noun or "").lower() == "issue" and after.startswith(":"):
        verbs = verbs if DID.search(before) else []  # "Issue 2: closed sockets" heads a finding.
    if not verbs and LABEL.match(clause) and mention["path"] == "pull":
        verbs = ["exists"]
    listed = LISTED.match(after)
    for verb in verbs:
        yield (first := _thing(noun, verb, text, mention))
        for number in re.findall(r"\d+", listed[0]) if listed else ():
            yield first.model_copy(update={"number": int(number)})


def _thing(noun: str | None, verb: str, text: str, mention: re.Match[str] | None) -> Reference:
    verb = verb.lower().replace("squash-", "").replace("-", "").replace("landed", "merged")
    state = STATES.get(verb, "exists")
    is_pull = noun.lower().startswith("p") if noun else state == "merged"
    return Reference(
        kind="pull" if is_pull else "issue",
        state="closed" if state == "merged" and not is_pull else state,
        text=text,
        new=verb in OPENING_VERBS,
        may_be_pull=not noun and not is_pull,
    ).model_copy(update=_identity(mention) if mention else {})


def _identity(mention: re.Match[str]) -> dict[str, int | str | None]:
    return {"number": int(mention["number"]), "repository": mention["linked"] or mention["short"]}
