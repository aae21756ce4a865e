"""Whether the writer stands behind some words, or denies, doubts, plans, advises or only repeats them."""

from .grammar import ADVERBS, OPENING
from .patterns import Cue, either, gap, words

_REACH = 240
"""How many characters from a cue a hedge can stand."""

NEGATION = Cue(
    words(r"not(?! only), \w+n't, cannot, never, neither, nor, none, nothing, unable, failed to, yet to"),
    words("no(?! longer), without, instead of, rather than, skipped(?= (?:the|running)), CROSS"),
)
_DOUBT = words("""
    may, might, could, should, would, must, ought, probably, likely, presumably, hopefully, maybe, perhaps,
    possibly, in theory, seems?, appears?, unsure, unclear, doubt, suspect, supposed(?:ly)?, apparently,
    allegedly, reportedly, (?:i|we|i'd) (?:think|believe|expect|hope|assume|guess), expected to, estimated?,
    my guess""")
_PLAN = words(r"""
    will, shall, \w+'ll, \w+'d, going to, (?:plans?|intends?|wants?|needs?|ha(?:ve|s)|remains?|about) to,
    (?:try|tried|trying|attempt(?:ed|ing)?|aim(?:ed|ing)?) to, let me, let's, todo, to do:, next steps?,
    (?:goal|task|aim|plan|job) (?:is|was), needs?""")
_CONDITION = either(
    r"(?<!even )" + words("if, unless, whether, assuming, provided that, as long as, until, in case"),
    words("once, when, after, before") + " you",
    r"(?:^|[:,] |order )for (?:\w+ ){1,3}to pass\b",
    r"^(?:once|when) (?!i |we )" + r"(?:\S+ ){1,6}?" + words(r"is, are, has, have, \w+s"),
)
_COMMANDING = words("""
    (?:re-?)?run(?! (?:time|of|results?)), try, use, check(?= (?:that|if|whether|the|it)), verify, confirm,
    ensure, consider, execute, see, review, keep, get, make(?= (?:sure|the|it|all)), remember, expect,
    (?:fix|add|create|implement|update|write)(?= (?:the|an?|it|PATH))""")
_ADVICE = either(
    words("please, you(?! (?:asked|requested|wanted)), recommend(?:ed)?, suggest, feel free, be sure"),
    rf"{OPENING}{_COMMANDING}(?![:)]| ?\|)",
    words("to") + " " + words("verify, confirm, check, ensure, make sure, see, test, reproduce, get"),
    words("so that(?!.{0,80} now), ensures, verifies, asserts, checks that, requires?, for example, e\\.g"),
)
_OTHERS = words(r"""
    child(?:ren)?, (?:sub-?)?agents?, workers?, helpers?, leaf, parent, auditor, reviewer, user, author, they,
    he, she, task, issue, ticket, brief, prompt, readme, docs?, description, comment, message, PATH, a\d+""")
_REPORTED = either(
    either(_OTHERS, words(r"\w+'s (?:report|summary|message)")) + gap(2) + words("""
        sa(?:ys?|id), report(?:s|ed)?, stat(?:es|ed), told, writes, wrote that, asks?, asked, wants?, wanted,
        mention(?:s|ed), insist(?:s|ed), asserted"""),
    words("claim(?:s|ed|ing), according to, (?:was|were|am) (?:told|asked)"),
)  # fmt: skip
_EARLIER = words(r"""
    before (?:the|my|this|these|that|any|i) \w+, without (?:the|my|this) (?:fix|change|patch), used to,
    (?:on|at) (?:the )?(?:base|baseline|old code|original code|unmodified \w+), at first""")
BEFORE_THE_WORK = Cue(
    _EARLIER,
    words("previously, originally, initially, formerly")
    + r"(?![ -](?:fail|broken|red|skipped|pass\w+ test))",
    r"^(?:before|baseline)\b ?[:,]",
)
_ALSO_NOW = Cue(words("now, after, afterwards?, still, with it"))

