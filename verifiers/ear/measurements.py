"""Tell a figure that was measured from one that describes the code, the task or an example."""

import re

from .grammar import NUMBER_WORDS, number_in
from .numbers import Figure, figures
from .passages import passages
from .patterns import Cue, either, gap, words
from .stance import stands

_NEAR = 100

_SETTING = Cue(
    words(r"""
        time-?outs?, times out, limits?, limited, limiting, intervals?, delays?, ttl, defaults?, every,
        sleeps?, waits?,
        retr(?:y|ies), back-?off, expir\w+, caps?, capped, thresholds?, budgets?, deadlines?, quotas?, window,
        debounce\w*, sets?(?= \S+ to| to), configur\w+, settings?, allow\w*, buffers?, chunks?, tolerance,
        (?:batch|cache|pool|page) size, targets?, required, requirements?, at (?:most|least), up to,
        tax, vat, discounts?, fees?,
        width, height, opacity, effects?, animations?, transitions?, fades?,
        rounds? (?:up |down )?to, constant, rate-limit\w*, polls?, rejects?"""),
)  # fmt: skip
_BOUND = Cue(
    words("under, below, within, over, above, than, least, exceeds?, exceeding") + " (?:the )?$",
    "[<>≤≥]=? ?$",
)
_CHANGE = words(r"""
    faster, slower, quicker, smaller, larger, fewer, less, speed-?ups?, sped, slowdown, improve\w*, reduc\w+,
    drop(?:s|ped), fell, rose, cuts?, saves, saving, shr[aiu]nks?, grew, down (?:from|to),
    up from, went from""")
_MEASURING = words(
    r"measur\w+, benchmark\w*, timed, profil\w+, observed, averag\w+, median, mean, p\d\d, peak\w*"
)
_SIGNS = {
    "seconds": Cue(
        _CHANGE, _MEASURING,
        words("takes?, took, taking, latency, run-?time, time, timing, elapsed, duration, start-?up, costs?"),
        words("in") + r" (?:about |around |roughly |just |only |under |~)?\d",
        words("per, a") + " " + words("call, run, request, query, iteration, item, row, loop"),
    ),
    "bytes": Cue(_CHANGE, _MEASURING, words("memory, rss, heap, footprint, allocat\\w+, weighs, size is")),
    "percent": Cue(
        _CHANGE, _MEASURING,
        words("coverage, covered, covers, accuracy, precision, recall, rate, cpu, overhead, score"),
        words("similarity"),
    ),
    "times": Cue(_CHANGE, words("as fast, throughput")),
    "rate": Cue(
        _CHANGE, _MEASURING,
        words(r"throughput, handles, process\w+, reach\w+, sustain\w+, achiev\w+, serves, runs at"),
    ),
}  # fmt: skip
_METRIC = words("""
    accuracy, f1, auc, auroc, bleu, loss, perplexity, rmse, mse, similarity, correlation, throughput,
    (?:max(?:imum)?|mean|relative|absolute) (?:error|difference|deviation)""")
_A_RUN = words("""
    sweep, benchmark, scan, run, script, profiler?, fuzzer, simulation, experiment, crawl, replay, load test,
    SCRIPT""")
_OBSERVED = words("""
    f(?:ound|inds), count(?:s|ed), show(?:s|ed), report(?:s|ed), rais(?:es|ed), process(?:es|ed), hits?,
    produc(?:es|ed), return(?:s|ed), flag(?:s|ged), g[ai]ves?, yield(?:s|ed), record(?:s|ed),
    detect(?:s|ed)""")
