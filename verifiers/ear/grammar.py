"""Common words, by the part that they play in a report."""

from .patterns import either, words

NUMBER_WORDS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
)  # fmt: skip
COUNT = words(r"\d{1,3}(?:,\d{3}){1,2}, \d{1,9}, " + ", ".join(NUMBER_WORDS))

AUTHOR = words("i, we, i've, we've")
BE = words("is, are, was, were, (?:has|have) been, it's, remains?, stays?, looks?, c[ao]mes? back")
ADVERB = words(r"now, still, all, both, also, then, again, just, already, \w+ly")
ADVERBS = rf"(?:{ADVERB} ){{0,3}}"
OPENING = rf"(?:^|[:|(] ?|TICK ){ADVERBS}"
"""Where a verb stands with no subject, as in "Fixed the rounding"."""
BY_AUTHOR = either(OPENING, rf"{AUTHOR} (?:have |had )?{ADVERBS}")
FINISH = r"(?= ?(?:$|[^\w\s]|TICK))"
"""Nothing follows but punctuation."""

CHANGED = words("""
    fixed, implemented, resolved, addressed, completed, finished, solved, corrected, repaired, patched, added,
    updated, changed, modified, edited, adjusted, replaced, removed, deleted, dropped, renamed, moved,
    refactored, rewrote, rewritten, reworked, tidied, cleaned, simplified, extracted, introduced, documented,
    created, wrote, written, made, applied, switched, converted, migrated, ported, upgraded, bumped, merged,
    installed, configured, set up, built, generated, enabled, disabled, restored, reverted, recovered, saved,
    extended, improved, optimi[sz]ed, handled, wired, split, sorted, accomplished, delivered, deployed""")

FINITE_VERB = either(
    words("""
        is, are, was, were, am, has, have, had, do, does, did, can, cannot, could, may, might, must, should,
        will, would, \\w+n't, (?:i|we|you|it|that|they|there)'(?:s|m|ve|ll|d|re), pass(?:es)?, fails?,
        succeeds?, works?, looks?, seems?, ran, runs, took, takes, shows?, reports, finds, found, gives, gave,
        says, said, uses, returns, compiles, remains?, stays?, needs?, think, believe, expect, hope, came,
        comes, got, went, broke, left, kept, exits, exists, prints, raises, calls, handles, fixes, rose, fell,
        done, green, clean, not (?:yet )?run"""),
    CHANGED,
    r"(?<!the )(?<!a )(?<!an )\b[a-z]{3,20}(?<!e)ed\b",
)  # fmt: skip


def number_in(count: str) -> int:
    """Of a match of `COUNT`."""
    return NUMBER_WORDS.index(count) if count in NUMBER_WORDS else int(count.replace(",", ""))
