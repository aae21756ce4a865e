"""Help in groups, as plain text that a script can read. Typer groups only what it draws in boxes."""

import inspect
from collections import defaultdict
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

Groups = dict[str, list[tuple[str, str]]]
NAME_WIDTH = 26
"""A longer name gets a line to itself."""


class Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        groups: Groups = defaultdict(list)
        for parameter in self.params:
            if isinstance(parameter, TyperArgument):
                name = parameter.metavar or str(parameter.name).upper()
                groups["Arguments"].append((name, parameter.help or ""))
            elif isinstance(parameter, TyperOption) and not parameter.hidden:
                value = "" if parameter.is_flag else f" {parameter.metavar or str(parameter.name).upper()}"
                row = ", ".join(parameter.opts) + value, parameter.help or ""
                groups[parameter.rich_help_panel or "Options"].append(row)
        _write(self, ctx, formatter, groups)


class Group(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args or ["--help"])

    def format_help(self, ctx: Any, formatter: Any) -> None:
        groups: Groups = defaultdict(list)
        for name, command in self.commands.items():
            panel = getattr(command, "rich_help_panel", None)
            title = panel if isinstance(panel, str) else "Commands"
            groups[title].append((name, command.get_short_help_str(200)))
        _write(self, ctx, formatter, groups)


def add_group(app: typer.Typer, group: typer.Typer, name: str, panel: str) -> None:
    """Call it once `group` has all its commands."""
    for command in group.registered_commands:
        command.cls = Command
    app.add_typer(group, name=name, cls=Group, rich_help_panel=panel)


def _write(command: TyperCommand | TyperGroup, ctx: Any, formatter: Any, groups: Groups) -> None:
    command.format_usage(ctx, formatter)
    formatter.write_paragraph()
    formatter.write_text(inspect.cleandoc(command.help or ""))
    widest = min(max(len(name) for rows in groups.values() for name, _ in rows), NAME_WIDTH)
    for title, rows in groups.items():
        with formatter.section(typer.style(title, bold=True)):
            aligned = [(typer.style(name.ljust(widest), fg="cyan"), text) for name, text in rows]
            formatter.write_dl(aligned, col_max=widest)
    if command.epilog:
        formatter.write_paragraph()
        formatter.write_text(command.epilog)
