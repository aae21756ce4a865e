"""Containers that a killed run left behind."""

from ...sandboxes.git import Repository


def sweep_killed(repository: Repository) -> None:
    pass
