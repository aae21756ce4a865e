"""The leads in words, for the auditor."""

from ...agents.quoting import one_line, quote, some
from ..records.leads import Kind, Leads, Obstacle

INTRODUCTION = (
    "Leads. Code found these facts about the change. Right work has them too, and they decide nothing. "
    "A lead counts only if you turn it into a check that fails on this work and that the task calls for. "
    "Do not demand more tests or tidier code because of one. The agent is not shown them."
)
TITLES: dict[Kind, str] = {
    "not_run": "Changed lines that did not run",
    "mutant": "Mutants that survived",
    "removed_name": "Removed names that are still used",
    "unresolved_import": "Imports that do not resolve",
    "suppression": "New suppressions",
    "stub": "New stubs",
    "generated": "Generated files that changed",
}
MEANINGS: dict[Kind, str] = {
    "not_run": "The check never reached these, or the rest of their blocks. Try an input that does.",
    "mutant": "The check still passes after each edit. Try an input that tells the two versions apart.",
    "removed_name": "Matched by spelling, so the name may have moved or be another's. Run what uses it.",
    "unresolved_import": "No file or declared package has this name, though a build may make it. Import it.",
    "suppression": "Each silences a tool, skips a test or drops an error. See what it hides.",
    "stub": "Each is empty or marked as unfinished. See whether the task needs it to work.",
    "generated": "If one was edited by hand, running its generator undoes the edit.",
}
OBSTACLES: dict[Obstacle, str] = {
    "turned_off": "experiments are turned off",
    "not_accepted": "the work did not pass its exam",
    "no_check": "no quick check is wholly green",
    "too_slow": "the check is too slow to repeat",
    "no_grammar": "the language is not supported",
    "too_large": "the change is too large",
    "failed": "the search broke or ran out of time",
}


def the_leads(leads: Leads, room: int) -> list[str]:
    """A section of the auditor's material, or none. Each kind gets an equal share of the room."""
    lines = [INTRODUCTION] if leads.found else []
    if leads.check:
        lines.append(f"The check that was tried: {one_line(leads.check, 300)}")
    kinds: list[Kind] = [kind for kind in TITLES if any(lead.kind == kind for lead in leads.found)]
    for kind in kinds:
        entries = [
            quote(f"{one_line(lead.path)}:{lead.line}: {one_line(lead.detail)}")
            for lead in leads.found
            if lead.kind == kind
        ]
        fitting = max(room // len(kinds) // max(map(len, entries)), 1)
        lines += [f"{TITLES[kind]}. {MEANINGS[kind]}", *entries[:fitting]]
        lines += [f"Left out for room: {len(entries) - fitting} more."] if entries[fitting:] else []
    for missing in leads.missing:
        titles = "; ".join(TITLES[kind].lower() for kind in missing.kinds)
        where = f" in {some(missing.paths)}" if missing.paths else ""
        lines.append(f"Not looked for{where}, since {OBSTACLES[missing.obstacle]}: {titles}.")
    return ["\n".join(lines)] if lines else []
