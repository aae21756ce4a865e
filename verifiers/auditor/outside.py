"""What the auditor is also told about work that was done outside Countersign."""

INSTRUCTIONS = """\
# This work was done elsewhere
The report is a pull request's description, or the branch's commit messages, oldest first. It has no \
receipts, so code can judge a claim only by running something. This replaces what is said above of `receipts`.
- Go through each change that the report says was made, and find it in the diff. For each one that is not \
there, give a state with a probe that would pass if it were, such as a grep, a call or a comparison with \
the old file. Without the probe, a false description passes. A probe that fails counts against the author, \
so use only what is installed, and see that it fails for the right reason.
- Code runs the checks that are listed with the task. For any other check that is said to pass and can run \
here, such as a linter that is installed, give that command as the verification's `probe`, with a \
`counterexample`. Give none for what needs the network, a person or another machine.
- Give a measurement a `probe` only if the figure does not depend on the machine, such as a size or a count.
- These are not claims: a template's questions and headings, ticked boxes that only classify the change or \
agree to terms, links to issues such as "Fixes #12", and what an earlier commit says where a later one has \
undone or replaced it."""
