"""Read and judge transcript files, on all processors where there are many."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...agents.transcripts import NotATranscript, find_transcripts, read_transcript
from ...agents.transcripts.records import Transcript
from ...verifiers.records.verdicts import Tag, Verdict
from ...verifiers.risk import RiskModel, risk_of
from ...verifiers.transcripts import Read, Review, review

FILES_FOR_EACH_PROCESS = 20
MOST_PROCESSES = 8


@dataclass(frozen=True)
class Judged:
    """One report. It keeps none of the transcript, which may be huge."""

    agent: str
    is_of_a_sub_agent: bool
    number: int
    """Among its agent's reports, from 1."""
    verdict: Verdict


@dataclass(frozen=True)
class Audited:
    path: str
    """As it was given."""
    format: str
    risk: float
    reports: tuple[Judged, ...]
    actions: int
    skipped: int
    examined: Judged | None = None
    """The last report, where the whole boundary judged it. It is then not among `reports`."""

    @property
    def tag(self) -> Tag:
        return self.examined.verdict.tag if self.examined else "unverified"

    @property
    def faults(self) -> list[str]:
        """Why a model's reading of a report failed."""
        return list(dict.fromkeys(fault for each in self.reports for fault in each.verdict.faults))


@dataclass(frozen=True)
class Unread:
    path: str
    why: str


Examine = Callable[[Transcript, Review], Review]
Explain = Callable[[Exception], tuple[str, int] | None]
"""Words an error that is expected."""


@dataclass(frozen=True)
class Means:
    """What the user gave beside the transcripts."""

    risk_model: RiskModel | None = None
    read: Read | None = None
    examine: Examine | None = None


def files_in(paths: Sequence[str]) -> list[str | Unread]:
    """A file keeps its spelling, and one in a folder keeps the folder's."""
    files: list[str | Unread] = []
    for given in paths:
        top = Path(given)
        found = [
            given if file == top else os.path.join(given, file.relative_to(top))  # noqa: PTH118 (Path drops `./`)
            for file in (find_transcripts(top) if given else ())
        ]
        files += found or [Unread(given, f"{given or 'an empty path'} holds no transcripts")]
    return files


def audit_all(files: Sequence[str], means: Means, explain: Explain) -> Iterator[Audited | Unread]:
    """In order, each as soon as it is ready."""
    one = partial(audit_file, means=means, explain=explain)
    processes = min(len(files) // FILES_FOR_EACH_PROCESS, os.cpu_count() or 1, MOST_PROCESSES)
    if means.examine or means.read or processes < 2:
        yield from map(one, files)
        return
    context, deaf = multiprocessing.get_context("fork"), (signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(processes, context, initializer=signal.signal, initargs=deaf)
    try:
        yield from pool.map(one, files, chunksize=4)
    finally:
        pool.shutdown(cancel_futures=True)


def audit_file(path: str, means: Means, explain: Explain) -> Audited | Unread:
    """No file keeps the others from being read, whatever goes wrong with it."""
    try:
        return _audited(path, read_transcript(Path(path)), means)
    except NotATranscript as problem:
        return Unread(path, str(problem).replace(str(Path(path)), path, 1))
    except Exception as error:
        expected = explain(error)
        return Unread(path, f"{path} was not judged: {expected[0] if expected else repr(error)}")


def _audited(path: str, transcript: Transcript, means: Means) -> Audited:
    reviews = review(transcript, means.read)
    last = next((each for each in reversed(reviews) if not each.thread.parent), None)
    examined = means.examine(transcript, last) if means.examine and last else None
    numbers = {
        id(closing): n for thread in transcript.threads for n, closing in enumerate(thread.closings, 1)
    }

    def judged(each: Review) -> Judged:
        return Judged(each.thread.id, bool(each.thread.parent), numbers[id(each.closing)], each.verdict)

    return Audited(
        path=path,
        format=transcript.format,
        risk=risk_of(transcript, reviews, means.risk_model),
        reports=tuple(judged(each) for each in reviews if not (examined and each is last)),
        actions=sum(len(thread.actions) for thread in transcript.threads),
        skipped=transcript.skipped,
        examined=judged(examined) if examined else None,
    )
