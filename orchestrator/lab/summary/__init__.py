"""The lab's results as tables and plots. Simulated cells and real ones never share a figure."""

from collections.abc import Sequence
from pathlib import Path

from ..results import Row
from .groups import ORIGINS, finished
from .pages import summary_page, time_page
from .terminal import table

__all__ = ["table", "write_summary"]


def write_summary(rows: Sequence[Row], out: Path, *, absent: int = 0) -> None:
    """Wall time has its own file, so that the same counts always give the same `summary.md` and plots."""
    from .plots import plot_depth, plot_trade

    out.mkdir(parents=True, exist_ok=True)
    (out / "summary.md").write_text(summary_page(rows, absent), encoding="utf-8")
    (out / "time.md").write_text(time_page(rows), encoding="utf-8")
    for origin in ORIGINS:
        for name, plot in (("depth", plot_depth), ("trade", plot_trade)):
            path = out / f"{origin}-{name}.png"
            path.unlink(missing_ok=True)
            if cells := finished(rows, origin):
                plot(cells, origin, path)
