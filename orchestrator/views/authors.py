"""`blame` in a terminal: each stretch of lines under the command that wrote it."""

from collections.abc import Iterator
from itertools import groupby

from rich.text import Text

from ...agents.quoting import one_line
from ..tracing.blame import Blame, BlamedLine
from .terminal import COMMAND, QUIET, SCRIPTED, WARNING, tag_text


def blame_lines(blame: Blame) -> Iterator[Text]:
    """Its texts are scrubbed already."""
    span = f"  run {blame.run}, {blame.base[:10]}..{blame.commit[:10]}"
    yield Text.assemble((one_line(blame.file), "bold"), (span, QUIET))
    if blame.scripted:
        yield Text(SCRIPTED, WARNING)
    if not blame.lines:
        yield Text("No line of it changed. For work that was not merged, name an --agent.")
    width = max((len(str(line.line)) for line in blame.lines), default=0)
    for _, stretch in groupby(blame.lines, lambda line: (line.agent, line.receipt)):
        lines = list(stretch)
        yield Text()
        yield _author(lines[0], blame)
        for line in lines:
            sign, style = ("+", "") if line.change == "added" else ("-", QUIET)
            text = " ".join(line.text.expandtabs(4).splitlines())
            yield Text.assemble((f"  {line.line:>{width}} {sign} ", QUIET), (text, style))


def _author(line: BlamedLine, blame: Blame) -> Text:
    text = Text.assemble((line.agent, "bold"), "  ", tag_text(line.tag))
    if line.retracted:
        text.append(", a claim since retracted", WARNING)
    if line.via:
        text.append(f"  via {', '.join(f'{edge.agent} ({edge.tag})' for edge in line.via)}", QUIET)
    if not line.receipt:
        return text.append("  by a merge, or a process left running")
    command = one_line(blame.commands[line.receipt].strip().partition("\n")[0], 80)
    return text.append(f"  {line.receipt}  ").append(f"$ {command}", COMMAND)
