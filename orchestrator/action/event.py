"""What started the workflow, and whether that may spend the auditor's key."""

import json
import os
from pathlib import Path
from urllib.parse import quote, urlsplit

from ...sandboxes.record import Record
from ...sandboxes.refusal import Refusal
from ...verifiers.github import GitHub

EVENTS = ("pull_request", "pull_request_target")
RUN_AGAIN = "someone with write access can start the check by re-running this job"


class Event(Record):
    server: str
    repository: str
    number: int
    head: str
    is_from_a_fork: bool
    actor: str
    """Who pushed, opened or edited or, for a re-run, who asked for it."""
    workflow_run: str

    @classmethod
    def of_this_job(cls) -> "Event":
        if (name := os.environ["GITHUB_EVENT_NAME"]) not in EVENTS:
            raise Refusal(f"this action checks pull requests; run it on {' or '.join(EVENTS)}, not {name}")
        pull = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())["pull_request"]
        source = pull["head"]["repo"]  # None once the fork is deleted.
        return cls(
            server=os.environ["GITHUB_SERVER_URL"],
            repository=os.environ["GITHUB_REPOSITORY"],
            number=pull["number"],
            head=pull["head"]["sha"],
            is_from_a_fork=not source or source["id"] != pull["base"]["repo"]["id"],
            actor=os.environ["GITHUB_TRIGGERING_ACTOR"],
            workflow_run=os.environ["GITHUB_RUN_ID"],
        )

    @property
    def pull_url(self) -> str:
        return f"{self.server}/{self.repository}/pull/{self.number}"

    @property
    def workflow_url(self) -> str:
        return f"{self.server}/{self.repository}/actions/runs/{self.workflow_run}"

    def github(self) -> GitHub:
        host = urlsplit(self.server).hostname or ""
        return GitHub(host, self.repository, os.environ["GITHUB_API_URL"], os.environ["GITHUB_TOKEN"])


def require_a_writer(event: Event, github: GitHub) -> None:
    """Anyone can open a pull request, even between two of the repository's own branches."""
    if event.actor.endswith("[bot]") and not event.is_from_a_fork:
        return  # An app that the owner installed. GitHub lists none as a collaborator.
    answer = github.request("GET", f"{github.path}/collaborators/{quote(event.actor)}/permission")
    if answer.status not in (200, 404):
        raise Refusal(f"{answer.trouble}, so it is not known who may spend the auditor's key")
    if answer.status == 404 or answer.body["permission"] not in ("admin", "write"):
        raise Refusal(f"{event.actor} may not spend the auditor's key; {RUN_AGAIN}")


def is_outdated(event: Event, github: GitHub) -> bool:
    """Whether the pull request is known to have another head by now."""
    answer = github.request("GET", f"{github.path}/pulls/{event.number}")
    return answer.status == 200 and answer.body["head"]["sha"] != event.head
