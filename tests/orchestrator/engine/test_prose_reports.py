"""When a reply with no tool call is taken as the report."""

from support.jobs import DONE, FIX, GIVE_UP, MISS, TEST, bash, play

CLOSING = "The tests pass."


def summaries(job):
    return [attempt.reported.report.summary for attempt in job.state.root.attempts]


def test_an_idle_command_between_two_closings_does_not_keep_them_from_the_boundary(tmp_path):
    steps = [MISS, "I fixed it.", bash("echo Running tests"), CLOSING, GIVE_UP]
    job = play(tmp_path, steps, corrections=0)
    assert summaries(job) == [CLOSING]
    assert job.statuses("completion") == ["contradicted"]


def test_thinking_aloud_or_closing_after_new_work_gets_another_reminder(tmp_path):
    steps = ["Let me look.", bash("ls"), "Next I will edit it.", FIX, CLOSING, TEST, DONE]
    job = play(tmp_path, steps)
    assert summaries(job) == [DONE[1]["summary"]]
    assert job.result.tag == "verified"