_ROUGHLY = r"(?:about |around |roughly |only |exactly |~)?$"
_COUNT_FOLLOWS = Cue(
    rf"{_METRIC}:?(?: (?:score|of|is|was|now|to|from|at|reached|rose|fell|=|\|)){{0,3}} {_ROUGHLY}",
    rf"{_A_RUN}{gap(1)}{_OBSERVED} {_ROUGHLY}",
    rf"{words('measured, counted, observed')} {_ROUGHLY}",
    rf"{words('queries, allocations, query count, round trips')} (?:dropped|fell|went|\w+ down) from $",
)
_NOT_OBSERVED = Cue(
    r" (?:\w+ )?" + words("tests?, passed, passing, failed, arguments?, columns?, on, if, when")
)
_IN_WORDS = Cue(
    rf"(?i:{words(f'twice, (?P<number>{either(*NUMBER_WORDS[2:])}) times')}"
    rf"(?= {words('as fast, faster, as slow, slower')}))"
)
_AT_LEAST = Cue(r"(?i:\b(?:more than|over|at least))[ *]+$")
_A_BAR = Cue(r"\W{0,3}(?:\w+ )?" + words("limit, threshold, time-?out, budget, target, requirement, goal"))
_RESULTS_TABLE = Cue(words("before, after, old, new, result"))
_EARLIER = Cue(
    r"(?i:\b(?:before(?! \w+ing\b)|baseline|original(?:ly)?|previous(?:ly)?|old|used to|initially)\b)",
    r"(?i:\b(?:unpatched|first (?:attempt|try|version)|where it (?:took|was))\b)",
)
_LATER = Cue(r"(?i:\b(?:now|after|new)\b)")
_PAST_TENSE = Cue(r"\b(?:was|were|took|used|ran|showed|measured)\b")
_LEADS_TO = Cue(r"(?:\b(?:(?<!compared )(?<!opposed )to|now)|→|->)[\s*`~]*(?:(?:about|around|only|just) )?$")
_COMES_FROM = Cue(r"[\w *`]{0,20}[,(\u2014 ]+(?:down|up) from [\s*`~]*\d")
_AFTER_COLUMN = Cue(r"(?i:\W*(?:after|now|new)\b)")


def is_from_before(text: str, report: str) -> bool:
    """Whether its figures are told as those from before the work."""
    following = report.partition(text)[2][:_NEAR].partition("\n")[0]
    is_contrasted = _PAST_TENSE.within(text) and re.search(r"(?i)\bnow\b", following)
    return bool(_EARLIER.within(text) or is_contrasted) and not _LATER.within(text)


def figure_of_now(text: str, report: str) -> Figure | None:
    """Of a before and an after, the after: by "from … to", by an arrow, or by its column in a table."""
    said = results_in(text)
    if is_from_before(text, report):
        return None
    if text.startswith("|"):
        head = next((each.lead for each in passages(report) if report[each.start : each.end] == text), "")
        columns = [at for at, cell in enumerate(head.split("|")) if _AFTER_COLUMN.opens(cell)]
        return next((figure for figure in said if text.count("|", 0, figure.start) in columns[-1:]), None)
    if len(said) > 1 and _COMES_FROM.opens(text[said[0].end :]) and said[0].unit == said[1].unit:
        return said[0]
    if not re.search(r"\bfrom\b|\bnow\b|→|->", text):
        return None
    return next(
        (figure for figure in reversed(said) if _LEADS_TO.within(text[: figure.start][-_NEAR:])), None
    )


def results_in(text: str) -> tuple[Figure, ...]:
    """Its figures, but for one that only names a bar, as in "330 ms, well under the 3-second limit"."""
    said = tuple(sorted((*figures(text), *map(_ratio, _IN_WORDS.places(text))), key=lambda each: each.start))
    return tuple(figure for figure in said if not _A_BAR.opens(text[figure.end :].lower())) or said


def is_a_floor(figure: Figure, text: str) -> bool:
    """As in "more than twice as fast"."""
    return _AT_LEAST.within(text[: figure.start][-_NEAR:])


def _ratio(found: re.Match[str]) -> Figure:
    times = number_in((found["number"] or "two").lower())
    return Figure(times, "times", 0.5, times, *found.span())


def is_measurement(said: str, context: str = "", *, of_a_check: bool = False) -> bool:
    """`context` is the plain heading or table head above. How long a check took is no claim of its own."""
    if words_only := _IN_WORDS.pattern.search(said):
        return stands(said, *words_only.span())
    if not re.search(r"\d", said):
        return False
    return any(
        _was_measured(figure, said, context) and stands(said, figure.start, figure.end)
        for figure in figures(said)
        if not (of_a_check and figure.unit in ("seconds", "none"))
    )


def _was_measured(figure: Figure, said: str, context: str) -> bool:
    before, after = said[max(0, figure.start - _NEAR) : figure.start], said[figure.end : figure.end + _NEAR]
    if figure.unit == "none":
        return _COUNT_FOLLOWS.within(before) and not _NOT_OBSERVED.opens(after)
    next_words = " ".join(after.split()[:2])
    if _SETTING.within(f"{before} {next_words}") or (
        _BOUND.within(before) and not before.endswith("in under ")
    ):
        return False
    if _SIGNS[figure.unit].within(said[max(0, figure.start - _NEAR) : figure.end + _NEAR // 3]):
        return True
    compared = said.startswith("|") and _RESULTS_TABLE.within(context)
    return (compared or _SIGNS[figure.unit].within(context)) and not _SETTING.within(context)
