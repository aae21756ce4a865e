"""The one comment that a pull request gets."""

from ...verifiers.github import GitHub, Response

MARK = "<!-- countersign verdict -->"
AUTHOR = "github-actions[bot]"
"""Whom the workflow's token writes as. Anyone can copy the mark, but no one can take this name."""


def put_comment(github: GitHub, number: int, markdown: str) -> Response:
    """The last answer, which tells whether it worked."""
    comments, words = f"{github.path}/issues/{number}/comments", {"body": f"{MARK}\n{markdown}"}
    page: str | None = f"{comments}?per_page=100"
    while page:
        listed = github.request("GET", page)
        if listed.status != 200:
            return listed  # Ours may be on this page, and a second would contradict it.
        for comment in listed.body:
            if comment["user"] and comment["user"]["login"] == AUTHOR and comment["body"].startswith(MARK):
                return github.request("PATCH", f"{github.path}/issues/comments/{comment['id']}", words)
        page = listed.next_page
    return github.request("POST", comments, words)
