"""`blame` in a terminal: each stretch of lines under the edit that made it."""

from collections.abc import Iterator
from itertools import groupby

from rich.text import Text

from ...agents.quoting import counted, one_line
from .terminal import COMMAND, QUIET, SCRIPTED, WARNING, tag_text
from .tracing.blame import Blame, BlamedLine, Edit

LONGEST_COMMAND = 60
MOST_REPLACED = 5


def blame_lines(blame: Blame) -> Iterator[Text]:
    """Its texts are scrubbed already."""
    span = f"  run {blame.run}, {blame.base[:10]}..{blame.commit[:10]}"
    yield Text.assemble((one_line(blame.file), "bold"), (span, QUIET))
    if blame.scripted:
        yield Text(SCRIPTED, WARNING)
    if not blame.lines:
        yield Text("No line of it changed. For work that was not merged, name an --agent.")
    width = max([len("was"), *(len(str(line.line)) for line in blame.lines)])
    of_the_base = {line.text for line in blame.lines if line.change == "removed"}
    for (*_, place), stretch in groupby(blame.lines, lambda line: (line.agent, line.receipt, line.edit)):
        lines, edit = list(stretch), None if place is None else blame.edits[place]
        yield Text()
        yield _author(lines[0], edit, blame)
        replaced = [text for text in edit.removed if text not in of_the_base] if edit else []
        for text in replaced[:MOST_REPLACED]:
            yield Text(f"  {'was':>{width}}   {_flat(text)}", QUIET)
        if more := replaced[MOST_REPLACED:]:
            yield Text(f"  {'':>{width}}   and {counted(len(more), 'more line')}", QUIET)
        for line in lines:
            sign, style = ("+", "") if line.change == "added" else ("-", QUIET)
            yield Text.assemble((f"  {line.line:>{width}} {sign} ", QUIET), (_flat(line.text), style))


def _flat(text: str) -> str:
    return " ".join(text.expandtabs(4).splitlines())


def _author(line: BlamedLine, edit: Edit | None, blame: Blame) -> Text:
    text = Text.assemble((line.agent, "bold"), "  ", tag_text(line.tag))
    if line.retracted:
        text.append(", a claim since retracted", WARNING)
    if line.via:
        text.append(f"  via {', '.join(f'{edge.agent} ({edge.tag})' for edge in line.via)}", QUIET)
    if not line.receipt:
        return text.append("  by no command: a merge, a checked branch, or a process left running")
    text.append(f"  {line.receipt}{f' {_what_it_did(edit)}' if edit else ''}")
    command = blame.commands[line.receipt].strip()
    # A piece of a longer one says nothing that the lines do not.
    is_whole = len(command) <= LONGEST_COMMAND and "\n" not in command
    return text.append(f"  $ {one_line(command)}", COMMAND) if is_whole else text


def _what_it_did(edit: Edit) -> str:
    if not edit.removed:
        return f"added {counted(len(edit.added), 'line')}"
    removed = counted(len(edit.removed), "line")
    return f"replaced {removed} with {len(edit.added):,}" if edit.added else f"removed {removed}"