_HEDGE = Cue(_DOUBT, _PLAN, _CONDITION, _ADVICE, _REPORTED)
_HEDGE_AFTERWARDS = Cue(
    r"(?<!even )(?<!check )"
    + words("if, unless, assuming, provided that, as long as, according to, in theory"),
    words("i (?:think|believe|hope|expect|guess|assume), probably, presumably, hopefully") + r"\W*$",
    words("once, when") + " (?:you|it is|this is|that is)",
    words("not (?:yet )?(?:run|measured|verified|tested|checked|confirmed), unverified, untested, CROSS"),
    words("estimated?, expected") + r"\W*$",
)
_FRESH_START = Cue(words("because, since, now that, given that, as(?= (?:all|the) )"))
_ASIDE = Cue(
    r"\([^()]{0,200}\)",
    words("that, which") + r" (?:\S+ ){1,5}?(?:before|earlier|previously)(?= (?:now|is|are|pass|all))",
    words("as (?:you )?(?:asked|requested|expected), (?:i )?(?:can|could) confirm, as you can see"),
    words("could(?= (?:find|see|spot) no), you(?:'ll| will) be (?:glad|happy|pleased) to (?:know|hear)"),
    r"^(?:after|having|with|without|despite|while)\b(?! you)[^,]{0,120},",
    r"(?:^|TICK )(?:ran|re-?ran|i \w+)\b.{0,120}? to (?=verify|confirm|check|ensure|make sure)\w+",
)
_TAKES_A_CLAUSE = Cue(
    _REPORTED,
    _CONDITION,
    words("make sure, ensures?, verif(?:y|ies), confirm, check that, asserts, so that"),
    rf"{NEGATION}{gap(3)}" + words("verified, confirmed, checked, sure, say, know, claim, tell"),
    words("think, believe, expect, hope, assume") + " that",
)
_INSTRUCTION = Cue(rf"{ADVERBS}(?:please |to )?{_COMMANDING}", words("you, to"))
_NOT_THE_WRITERS = Cue(words("i, we, i've"))

_NOT_RESULTS = Cue(
    words("""
        next steps?, to-? ?dos?, follow-? ?ups?, future, remaining, plan, recommendations?, suggestions?,
        how to, usage, examples?, acceptance criteria, expected, goals?, to (?:verify|test|run|reproduce),
        not (?:yet )?(?:done|run|tested|verified|checked), unverified, untested, instructions"""),
    r"^(?:the )?(?:original )?(?:task|requirements?|before|baseline)\W*$",
)  # fmt: skip


def stands(said: str, start: int, end: int) -> bool:
    """Whether the cue at this place in a plain clause is asserted."""
    before = _FRESH_START.after_last(_ASIDE.pattern.sub("", said[max(0, start - _REACH) : start]))
    after = _FRESH_START.pattern.split(said[end : end + _REACH])[0]
    lead = before + _ASIDE.pattern.sub("", said[start:end])
    if _HEDGE.within(lead) or _HEDGE_AFTERWARDS.within(after):
        return False
    return not NEGATION.within(before)


def affirms(cue: Cue, said: str) -> bool:
    """Whether a plain clause has the cue, and asserts it."""
    return any(stands(said, *found.span()) for found in cue.places(said))


def is_hedged(said: str) -> bool:
    return _HEDGE.within(said)


def is_of_the_past(said: str) -> bool:
    """It tells how things stood before the work."""
    told = _ASIDE.pattern.sub("", said)
    return BEFORE_THE_WORK.within(told) and not _ALSO_NOW.within(told)


def governs(said: str, between: str, following: str) -> bool:
    """Whether a clause's hedge reaches across a comma, a colon or an "and" into the next."""
    if _NOT_THE_WRITERS.opens(following) and not said.startswith(("if ", "unless ")):
        return False
    if "," in between and "and" in between and not following.startswith("that "):
        return _INSTRUCTION.opens(said)
    if "(" in between:
        return is_hedged(said)
    told = _ASIDE.pattern.sub("", said)
    return _TAKES_A_CLAUSE.within(told) or _INSTRUCTION.opens(told) or is_of_the_past(f"{told} {following}")


def introduces_no_results(lead: str) -> bool:
    """Whether what stands under this plain heading or lead is plans, advice, or the words of others."""
    if _NOT_RESULTS.within(lead) or is_of_the_past(lead):
        return True
    return is_hedged(_ASIDE.pattern.sub("", lead)) or (NEGATION.within(lead) and len(lead.split()) < 7)
