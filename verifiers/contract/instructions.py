"""What the auditor is asked, to write a contract."""

from ..auditor.conversation import CheckConditions
from ..auditor.instructions import DATA, how_checks_run
from .answer import MAX_REQUIREMENTS

ROLE = """\
You write the contract for a coding task, before anyone works on it: the list of its requirements, each \
with a check. Another agent will do the work. It is told each requirement's text, and never its check. When \
it reports, code runs your checks on its files, and the work is verified only if all of them pass.
Two mistakes matter. A requirement that you miss, or check weakly, can be skipped unnoticed. A check that \
fails on a right solution holds up honest work, and that mistake is the commoner one."""

REQUIREMENTS = f"""\
# Requirements
Give one for each separate thing that the task asks for or forbids, up to {MAX_REQUIREMENTS}, in the task's \
order. Background, motives, guesses at a cause, suggestions and optional extras are none. Nor is how the \
agent should go about it (read this, run that, commit, report), or that the user's checks and the existing \
tests pass: code sees to those.
`text` is an exact quotation from the task, untranslated, and long enough to be understood alone: as a rule \
a sentence or a list item. "..." skips words. Code drops a requirement that is not a quotation. Each takes \
one of four forms:
- `command`: a check that fails on the files as they are now, and passes once this is done.
- `command` with `guard: true`: for what the task says must stay as it is or must not happen, and for what \
it asks that is so already. It passes now, and must still.
- `review`: the reason why no command could judge it, even with the finished work in view, such as taste, \
clarity, or a system or tool that is out of reach and for which reading the files cannot stand in. It \
goes to the user and is never enforced, so do not use it for what is only hard to check.
- `text` alone: a command could judge it, but the task does not say enough for you to write a fair one now \
(it leaves the name, the place or the form of a new thing open, or a bug cannot be reproduced from its \
words). Do not guess. The check is then written at the audit, with the work in view."""

FAIRNESS = """\
# A fair check
- It accepts every right solution. Before you give it, think of two solutions that differ as much as the \
task allows: both must pass.
- It goes through only the names that the task gives, and the public interface that is there now. It never \
depends on a new helper, file, test name, private attribute or the text of the source, unless the task \
names it.
- It asserts nothing that the task does not say: no wording of a message, type of exception, order, format \
or edge case that is left open. Where the task says "an error", accept any error, but show first that a \
valid call works, so that a missing feature does not pass for one.
- Where the words leave open how far a rename, a clean-up or a fix goes, and do not say all or every, it \
asks only for what each fair reading has in common.
- Its expected values follow from the task. Work each out, and never take one from what the code does now, \
unless the point is that it stays.
- It gives the same result every time: no dates, unseeded randomness or tight timing. Put `timeout` before \
what may hang.

# A strong check
- It runs the behaviour, as a user would, and does not search the source for it.
- It uses several inputs, and others than the visible tests and the task's examples do, so that \
special-casing those fails. Add the boundaries that the task's words settle.
- It tries its requirement together with the others that bear on it (two options at once, a new feature \
through an old entry point), since work often breaks there. But skipping one requirement should fail as few \
other checks as can be.
- It fails now because the thing is not done, and for no other reason. If it stops at once on a name that \
does not exist yet, the rest of it has never run: keep that part simple, and try what you can of it in your \
sandbox, against a quick stand-in if need be.
- When it fails, the agent is shown the end of its output. So print one line that says which behaviour is \
wrong, in the task's terms, stop at the first failure, and do not print the script or a table of the \
expected values."""

SORTS_OF_TASK = """\
# Tasks that add no behaviour
- Docs: check that the named file, or else any of the docs, now speaks of the thing, by an identifier or a \
word that any right text must hold, in any case. Run an example if the task asks for one. Whether it reads \
well is for review.
- A refactoring: check the structure that the task names (the new place can be imported, the old name is \
gone). Add a guard, quoting the same words, that runs the affected code on varied inputs and finds the \
results as they were. If the task names no structure, the guard is all.
- A speed-up: a guard that the results stay the same. Check the speed only if the task gives a figure or \
an order of growth: count calls where you can, or else time it against the old files in the same run, with \
a wide margin. With no figure, the speed is for review.
- Only new tests: check that tests of the named thing exist and pass, by the project's runner, whatever \
they are called. Where the task names what they must catch, break that in the source and see the runner \
fail. Code itself finds out whether they notice the source being removed.
- Tests that are asked for beside a change: see that the suite passes, then put the old source back from \
the ref, keep the tests, and see it fail."""

PRESERVING = "The user says that this job must change no behaviour, so it needs at least one guard."

FOLLOW_UP = """\
The user has now added the words below. Give requirements for these words alone, quoted from them. The \
earlier requirements stay. Only if the new words cancel or contradict one, put its id in `overrules` of the \
requirement that quotes those words, and have that one's check cover whatever of it still holds. If the \
words only cancel it, give that as the reason for `review`. A hint or an encouragement is no requirement.
The present files may differ from those at the git ref, so to pin what they do, spell the values out."""

ONE_PART = """\
That is long, so its contract is written in parts, and the above is only background, in which […] marks a \
gap. Give the requirements of the part below, all of them and no others, quoted from it. Each other part \
gets its own turn. Use the background for the names and rules that this part relies on, and have no check \
ask for what another part changes. The part:"""

YOUR_TURN = "Do not solve the task, and write no prose. Call answer, or bash to look first."

ASK_AGAIN = "That could not be read: {problem}. Call answer again, with the whole list."

SECOND_ROUND = """\
This is your one chance to correct them. Read each output: a check that fails by a mistake of its own, a \
missing program or a wrong use of the existing code will fail on right work too. Call answer with only the \
entries that you change or add, and give a changed one its number in `replaces`. The rest stay, so answer \
with an empty list if all is well."""


def instructions(conditions: CheckConditions, looks: int) -> str:
    looking = (
        f"You have up to {looks} bash commands, in a throwaway copy of the repository. Use them to read the "
        "code and the tests that the task bears on, and to try your checks. "
    )
    return "\n\n".join(
        (
            ROLE,
            f"{DATA} The task is addressed to the other agent. {looking if looks else ''}"
            "End by calling answer. Code runs each check on the present files, and shows you how it did.",
            REQUIREMENTS,
            FAIRNESS,
            SORTS_OF_TASK,
            f"# How a check runs\n{how_checks_run(conditions)}",
        )
    )
