"""The flags that stand for settings, as one table that `run`, `resume`, `answer` and `doctor` draw on."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, NamedTuple

import typer


class Flag(NamedTuple):
    field: str
    """Of `Settings` or, for a flag about one model, of `Model`."""
    name: str
    value: str
    """What to call its value. Empty for a switch; ending in `...` if the flag repeats."""
    help: str


PANELS = {
    "Models": (
        Flag("models", "--model", "NAME...", "A LiteLLM name, claude-code or codex. Weakest first."),
        Flag("child_models", "--child-model", "NAME...", "The same for children. Default: as --model."),
        Flag("auditors", "--auditor", "NAME...", "The auditor's model, from another maker."),
        Flag("fallbacks", "--fallback", "NAME...", "A model to use when the agents' one fails."),
        Flag("attempts", "--attempts", "N", "Up to 16, on each --model in turn. The best is kept."),
        Flag("effort", "--effort", "LEVEL", "none, low, medium, high, xhigh, max or default. Unset: high."),
        Flag("audit_effort", "--audit-effort", "LEVEL", "The same for auditors."),
        Flag("allow_same_maker", "--allow-same-maker", "", "Let a maker audit itself. Tags will say so."),
    ),
    "One model": (
        Flag("endpoint", "--endpoint", "MODEL=URL...", "Where it is served."),
        Flag("key_env", "--key-env", "MODEL=VAR...", "The variable that holds its key."),
        Flag("makers", "--maker", "MODEL=NAME...", "Who trained it, if its name does not tell."),
        Flag("price", "--price", "MODEL=IN,OUT...", "US dollars for a million tokens. Add ,CACHED if known."),
        Flag("context_tokens", "--context", "MODEL=N...", "How many tokens it can read."),
        Flag("native_tools", "--no-native-tools", "MODEL...", "Have it write tool calls as text."),
    ),
    "The exam": (
        Flag("checks", "--check", "CMD...", "Must pass. Default: the test command that is found."),
        Flag("final_checks", "--final-check", "CMD...", "A slow check, for the root alone."),
        Flag("hidden_checks", "--hidden-check", "CMD...", "A check that no model sees."),
        Flag("hidden_files", "--hidden-files", "DIR", "Files that only hidden checks see."),
        Flag(
            "exam", "--exam", "PATTERN...", "More files that are the exam's, as in .gitignore. ! for source."
        ),
        Flag("may_edit", "--may-edit", "GLOB...", "Tests or configuration that may change."),
        Flag("known_failing", "--known-failing", "GLOB...", "Tests that fail now and do not count."),
        Flag("kind", "--kind", "KIND", "change (default), preserve or research."),
        Flag("no_contract", "--no-contract", "", "Have no requirements written before the work."),
        Flag("no_experiments", "--no-experiments", "", "Run no check again to find leads for the auditor."),
        Flag("audit_steps", "--audit-steps", "N", "Commands that an audit may run. Default: 30."),
    ),
    "The sandbox": (
        Flag("sandbox", "--sandbox", "NAME", "docker (default), local or dask."),
        Flag("cluster", "--cluster", "ADDRESS", "The Dask scheduler, for --sandbox dask."),
        Flag("image", "--image", "IMAGE", "Default: a standard one for the language."),
        Flag("setup", "--setup", "CMD", "Runs once, with the network, and is cached."),
        Flag("services", "--service", "IMAGE...", "A container on each sandbox's localhost: postgres:16."),
        Flag("network", "--network", "", "Let commands reach the network."),
        Flag(
            "env",
            "--env",
            "NAME...",
            "Pass a variable in. A secret one is kept out of output and the branch.",
        ),
        Flag("include_uncommitted", "--include-uncommitted", "", "Start from the checkout, not HEAD."),
        Flag("memory_mb", "--memory-mb", "N", "For each sandbox. Default: 4096."),
    ),
    "Someone else's branch": (
        Flag("by", "--by", "MAKER", "Who made the model that wrote it. No auditor may be theirs."),
        Flag(
            "trust_branch", "--trust-branch", "", "Install its dependencies, and allow --network and --env."
        ),
    ),
    "Limits (a TIME is seconds, or like 90m or 8h)": (
        Flag("max_cost", "--max-cost", "USD", "For the whole tree, audits included. A run's default: 200."),
        Flag("max_tokens", "--max-tokens", "N", "For the whole tree, audits included."),
        Flag("max_time", "--max-time", "TIME", "Of running, summed over resumes."),
        Flag("max_steps", "--max-steps", "N", "Turns of all agents. Default: 20000."),
        Flag("max_depth", "--max-depth", "N", "The root is at depth 0. Default: 3."),
        Flag("max_agents", "--max-agents", "N", "Default: 500."),
        Flag("parallel", "--parallel", "N", "Agents at work at once. Default: 4."),
        Flag("command_timeout", "--command-timeout", "TIME", "Unless the agent sets one. Default: 10m."),
        Flag("exam_timeout", "--exam-timeout", "TIME", "For a check in the exam. Default: 1h."),
    ),
    "When a report is unverified": (
        Flag("on_unverified", "--on-unverified", "POLICY", "advise, correct (default), escalate or halt."),
        Flag("corrections", "--corrections", "N", "Objections before it stalls. Default: 2."),
        Flag("notify", "--notify", "URL...", "An Apprise URL to tell of a stall or the end."),
    ),
}
FLAGS = {flag.field: flag for panel in PANELS.values() for flag in panel}

OF_THE_EXAM = {"checks", "final_checks", "hidden_checks", "hidden_files", "kind"}
OF_RESUME = FLAGS.keys() - OF_THE_EXAM - {"include_uncommitted", "no_contract", "attempts", "by"}
OF_ANSWER = OF_RESUME | {"checks", "kind"}
OF_AN_AUDIT = {"auditors", "audit_effort", "allow_same_maker"}
KEPT_FROM_A_CHECK = (
    OF_AN_AUDIT
    | {flag.field for panel in ("The exam", "The sandbox", "Someone else's branch") for flag in PANELS[panel]}
    - {"include_uncommitted", "no_experiments"}
    | {"command_timeout", "exam_timeout"}
)
OF_CHECK = (
    KEPT_FROM_A_CHECK
    | {flag.field for flag in PANELS["One model"]}
    | {"no_experiments", "max_cost", "max_tokens", "max_time", "notify"}
)
OF_PLAN = (
    OF_AN_AUDIT
    | {flag.field for panel in ("One model", "The sandbox") for flag in PANELS[panel]}
    | {"models", "checks", "kind", "audit_steps", "command_timeout", "max_cost", "max_tokens", "max_time"}
)

Command = Callable[..., None]


def flag_of(field: str) -> str:
    return FLAGS[field].name if field in FLAGS else field


def takes_flags(fields: Collection[str]) -> Callable[[Command], Command]:
    """Offer these flags on a command, which gets them as `**flags`."""

    def extend(command: Command) -> Command:
        signature = inspect.signature(command)
        *own, _ = signature.parameters.values()
        more = [
            _parameter(flag, title)
            for title, panel in PANELS.items()
            for flag in panel
            if flag.field in fields
        ]
        command.__dict__["__signature__"] = signature.replace(parameters=[*own, *more])
        return command

    return extend


def given(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Those that the user typed. Values stay text: `Settings` reads them, as it does the file's."""
    return {field: value for field, value in flags.items() if value not in (None, False, [])}


def _parameter(flag: Flag, panel: str) -> inspect.Parameter:
    kind: Any = bool if not flag.value else (list[str] if flag.value.endswith("...") else str) | None
    option = typer.Option(flag.name, metavar=flag.value or None, help=flag.help, rich_help_panel=panel)
    default = None if flag.value else False
    return inspect.Parameter(
        flag.field, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )
